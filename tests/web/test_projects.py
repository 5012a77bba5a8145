"""The installed tarball under TypeScript, the linters of packages, Jest, and pages that restrict WASM."""

import json
import shutil

import pytest

from support.sweeps import sampled
from web import sample
from web.packing import installed, new_project, tarball
from web.servers import static_site
from web.tools import PACKAGE, bundle, npm_tool, read_page, run

# TypeScript 7 has no node10.
COMPILATIONS = [
    ("5.0", "node10", "commonjs", "types.ts"),
    ("5.0", "node16", "node16", "types.ts types.cts"),
    ("5.0", "bundler", "esnext", "types.ts types-dom.ts"),
    ("current", "node16", "node16", "types.ts types.cts"),
    ("current", "bundler", "preserve", "types.ts types-dom.ts"),
]


@pytest.mark.parametrize(("version", "resolution", "module", "files"), sampled(COMPILATIONS, *COMPILATIONS[3:]))
def test_typescript_sees_the_types(project, version, resolution, module, files):
    tsc = npm_tool("tsc") if version == "current" else installed("typescript-5.0", "typescript@5.0") / ".bin" / "tsc"
    shutil.copy(project / "types.ts", project / "types.cts")
    options = {"noEmit": True, "strict": True, "target": "es2018", "types": []}
    options |= {"module": module, "moduleResolution": resolution, "lib": ["es2018", *["dom"] * ("dom" in files)]}
    (project / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "files": files.split()}))
    run(tsc, cwd=project)


def test_publint(tmp_path):
    assert "All good!" in run(npm_tool("publint"), "--strict", "--level", "warning", tarball(), cwd=tmp_path)


@pytest.mark.exhaustive
def test_are_the_types_wrong(tmp_path):
    # A module's file is an asset, with no types to find.
    options = ["--exclude-entrypoints", "dottok.wasm", "chat.wasm", "constraints.wasm", "--no-definitely-typed"]
    assert "No problems found" in run(npm_tool("attw"), tarball(), *options, cwd=tmp_path)


@pytest.mark.exhaustive
def test_jest_with_its_defaults(tmp_path):
    tools = installed("jest-30", "jest@30", "jest-environment-jsdom@30")
    project = new_project(tmp_path, tarball(), tools=tools, kind="commonjs")
    shutil.copytree(PACKAGE / "test" / "projects" / "jest", project, dirs_exist_ok=True)
    sample.write_files(project)
    report = json.loads(run(tools / ".bin" / "jest", "--runInBand", "--json", cwd=project))
    assert (report["numPassedTestSuites"], report["numPassedTests"]) == (2, 8)


@pytest.fixture(scope="module")
def restricted_site(project):
    folder = project / "restricted"
    sample.write_files(folder)
    bundle(project, "hosts/restricted.js", folder / "page.js")
    page = '<output></output><script src="page.js"></script>'
    (folder / "index.html").write_text(f"<!doctype html>{page}")
    policy = """<meta http-equiv="Content-Security-Policy" content="default-src 'self'">"""
    (folder / "policy.html").write_text(f"<!doctype html>{policy}{page}")
    with static_site(folder) as (url, _):
        yield url


@pytest.mark.parametrize("page", ["?absent", "policy.html"])
def test_where_wasm_is_absent_or_forbidden_the_error_names_a_cure_that_works(project, restricted_site, page):
    found = json.loads(read_page(project, restricted_site + page))
    for call in ("load", "fromBytes"):
        assert found[call].startswith("TokError: ") and "dottok/no-wasm" in found[call]
    assert found["noWasm"] == sample.expected()["prompt"]


def test_load_and_chat_work_where_no_module_starts_synchronously(project, restricted_site):
    found = json.loads(read_page(project, f"{restricted_site}?asynchronous"))
    assert found["load"] == sample.expected()["prompt"]
    assert found["fromBytes"].startswith("TokError: ")
