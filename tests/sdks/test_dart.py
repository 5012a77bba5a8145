"""The Dart package, through a fresh project that holds the conformance runner, the checks and the docs' snippets."""

import re
import shutil

import pytest
import yaml

from dottok.building import zig
from sdks import conformance_file, floats, snippets
from sdks.native_files import check_android_library, exported_names
from sdks.tiny_file import tiny_file
from support import dart_projects, packages
from support.dart_projects import dart
from support.downloads import ROOT
from support.sweeps import sampled
from web.tools import program, run

SDK = ROOT / "sdk/dart"
SOURCES = ROOT / "tests/sdks/dart"
LOOKED_UP = set(re.findall(r"'(dottok_\w+)'", (SDK / "lib/src/bindings.dart").read_text("utf-8")))


@pytest.fixture(scope="module")
def package(request):
    return packages.in_scope(request, "dart", *packages.SAMPLE)


@pytest.fixture(scope="module")
def project(package, tmp_path_factory):
    sources = {path.name: path.read_text("utf-8") for path in SOURCES.glob("*.dart")}
    blocks = snippets.snippets("dart")
    for index, (imports, body) in enumerate(blocks):
        sources[f"snippet{index}.dart"] = f"{imports}import 'app.dart';\nFuture<void> main() async {{\n{body}}}\n"
    imports = "".join(f"import 'snippet{index}.dart' as s{index};\n" for index in range(len(blocks)))
    calls = "".join(f"await s{index}.main();" for index in range(len(blocks)))
    sources["docs.dart"] = f"{imports}Future<void> main() async {{ {calls} }}\n"
    others = {
        "flutter/services.dart": "services",
        "flutter_onnxruntime/flutter_onnxruntime.dart": "flutter_onnxruntime",
    }
    libraries = {path: (SOURCES / f"declarations/{name}.dart").read_text("utf-8") for path, name in others.items()}
    return dart_projects.create(tmp_path_factory.mktemp("app"), package, sources, libraries=libraries)


@pytest.fixture(scope="module")
def checks(project, package, tmp_path_factory):
    return dart_projects.compiled(project, package, "checks", tmp_path_factory.mktemp("shipped"))


@pytest.fixture
def check(checks, package, tmp_path):
    def run_check(name, *arguments, program=checks, cwd=tmp_path, **environment):
        *lines, last = run(program, name, package / "models", *arguments, cwd=cwd, **environment).splitlines()
        assert last == "done"
        return lines

    return run_check


def test_dart_conforms(project):
    printed = dart("run", "bin/conformance.dart", packages.CONFORMANCE, cwd=project)
    assert conformance_file.faults(printed.split("\n")[:-1], "utf16") == []


def test_the_docs_snippets_do_what_they_say(project, tmp_path):
    snippets.check_with_chat_loop(
        "dart", lambda file: dart("run", "bin/docs.dart", cwd=project, HISTORY=str(file)).splitlines(), tmp_path
    )


@pytest.mark.parametrize("name", ["isolates", "opening", "errors", "values", "objects", "replies"])
def test_the_check_finds_no_fault(check, name):
    assert check(name) == []


def test_floats_are_spelled_as_python_does(check):
    assert f'{{"floats": {floats.SPELLED}}}' in check("floats", *floats.ARGUMENTS)


@pytest.mark.skipif(not packages.HOST.startswith("linux"), reason="they measure and limit memory as Linux does")
def test_memory_is_not_leaked_and_running_out_is_an_error(check, tmp_path):
    assert check("leaks", tiny_file(tmp_path)) == []
    assert check("memory") == []


def test_a_program_without_the_library_finds_it_only_in_flutters_tests(check, checks, project, tmp_path):
    """As under `flutter test`, a compiled program can't resolve a package's address."""
    alone = shutil.copy(checks, tmp_path)
    assert check("unloadable", program=alone, cwd=project) == []
    assert check("bundled", program=alone, cwd=project / "bin", FLUTTER_TEST="true") == []


@pytest.mark.exhaustive
def test_the_pubspec_names_what_the_package_has(package):
    flutter = yaml.safe_load((package / "pubspec.yaml").read_text("utf-8"))["flutter"]
    assert flutter["assets"] == [f"models/{name}.tok" for name in packages.MODELS]
    assert all((package / asset).is_file() for asset in flutter["assets"])
    systems = flutter["plugin"]["platforms"]
    assert systems.keys() == {"android", "ios", "macos", "linux", "windows"}
    for system, settings in systems.items():
        assert settings["ffiPlugin"] and (package / ("darwin" if "sharedDarwinSource" in settings else system)).is_dir()


@pytest.mark.exhaustive
def test_every_library_exports_what_dart_looks_up(package):
    libraries = [path for path in package.rglob("*dottok_dart.*") if path.parents[1].name != "symbols"]
    assert len(libraries) == 12 and len(LOOKED_UP) == 8
    for library in libraries:
        assert exported_names(library) >= LOOKED_UP, library


@pytest.mark.parametrize("abi", sampled(["arm64-v8a", "armeabi-v7a", "x86_64"], "arm64-v8a"))
def test_each_android_library_has_16_kb_pages_and_needs_nothing(package, abi):
    check_android_library(package / "android/src/main/jniLibs" / abi / "libdottok_dart.so")


@pytest.mark.exhaustive
def test_linking_the_apple_plugin_keeps_what_dart_looks_up(package, tmp_path):
    plugin = package / "darwin/dottok"
    [archive] = plugin.glob("*.xcframework/macos-*/*.a")
    run(program("llvm-lipo", "llvm-lipo-14"), archive, "-thin", "arm64", "-output", "arm64.a", cwd=tmp_path)
    files = [*plugin.glob("Sources/dottok/*.c"), "arm64.a", "-o", "plugin.dylib"]
    zig.run_zig(
        "cc", "-target", "aarch64-macos.11.0", "-Os", "-shared", "-Wl,-dead_strip", *files, cwd=tmp_path, doing="link"
    )
    assert exported_names(tmp_path / "plugin.dylib") >= LOOKED_UP


@pytest.mark.parametrize("cpu", ["x64", "arm64"])
@pytest.mark.parametrize("system", ["linux", "windows"])
@pytest.mark.exhaustive
def test_cmake_gives_flutter_the_library_to_bundle(package, system, cpu, tmp_path):
    (tmp_path / "plugin").symlink_to(package)
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.13)\nproject(app NONE)\nadd_subdirectory(plugin/{system})\n"
        'file(COPY ${dottok_bundled_libraries} DESTINATION "${CMAKE_SOURCE_DIR}/bundle")\n'
    )
    run(program("cmake"), "-B", "build", f"-DFLUTTER_TARGET_PLATFORM={system}-{cpu}", cwd=tmp_path)
    [bundled], [own] = tmp_path.glob("bundle/*"), package.glob(f"native/{system}-{cpu.replace('x64', 'x86-64')}/*")
    assert (bundled.name, bundled.read_bytes()) == (own.name, own.read_bytes())


def test_the_dart_passes_dart_analyze_and_dart_format(package, tmp_path):
    copy = shutil.copytree(package, tmp_path / "dottok")
    shutil.copytree(SOURCES, copy / "test")
    shutil.copy(ROOT / "py/benchmarks/sdks/worker.dart", copy / "test")
    dart("pub", "get", "--offline", cwd=copy)
    dart("analyze", "--fatal-infos", cwd=copy)
    dart("format", "--output=none", "--set-exit-if-changed", "lib", "test", cwd=copy)
    run(program("clang-format"), "--dry-run", "--Werror", *SDK.rglob("*.[ch]"), cwd=SDK)
