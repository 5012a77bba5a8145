"""The tarball itself, and the tests that are written in JavaScript."""

import json
import os
import shutil
import subprocess

from dottok import building
from dottok.building import zig
from support import zoo
from web.packing import fresh_checkout
from web.tools import PACKAGE, REPOSITORY, program, run


def test_installing_brings_nothing_else_and_runs_nothing(project):
    assert [path.name for path in (project / "node_modules").glob("[!.]*")] == ["dottok"]
    manifest = json.loads((project / "node_modules" / "dottok" / "package.json").read_text())
    assert "dependencies" not in manifest
    assert not {"preinstall", "install", "postinstall", "prepare"} & set(manifest["scripts"])
    assert f'\nversion = "{manifest["version"]}"\n' in (REPOSITORY / "pyproject.toml").read_text()


def test_packing_without_zig_says_what_to_install(tmp_path):
    checkout = fresh_checkout(tmp_path)
    environment = os.environ | {"PYTHON": str(checkout / "no-python")}
    done = subprocess.run([program("npm"), "pack"], cwd=checkout / "wasm", env=environment, capture_output=True)
    assert done.returncode != 0
    assert b"pip install ziglang==" in done.stderr


def test_the_manifest_leads_to_the_entries():
    script = """import { ENTRIES, FILES, manifestFields } from "./scripts/entries.js";
        console.log(JSON.stringify(manifestFields(ENTRIES, FILES)));"""
    expected = json.loads(run(program("node"), "--input-type=module", "--eval", script, cwd=PACKAGE))
    manifest = json.loads((PACKAGE / "package.json").read_text())
    # As text, since the order of conditions matters.
    assert json.dumps({name: manifest[name] for name in expected}) == json.dumps(expected)


def test_the_stand_ins_for_what_a_host_lacks():
    run(program("node"), "test/portable.test.js", cwd=PACKAGE)


def test_bad_arguments(project):
    run("node", "arguments.test.js", cwd=project)


def test_loading(project):
    (project / "small.wasm").write_bytes(zig.compile_core(["bpe", "scan_gpt2", "added_tokens"]))
    run("node", "loading.test.js", cwd=project)


def test_memory(project):
    run("node", "--wasm-max-mem-pages=1024", "memory.test.js", cwd=project)


def test_a_whole_chat_in_one_small_module(project):
    shutil.copy(zoo.tok_path("qwen3"), project / "qwen3.tok")
    features = {*building.preset([zoo.tok_path("qwen3").read_bytes()]), "chat", "constraints"}
    (project / "chat.wasm").write_bytes(zig.compile_core(sorted(features), None))
    run("node", "one-module.test.js", cwd=project)


def test_replies_and_matchers(project):
    shutil.copy(zoo.tok_path("qwen3"), project / "qwen3.tok")
    run("node", "replies.test.js", cwd=project)
