"""The tarball itself, and the tests that are written in JavaScript."""

import gzip
import json
import os
import re
import subprocess
import sys

import pytest

from web.tools import PACKAGE, REPOSITORY, bundle, npm_tool, program, run


def test_installing_brings_nothing_else_and_runs_nothing(project):
    assert [path.name for path in (project / "node_modules").glob("[!.]*")] == ["dottok"]
    manifest = json.loads((project / "node_modules" / "dottok" / "package.json").read_text())
    assert "dependencies" not in manifest
    assert not {"preinstall", "install", "postinstall", "prepare"} & set(manifest["scripts"])
    assert f'\nversion = "{manifest["version"]}"\n' in (REPOSITORY / "pyproject.toml").read_text()


def test_packing_without_zig_says_what_to_install(checkout):
    environment = os.environ | {"PYTHON": str(checkout / "no-python")}
    done = subprocess.run([program("npm"), "pack"], cwd=checkout / "wasm", env=environment, capture_output=True)
    assert done.returncode != 0
    assert b"pip install ziglang==" in done.stderr


@pytest.mark.parametrize("entry", ["index", "core", "workerd"])
def test_the_runtime_is_at_most_4_kb(project, tmp_path, entry):
    options = ["--minify", "--format=esm", "--external:../dist/*"]
    script = bundle(project, f"node_modules/dottok/src/{entry}.js", tmp_path / "bundle.js", *options).read_bytes()
    assert b"dottok_encode_parts" in script
    assert len(gzip.compress(script, 9)) <= 4000


def test_the_constants_are_the_headers():
    header = (REPOSITORY / "zig" / "include" / "dottok.h").read_text()
    expected = {name: int(value, 0) for name, value in re.findall(r"DOTTOK_(\w+)(?: =)? (\d\w*)", header)}
    expected["STREAM_WORDS"] = int(re.search(r"state\[(\d+)\]", header)[1])
    constants = re.findall(r"export const (\w+) = (\w+);", (PACKAGE / "src" / "abi.js").read_text())
    ours = {name: int(value, 0) for name, value in constants}
    assert len(ours) > 20
    assert ours == {name: expected.get(name) for name in ours}


@pytest.mark.parametrize("module", ["nodenext", "preserve"])
def test_typescript_sees_the_types(project, module):
    options = ["--noEmit", "--strict", "--module", module, "--target", "es2022", "--types", ""]
    run(npm_tool("tsc"), *options, "types.ts", cwd=project)


def test_bad_arguments(project):
    run("node", "arguments.test.js", cwd=project)


def test_loading(project, checkout, tmp_path):
    build = ["build", "wasm", "-Dfeatures=bpe,scan_gpt2,added_tokens", "--prefix", tmp_path]
    run(sys.executable, "-m", "ziglang", *build, cwd=checkout, ZIG_DEBUG_CMD="1")
    (project / "small.wasm").write_bytes((tmp_path / "bin" / "dottok.wasm").read_bytes())
    run("node", "loading.test.js", cwd=project)


def test_memory(project):
    run("node", "--wasm-max-mem-pages=1024", "memory.test.js", cwd=project)
