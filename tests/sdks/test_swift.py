"""The Swift package, through one fresh project that holds the conformance runner, the checks and the docs' snippets."""

import subprocess
import sys

import pytest

from sdks import conformance_file, snippets, swift_glue
from sdks.tiny_file import tiny_file
from support import packages, swift_projects
from support.downloads import ROOT
from web.tools import program

SOURCES = ROOT / "tests/sdks/swift"
EXAMPLES = ROOT / "examples/swift"


def snippet_files():
    """Each snippet as a function, in a file with its own imports."""
    files = {
        f"Snippet{index}.swift": f"{imports}func snippet{index}() async throws {{\n{body}}}\n"
        for index, (imports, body) in enumerate(snippets.snippets("swift"))
    }
    calls = "".join(f"    try await snippet{index}()\n" for index in range(len(files)))
    return files | {"Snippets.swift": f"func runSnippets() async throws {{\n{calls}}}\n"}


@pytest.fixture(scope="module")
def package(request):
    return packages.in_scope(request, "swift", packages.HOST, "ios")


@pytest.fixture(scope="module")
def app(package, tmp_path_factory):
    program("swift")
    paths = [*SOURCES.glob("*.swift"), *EXAMPLES.glob("*.swift")]
    sources = {path.name: path.read_text("utf-8") for path in paths} | snippet_files()
    sources["Glue.swift"] = swift_glue.glue()[0]
    modules = {path.stem: path.read_text("utf-8") for path in SOURCES.glob("declarations/*.swift")}
    folder = tmp_path_factory.mktemp("app")
    command = swift_projects.build(folder, package, sources, modules=modules)

    def run(*arguments):
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=600)
        assert done.returncode == 0 and done.stdout.endswith("done\n"), done.stdout + done.stderr
        return done.stdout.split("\n")[:-2]

    run.folder = folder
    return run


def test_swift_conforms(app, tmp_path):
    (tmp_path / "cases.json").write_text(swift_glue.glue()[1], "utf-8")
    assert conformance_file.faults(app("conformance", tmp_path / "cases.json"), "utf8") == []


@pytest.mark.parametrize("check", ["threads", "errors", "values", "objects", "replies", "mlx"])
def test_the_check_finds_no_fault(app, check):
    assert app(check) == []


def test_offsets_of_an_overflowing_pair_index_their_own_strings(app, tmp_path):
    assert app("overflow", tiny_file(tmp_path)) == []


@pytest.mark.skipif(sys.platform != "linux", reason="they measure and limit memory as Linux does")
def test_memory_is_not_leaked_and_running_out_is_an_error(app):
    assert app("leaks", packages.SMALL_FILE) == []
    assert app("memory") == []


def test_the_docs_snippets_do_what_they_say(app, tmp_path):
    snippets.check_with_chat_loop("swift", lambda file: app("docs", file), tmp_path)


def test_a_program_without_its_resources_gets_an_error(app):
    [resources] = app.folder.glob(".build/debug/Dottok_Dottok.*")
    hidden = resources.rename(resources.with_name("hidden"))
    try:
        assert app("unbundled") == []
    finally:
        hidden.rename(resources)


def test_the_sources_pass_swift_format(package):
    folders = [package, SOURCES, EXAMPLES, ROOT / "py/benchmarks/sdks"]
    settings = ["--configuration", ROOT / "sdk/swift/.swift-format"]
    command = [program("swift"), "format", "lint", "--strict", "--recursive", *settings, *folders]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
