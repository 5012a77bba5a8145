"""The conformance suite in Node, in Hermes and through the Turbo Module, from the tarball and from written packages."""

import gzip
import json
import shutil

import pytest

from sdks.conformance_file import faults
from support import packages, zoo
from support.sweeps import sampled
from web import sample, turbo_module
from web.packing import new_project, tarball
from web.react_native import compile_app, new_app, run_in_hermes, write_value
from web.tools import PACKAGE, REPOSITORY, program, run


def add_suite(project):
    shutil.copytree(PACKAGE / "test" / "conformance", project / "conformance")
    write_value(project / "conformance" / "suite.js", packages.CONFORMANCE.read_text("ascii"))
    return project


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    project = add_suite(new_project(tmp_path_factory.mktemp("conformance"), tarball(), turbo_module.package()))
    for name in packages.MODELS:
        shutil.copy(packages.tok_path(name), project / f"{name}.tok")
    return project


@pytest.mark.parametrize("entry", ["dottok", "dottok/no-wasm"])
def test_the_tarball_in_node(both, entry):
    assert faults(run("node", "conformance/from-files.js", entry, cwd=both).splitlines(), "utf16") == []


def test_a_written_package_in_node(both):
    script = 'import { report } from "./conformance/bundled.js"; console.log(await report());'
    assert faults(run("node", "--input-type=module", "--eval", script, cwd=both).splitlines(), "utf16") == []


def test_in_hermes_without_the_turbo_module_the_translated_core_takes_over(tmp_path):
    app = add_suite(new_app(tmp_path, turbo_module.package(), tarball()))
    write_value(app / "smollm2.js", gzip.compress(zoo.tok_path("smollm2").read_bytes()).decode("latin-1"))
    compile_app(app, "app.js")
    first, *report = run_in_hermes(app)
    assert first.startswith("{"), [first, *report]
    facts = json.loads(first)
    assert (facts["lacks"], facts["backend"]) == (["WebAssembly", "TextEncoder", "TextDecoder"], "translated")
    assert (facts["ids"], facts["prompt"]) == (sample.expected()["ids"], sample.expected()["prompt"])
    assert facts["shared"]
    assert "dottok/no-wasm" in facts["core"]
    assert faults(report, "utf16") == []


@pytest.fixture(scope="module")
def native_app(tmp_path_factory):
    return add_suite(turbo_module.new_native_app(tmp_path_factory.mktemp("native"), turbo_module.package()))


@pytest.mark.parametrize("version", sampled([turbo_module.OLDEST, turbo_module.CURRENT], turbo_module.CURRENT))
def test_the_turbo_module_as_react_natives_cmake_builds_it(native_app, version):
    first, *report = turbo_module.run_script(turbo_module.host(native_app, version), native_app, "native.js")
    assert first.startswith("{"), [first, *report]
    facts = json.loads(first)
    assert (facts["backend"], facts["awkward"]) == ("native", "%uFEFFa%00b%uFFFDc")
    assert "not a .tok" in facts["notTok"]
    assert faults(report, "utf16") == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", [turbo_module.OLDEST, turbo_module.CURRENT])
@pytest.mark.parametrize("source", ["cpp/DottokModule.cpp", "ios/OnLoad.mm"])
def test_the_sources_for_ios_compile(source, version, tmp_path):
    turbo_module.compile_for_apple(turbo_module.package() / source, version, tmp_path / "out.o")


def test_the_modules_source_is_formatted():
    sources = [*(REPOSITORY / "sdk/react-native").rglob("*.cpp"), *(REPOSITORY / "sdk/react-native").rglob("*.h")]
    run(program("clang-format"), "--dry-run", "--Werror", *sources, cwd=REPOSITORY)


def test_both_autolinkers_find_the_package(native_app):
    names = ["libraryName", "cxxModuleCMakeListsModuleName", "cxxModuleHeaderName", "isPureCxxDependency"]
    for autolinker in turbo_module.AUTOLINKERS:
        android, ios = (turbo_module.autolinked(native_app, autolinker, system) for system in ("android", "ios"))
        assert [android[name] for name in names] == ["DottokSpec", "dottok_module", "DottokModule", True]
        assert android["cmakeListsPath"].endswith("tokenizer/android/spec/CMakeLists.txt")
        assert android["cxxModuleCMakeListsPath"].endswith("tokenizer/android/CMakeLists.txt")
        assert ios["podspecPath"].endswith("tokenizer/Dottok.podspec")
    assert (native_app / "tokenizer/ios/CDottok.xcframework/ios-arm64/libdottok.a").is_file()
