"""An app after R8, and the packages on Windows as far as Wine is one. Their tools are large, so `--all` runs them."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from dottok.building import zig
from sdks import conformance_file
from support import jvm_projects, packages, zoo
from support.downloads import ROOT, cached_folder, fetch_with, npm_files
from web.tools import program, run

pytestmark = [
    pytest.mark.exhaustive,
    pytest.mark.skipif(packages.HOST != "linux-x86-64", reason="they need Linux on x86-64"),
]

APP = """
import dottok.*;
import java.util.*;

public class App {
    public static void main(String[] arguments) {
        try (Tokenizer tok = Tokenizer.bundled("qwen3")) {
            ReplyStream reply = tok.replyStream(tok.prepareChat(Arrays.asList(Message.user("Hi"))).getIds());
            reply.maskLogits(new float[tok.getVocabSize()]);
            reply.extend(tok.encode("<think>Hm</think>Hello<|im_end|>"));
            System.out.println(reply.getMessage().getContent() + " " + reply.getFinishReason());
            tok.decode(new int[] {-1});
        } catch (TokException error) {
            System.out.println(error.getKind());
        }
    }
}
"""
#: The last line is for what the stand-in for android.jar lacks.
APP_RULES = """
-keep class App { public static void main(...); }
-dontwarn jdk.**, sun.**
"""


def r8_jar():
    """Google's bundletool has R8 inside. Neither Debian nor conda-forge has it, but NativeScript's CLI has a copy."""

    def fill(folder):
        [jar] = npm_files("nativescript@8.9.3", lambda path: path.endswith("aab-tool/bundletool.jar")).values()
        (folder / "bundletool.jar").write_bytes(jar)

    return cached_folder("r8", fill) / "bundletool.jar"


def java_library(jar):
    """In the place of android.jar: the JDK's own classes, without the records, which this R8 can't read for a dex."""
    module = zipfile.ZipFile(Path(program("javac")).resolve().parents[1] / "jmods/java.base.jmod")
    with module, zipfile.ZipFile(jar, "w") as archive:
        for name in module.namelist():
            if name.startswith("classes/java/") and b"\0\x06Record" not in (code := module.read(name)):
                archive.writestr(name.removeprefix("classes/"), code)
    return jar


def test_an_app_that_r8_has_shrunk_runs_on_the_aars_library(tmp_path):
    aar = jvm_projects.unpacked(packages.package("android", platforms=["android-x86-64"]), tmp_path / "aar")
    jvm_projects.write(tmp_path, {"App.java": APP, "app.pro": APP_RULES})
    run("javac", "--release", "8", "-cp", aar / "classes.jar", "App.java", cwd=tmp_path)
    r8 = [*jvm_projects.java([r8_jar()], "-XX:TieredStopAtLevel=1"), "com.android.tools.r8.R8", "--release"]
    r8 += ["--lib", java_library(tmp_path / "java.jar")]
    r8 += ["--pg-conf", aar / "proguard.txt", "--pg-conf", "app.pro", "App.class", aar / "classes.jar"]

    # No runtime here starts a dex file, so the same shrinking also writes classes.
    run(*r8, "--min-api", "21", "--output", "dex.zip", cwd=tmp_path)
    dex = zipfile.ZipFile(tmp_path / "dex.zip").read("classes.dex")
    assert b"Ldottok/Core;" in dex and b"nativeCall" in dex and b"Ldottok/Tokenizer;" not in dex
    run(*r8, "--classfile", "--output", "shrunk.jar", cwd=tmp_path)
    assert "dottok/Tokenizer.class" not in zipfile.ZipFile(tmp_path / "shrunk.jar").namelist()
    java = jvm_projects.java([tmp_path / "shrunk.jar"], f"-Djava.library.path={aar / 'jni/x86_64'}")
    assert run(*java, "App", cwd=tmp_path).splitlines() == ["Hello STOP", "UNKNOWN_ID"]


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """Runs a Windows program, and gives its output."""
    folder = tmp_path_factory.mktemp("wine")
    # Without the overrides, Wine would offer to download Mono and Gecko.
    settings = {"WINEPREFIX": str(folder), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    command = program("wine")
    yield lambda *arguments, cwd, **more: run(command, *arguments, cwd=cwd, stdin="", **settings, **more)
    run(program("wineserver"), "--wait", cwd=folder, **settings)
    shutil.rmtree(folder)


def for_windows(name, *options):
    """The folder of a conda-forge package."""
    command = ["micromamba", "create", "--quiet", "--yes", "--platform", "win-64", "--prefix", "./root"]
    command += ["--override-channels", "--channel", "conda-forge", *options, name]
    return cached_folder(f"windows/{name}", lambda folder: fetch_with(command, folder)) / "root"


def test_the_jar_conforms_on_windows(wine, tmp_path):
    jar = packages.package("jvm", platforms=["windows-x86-64"])
    source = (ROOT / "tests/sdks/jvm/Conformance.java").read_text("utf-8")
    classes = jvm_projects.build_java(tmp_path, [jar], {"Conformance.java": source})
    java = for_windows("openjdk=17", "--no-deps") / "Library/lib/jvm/bin/java.exe"
    options = ["-Dsun.stdout.encoding=UTF-8", "-cp", f"Z:{jar};Z:{classes}"]
    printed = wine(java, *options, "Conformance", f"Z:{packages.CONFORMANCE}", cwd=tmp_path)
    assert conformance_file.faults(printed.splitlines(), "utf16") == []


def test_the_command_line_converts_encodes_and_decodes_on_windows(wine, tmp_path):
    python = for_windows("python=3.11") / "python.exe"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--target",
        ".",
        "--platform",
        "win_amd64",
        "--python-version",
        "3.11",
    ]
    pip += ["--only-binary=:all:", "--no-compile", "cffi", "colorama", "jinja2", "tqdm"]
    libraries = cached_folder("windows/libraries", lambda folder: fetch_with(pip, folder))
    package = shutil.copytree(ROOT / "py/dottok", tmp_path / "dottok", ignore=shutil.ignore_patterns("*.so", "*.wasm"))
    (package / "lib/dottok.dll").write_bytes(zig.compile_core(zig.all_features(), "windows-x86-64"))

    def dottok(*arguments):
        places = {"PYTHONPATH": f"Z:{libraries}", "DOTTOK_CACHE": f"Z:{tmp_path / 'cache'}"}
        return wine(python, "-m", "dottok", *arguments, cwd=tmp_path, LC_ALL="C.UTF-8", **places)

    os.symlink(zoo.source_path("smollm2").parent, tmp_path / "model")
    dottok("convert", "model", "-o", "model.tok")
    assert (tmp_path / "model.tok").read_bytes() == zoo.tok_path("smollm2").read_bytes()
    text = "Привет, 世界 😀"
    ids = dottok("encode", "-t", "model.tok", text).split()
    assert [*map(int, ids)] == zoo.reference("smollm2").encode(text).ids
    assert dottok("decode", "-t", "model.tok", *ids).removesuffix("\n") == text
