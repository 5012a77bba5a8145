"""The Swift package, through one fresh project that holds the conformance runner, the checks and the docs' snippets."""

import re
import subprocess
import sys

import pytest

from sdks import conformance_file
from sdks.tiny_file import tiny_file
from support import packages, swift_projects
from support.downloads import ROOT
from web.tools import program

SOURCES = ROOT / "tests/sdks/swift"
PAGES = [ROOT / "README.md", ROOT / "docs/phones.md", ROOT / "docs/swift.md"]
#: The docs' models have the vocabularies of these in the package.
STAND_INS = {"qwen3-0.6b": "qwen3", "all-minilm-l6-v2": "bert-uncased"}


def snippets():
    return [code for page in PAGES for code in re.findall(r"(?ms)^```swift\n(.*?)^```$", page.read_text("utf-8"))]


def snippet_files():
    """Each snippet as a function, in a file with its own imports."""
    files = {}
    for index, code in enumerate(snippets()):
        code = code.replace("bundled()", 'bundled("qwen3")') if "ChatTemplate" in code else code
        for name, stand_in in STAND_INS.items():
            code = code.replace(f'"{name}"', f'"{stand_in}"')
        imports, body = re.fullmatch(r"(?s)((?:import \w+\n)+)(.*)", code).groups()
        files[f"Snippet{index}.swift"] = f"{imports}func snippet{index}() async throws {{{body}}}\n"
    calls = "".join(f"    try await snippet{index}()\n" for index in range(len(files)))
    return files | {"Snippets.swift": f"func runSnippets() async throws {{\n{calls}}}\n"}


@pytest.fixture(scope="module")
def package(request):
    return packages.in_scope(request, "swift", packages.HOST, "ios")


@pytest.fixture(scope="module")
def app(package, tmp_path_factory):
    program("swift")
    sources = {path.name: path.read_text("utf-8") for path in SOURCES.glob("*.swift")} | snippet_files()
    modules = {path.stem: path.read_text("utf-8") for path in SOURCES.glob("declarations/*.swift")}
    command = swift_projects.build(tmp_path_factory.mktemp("app"), package, sources, modules=modules)

    def run(*arguments):
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=600)
        assert done.returncode == 0 and done.stdout.endswith("done\n"), done.stdout + done.stderr
        return done.stdout.splitlines()[:-1]

    return run


def test_swift_conforms(app):
    assert app("conformance", packages.CONFORMANCE) == [f"{len([*conformance_file.cases()])} cases passed"]


@pytest.mark.parametrize("check", ["threads", "errors", "values"])
def test_the_check_finds_no_fault(app, check):
    assert app(check) == []


def test_offsets_of_an_overflowing_pair_index_their_own_strings(app, tmp_path):
    assert app("overflow", tiny_file(tmp_path)) == []


@pytest.mark.skipif(sys.platform != "linux", reason="they measure and limit memory as Linux does")
def test_memory_is_not_leaked_and_running_out_is_an_error(app):
    assert app("leaks", packages.SMALL_FILE) == []
    assert app("memory") == []


def test_the_docs_snippets_print_what_they_say(app):
    stated = [line for code in snippets() for line in re.findall(r"// prints: (.*)", code)]
    assert len(stated) >= len(snippets()) >= 4
    assert app("docs") == stated


def test_the_sources_pass_swift_format(package):
    folders = [package, SOURCES, ROOT / "py/benchmarks/sdks"]
    settings = ["--configuration", ROOT / "sdk/swift/.swift-format"]
    command = [program("swift"), "format", "lint", "--strict", "--recursive", *settings, *folders]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
