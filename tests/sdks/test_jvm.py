"""The `.jar` and the `.aar`, through fresh projects in Java and Kotlin."""

import gzip
import os
import re
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from elftools.elf.elffile import ELFFile

from dottok.packaging import jvm
from sdks import conformance_file, floats, snippets
from sdks.native_files import check_android_library, exported_names
from sdks.tiny_file import tiny_file
from support import jvm_projects, packages, zoo
from support.downloads import ROOT
from support.sweeps import sampled
from web.tools import program, run

SDK = ROOT / "sdk/jvm"
SOURCES = ROOT / "tests/sdks/jvm"
NATIVE_METHODS = {f"Java_dottok_Core_native{name}" for name in ("Open", "Free", "Call")}
ABIS = {"arm64-v8a": "AArch64", "armeabi-v7a": "ARM", "x86_64": "x64", "x86": "x86"}
#: In bytes, gzipped. The budget of 93,400 is missed, like arm64's in docs/size.md, so it is held at its size.
CHAT_LIBRARY_SIZE_MAX = 97_600

needs_linux = pytest.mark.skipif(packages.HOST != "linux-x86-64", reason="it needs Linux on x86-64")


def texts(pattern):
    return {path.name: path.read_text("utf-8") for path in SOURCES.rglob(pattern)}


def output(libraries, *arguments, options=(), cwd=ROOT):
    """With -Xcheck:jni, which prints its warnings among the lines."""
    command = jvm_projects.java(libraries, "-Xcheck:jni", "-XX:TieredStopAtLevel=1", *options)
    return run(*command, *arguments, cwd=cwd).split("\n")[:-1]


@pytest.fixture(scope="module")
def jar(request):
    program("javac")
    return packages.in_scope(request, "jvm", packages.HOST)


@pytest.fixture(scope="module")
def aar(request, tmp_path_factory):
    program("javac")
    return jvm_projects.unpacked(packages.in_scope(request, "android", "android-arm64"), tmp_path_factory.mktemp("aar"))


@pytest.fixture(scope="module")
def java_app(jar, tmp_path_factory):
    sources = texts("*.java")
    for index, (imports, body) in enumerate(snippets.snippets("java")):
        main = f"public static void main(String[] arguments) {{\n{body}}}"
        sources[f"Snippet{index}.java"] = f"{imports}final class Snippet{index} {{ {main} }}\n"
    return jvm_projects.build_java(tmp_path_factory.mktemp("java"), [jar], sources)


@pytest.fixture(scope="module")
def kotlin_app(aar, java_app, tmp_path_factory):
    """All the Kotlin in one call, since the compiler is slow to start."""
    sources = texts("*.kt")
    blocks = snippets.snippets("kotlin")
    for index, (imports, body) in enumerate(blocks):
        sources[f"Snippet{index}.kt"] = f"{imports}fun snippet{index}() {{\n{body}}}\n"
    sources["Docs.kt"] = f"fun main() {{ {'; '.join(f'snippet{index}()' for index in range(len(blocks)))} }}\n"
    return jvm_projects.build_kotlin(tmp_path_factory.mktemp("kotlin"), [aar / "classes.jar", java_app], sources)


@pytest.fixture
def check(jar, java_app, tmp_path):
    def run_check(*arguments, options=()):
        *lines, last = output([jar, java_app], "Checks", *arguments, options=options, cwd=tmp_path)
        assert last == "done"
        return lines

    return run_check


def faults(libraries, options=()):
    return conformance_file.faults(output(libraries, "Conformance", packages.CONFORMANCE, options=options), "utf16")


def test_java_conforms(jar, java_app):
    assert faults([jar, java_app]) == []


@needs_linux
@pytest.mark.exhaustive
def test_java_conforms_on_the_aars_own_library(aar, java_app):
    libraries, options = [aar / "classes.jar", java_app], [f"-Djava.library.path={aar / 'jni/x86_64'}"]
    assert faults(libraries, options) == []
    assert output(libraries, "Checks", "threads", options=options) == ["done"]


def test_kotlin_knows_what_may_be_null(jar, kotlin_app):
    assert output([jar, kotlin_app], "Nullability") == ["String", "String?", "Int?", "Span", "ModelInputs"]


def test_the_docs_snippets_do_what_they_say(jar, java_app, kotlin_app, tmp_path):
    libraries = [jar, java_app, kotlin_app]
    snippets.check_with_chat_loop(
        "kotlin", lambda file: output(libraries, "DocsKt", options=[f"-Dhistory={file}"]), tmp_path
    )
    printed = [output(libraries, f"Snippet{index}") for index in range(len(snippets.snippets("java")))]
    assert [line for lines in printed for line in lines] == snippets.stated_output("java")


@pytest.mark.parametrize("name", ["threads", "errors", "values", "objects", "replies"])
def test_the_check_finds_no_fault(check, name):
    assert check(name) == []


def test_a_file_opens_in_every_way_and_a_bad_one_is_an_error(check):
    assert check("opening", zoo.tok_path("gpt2")) == []


def test_floats_are_spelled_as_python_does(check):
    assert f'{{"floats": {floats.SPELLED}}}' in check("floats", *floats.ARGUMENTS)


@needs_linux
def test_memory_is_not_leaked_and_running_out_is_an_error(check, tmp_path):
    steady = ["-Xint", "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch"]
    assert check("leaks", tiny_file(tmp_path), options=steady) == []
    assert check("memory", options=steady) == []


def test_a_library_that_cannot_be_loaded_is_an_error_with_a_cure(check, tmp_path):
    assert check("unloadable", "riscv64", options=["-Dos.arch=riscv64"]) == []
    assert check("unloadable", "java.io.tmpdir", options=[f"-Djava.io.tmpdir={tmp_path / 'missing'}"]) == []


def test_the_unpacked_library_is_not_left_behind(check, tmp_path):
    assert check("values", options=[f"-Djava.io.tmpdir={tmp_path}"]) == []
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("platform", sampled(jvm.PLATFORMS, packages.HOST))
def test_each_library_of_the_jar_exports_the_native_methods(jar, platform, tmp_path):
    [library] = jvm_projects.unpacked(jar, tmp_path).glob(f"dottok/native/{platform}/*dottok_jni.*")
    assert exported_names(library) >= NATIVE_METHODS


@pytest.mark.exhaustive
def test_the_aar_is_laid_out_as_gradle_takes_one(aar):
    files = {path.relative_to(aar).as_posix() for path in aar.rglob("*") if path.is_file()}
    libraries = {f"jni/{abi}/libdottok_jni.so" for abi in ABIS}
    assert files == {"AndroidManifest.xml", "R.txt", "classes.jar", "proguard.txt", *libraries}
    [sdk] = ElementTree.parse(aar / "AndroidManifest.xml").getroot()
    assert sdk.get("{http://schemas.android.com/apk/res/android}minSdkVersion") == "21"
    with zipfile.ZipFile(aar / "classes.jar") as classes:
        assert all(name.startswith(("dottok/", "META-INF/")) for name in classes.namelist())
        assert classes.read("dottok/Tokenizer.class")[6:8] == bytes([0, 52]), "for Java 8"


@pytest.mark.parametrize("abi", sampled(ABIS, "arm64-v8a"))
def test_each_android_library_has_16_kb_pages_and_needs_nothing(aar, abi):
    library = aar / "jni" / abi / "libdottok_jni.so"
    check_android_library(library)
    assert exported_names(library) == NATIVE_METHODS
    with library.open("rb") as file:
        assert ELFFile(file).get_machine_arch() == ABIS[abi]


def test_the_arm64_library_for_llama3_with_chat_does_not_grow():
    program("javac")
    calls = "batch,budgets,chat,media,model_inputs,names,offsets,parts,stream"
    package = packages.package("android", platforms=["android-arm64"], models=["llama3"], options=["--features", calls])
    with zipfile.ZipFile(package) as archive:
        assert len(gzip.compress(archive.read("jni/arm64-v8a/libdottok_jni.so"), 9)) <= CHAT_LIBRARY_SIZE_MAX


def test_the_sdk_calls_only_what_android_5_has(aar):
    """A new member fails here until someone has looked up its API level, and added it to the list."""
    with zipfile.ZipFile(aar / "classes.jar") as archive:
        classes = [name.removesuffix(".class") for name in archive.namelist() if name.endswith(".class")]
    code = run(program("javap"), "-p", "-c", "-cp", "classes.jar", *classes, cwd=aar)
    assert "InvokeDynamic" not in code
    used = set(re.findall(r'// (?:Method|InterfaceMethod|Field) (java/[\w/$]+)\."?([\w<>]+)', code))
    rows = map(str.split, (SOURCES / "android_api_21.txt").read_text("utf-8").splitlines())
    assert used and used - {(owner, name) for owner, *names in rows for name in names} == set()


@pytest.mark.parametrize("to", ["jvm", "android"])
def test_without_a_jdk_the_command_says_so_before_anything_else(to, tmp_path):
    command = [sys.executable, "-m", "dottok", "package", "missing.tok", "--to", to, "-o", "out"]
    environment = os.environ | {"PATH": str(tmp_path), "JAVA_HOME": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "needs a JDK" in done.stderr and "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == []


def test_the_java_passes_javacs_lint_checkstyle_and_clang_format(tmp_path):
    sources = sorted(SDK.rglob("*.java"))
    lint = ["--release", "8", "-Xlint:all,-options", "-Xdoclint:all,-missing", "-Werror", "-d", tmp_path]
    run(program("javac"), *lint, *sources, cwd=SDK)
    run(program("checkstyle"), "-c", "checkstyle.xml", "src", cwd=SDK)
    run(program("clang-format"), "--dry-run", "--Werror", *sources, *SDK.glob("jni/*"), cwd=SDK)


def test_the_kotlin_passes_ktlint():
    run(program("ktlint"), cwd=SOURCES)
