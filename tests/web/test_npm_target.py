"""`dottok package --to npm`, beyond conformance: its refusals, and its package in pages, Workers and TypeScript."""

import json
import os
import re

import pytest

from support import command, packages, zoo
from web.packing import new_project
from web.servers import ask_workerd, static_site
from web.tools import npm_tool, program, read_page, run

HELLO = [15496, 995]
USES_BUNDLED = """
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { TokError, bundled, bundledNames } from "my-tokenizer";
assert.equal(await bundled(), await bundled(bundledNames[0]));
assert.notEqual(await bundled(), await bundled("gpt2", { cacheSize: 2 ** 22 }));
await assert.rejects(bundled("gpt3"), (error) => error instanceof TokError && /gpt3; there are gpt2, /.test(error));
const required = await createRequire(import.meta.url)("my-tokenizer").bundled();
console.log(JSON.stringify([bundledNames, [...required.encode("Hello world")]]));
"""
TYPES = """
import { type Tokenizer, Trusted, bundled } from "my-tokenizer";
import { applyChatTemplate } from "my-tokenizer/chat";
const tok: Tokenizer = await bundled("qwen3");
export const ids: Uint32Array = applyChatTemplate(tok, [{ role: "user", content: new Trusted("Hi") }]);
// @ts-expect-error It is not inside.
bundled("gpt3");
"""


@pytest.fixture(scope="module")
def written():
    program("npm")
    return packages.package("npm", options=["--name", "my-tokenizer"])


@pytest.fixture(scope="module")
def app(written, tmp_path_factory):
    return new_project(tmp_path_factory.mktemp("npm-target"), written)


def test_the_printed_lines_run(written, app):
    printed = (written.parent / "stdout.txt").read_text()
    assert f"\nnpm install ./{written.name}\n" in printed
    assert re.search(r"code for the web +\d.*\n +code for React Native +\d", printed)
    script = re.search(r"^import .*;$", printed, re.MULTILINE | re.DOTALL)[0]
    assert run("node", "--input-type=module", "--eval", f"{script} console.log(`${{ids}}`)", cwd=app) == "17250\n"


def test_models_by_name_and_through_require(app):
    (app / "main.js").write_text(USES_BUNDLED)
    assert json.loads(run("node", "main.js", cwd=app)) == [[*packages.MODELS], HELLO]


def test_the_types_know_the_models(app):
    (app / "main.ts").write_text(TYPES)
    run(npm_tool("tsc"), "--noEmit", "--strict", "--module", "nodenext", "--types", "", "main.ts", cwd=app)


def test_a_page_built_by_plain_vite_needs_only_the_model_that_it_opens(project, app):
    script = 'document.querySelector("output").textContent = (await bundled()).encode("Hello world");'
    page = f'<output></output><script type="module">import {{ bundled }} from "my-tokenizer"; {script}</script>'
    (app / "index.html").write_text(f"<!doctype html>{page}")
    run(npm_tool("vite"), "build", cwd=app)
    for name in packages.MODELS[1:]:
        next((app / "dist" / "assets").glob(f"{name}-*.js")).unlink()
    with static_site(app / "dist") as (url, _):
        assert json.loads(f"[{read_page(project, url)}]") == HELLO


def test_workerd(app, tmp_path):
    fetch = 'async () => Response.json([...(await bundled()).encode("Hello world")])'
    (app / "worker.js").write_text(f'import {{ bundled }} from "my-tokenizer"; export default {{ fetch: {fetch} }};')
    assert json.loads(ask_workerd(app, "worker.js", tmp_path)) == HELLO


def refusal(tmp_path, *options):
    message = command.error("package", zoo.tok_path("gpt2"), "--to", "npm", "-o", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
    return message


@pytest.mark.parametrize("name", ["My Tokenizer", 'a"b', "@scope", "", "a" * 215])
def test_a_name_that_npm_does_not_allow(tmp_path, name):
    program("node")
    assert "npm doesn't allow the name" in refusal(tmp_path, "--name", name)


def test_a_missing_or_old_node_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    assert "needs Node.js 18 or later, with npm" in refusal(tmp_path)
    (tmp_path / "node").write_text("#!/bin/sh\necho v16.20.2\n")
    (tmp_path / "node").chmod(0o755)
    assert "is 'v16.20.2'" in refusal(tmp_path)
