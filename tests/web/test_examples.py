"""wasm/examples, and the `js` blocks of the documentation."""

import json
import re
import shutil

import pytest
from tokenizers import Tokenizer

from dottok import building
from support import packages, zoo
from web.packing import langchain
from web.servers import ask_workerd, static_site
from web.tools import PACKAGE, REPOSITORY, npm_tool, read_page, run

JS_BLOCK = re.compile(r"^```js\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A line of the form `expression; // => value` is checked. A typed array is shown as `Uint32Array [1, 2]`.
SHOWN_VALUE = re.compile(r"^(.*); // => (\w+Array )?(.*)$", re.MULTILINE)
PRELUDE = """import { deepEqual } from "node:assert/strict";
const shows = (value, shown, Type) => deepEqual(value, Type ? Type.from(shown) : shown);
"""
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


@pytest.fixture(scope="module")
def examples(project):
    folder = project / "examples"
    shutil.copytree(PACKAGE / "examples", folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
    shutil.copy(project / "gpt2.tok", folder)
    return folder


@pytest.mark.parametrize("name", ["vite-page", "web-worker"])
def test_a_page_built_by_plain_vite_shows_ids_or_the_error(project, examples, name):
    run(npm_tool("vite"), "build", name, cwd=examples)
    with static_site(examples / name / "dist") as (url, _):
        assert read_page(project, url) == "15496 995"
        next((examples / name / "dist").rglob("*.tok")).unlink()
        assert re.search(r"gpt2.*HTTP 404.*Is gpt2.tok in", read_page(project, url))


def test_the_cloudflare_worker_counts_tokens(examples, tmp_path):
    text = "Hello world, 你好 👋 <|endoftext|>"
    answer = ask_workerd(examples, "cloudflare-worker/worker.js", tmp_path, text.encode())
    reference = Tokenizer.from_str(zoo.reference("gpt2").to_str())
    reference.encode_special_tokens = True
    assert json.loads(answer) == {"tokens": len(reference.encode(text).ids)}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.exists() and JS_BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_documentations_blocks_run_in_order(project, page):
    """They run in Node, beside a .tok of each zoo model that they name.

    The package "tokenizer" is what `dottok package` writes for SmolLM2, and wasm/test/app.js has the rest of an app.
    """
    script = "\n".join(JS_BLOCK.findall(page.read_text("utf-8")))
    folder = project / f"docs-{page.stem}"
    folder.mkdir()
    for name in re.findall(r"([\w.-]+)\.tok\b", script):
        shutil.copy(zoo.tok_path(name if name in zoo.JSON_NAMES else "gpt2"), folder / f"{name}.tok")
    if "custom.wasm" in script:
        building.build(folder / "custom.wasm", files=[folder / "gpt2.tok"])
    if "@langchain/" in script:
        (folder / "node_modules").mkdir()
        (folder / "node_modules" / "@langchain").symlink_to(langchain() / "@langchain")
    if 'from "tokenizer"' in script:
        written = packages.package("npm", models=["smollm2"], options=["--name", "tokenizer"])
        shutil.copytree(written, folder / "node_modules" / "tokenizer")
    if "model.generate" in script:
        script = f'import "../app.js";\n{script}'
    (folder / "page.js").write_text(PRELUDE + SHOWN_VALUE.sub(r"shows(\1, \3, \2);", script), "utf-8")
    run("node", "page.js", cwd=folder)
