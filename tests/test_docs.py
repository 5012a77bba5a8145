"""Runs the Python blocks of each page as one script, in a folder of its own."""

import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from support import zoo
from support.downloads import ROOT

BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]) if BLOCK.search(page.read_text("utf-8"))
]


def script_of(markdown):
    """The blocks, each on the lines that it has in the page, so that a traceback points there."""
    script = ""
    for block in BLOCK.finditer(markdown):
        script += "\n" * (markdown.count("\n", 0, block.start(1)) - script.count("\n")) + block[1]
    return script


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_the_pages_python_runs(page, tmp_path):
    script = tmp_path / f"{page.stem}_page.py"
    script.write_text(script_of(page.read_text("utf-8")), "utf-8")
    environment = {**os.environ, "DOTTOK_CACHE": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and not re.search(r"dottok.*\.py:\d+: UserWarning", done.stderr), done.stderr


@pytest.mark.slow
def test_the_readmes_loop_makes_a_tool_round(capsys):
    tok = zoo.tokenizer("qwen3")
    loop = BLOCK.search((ROOT / "README.md").read_text("utf-8"))[1]
    names = {"tok": tok}
    exec(loop[loop.index("def answer") :], names)
    replies = iter(['<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo"}}\n</tool_call>', "It rains."])

    def generate(ids, keep, mask_logits):
        for id in tok.encode(next(replies) + "<|im_end|>"):
            logits = np.zeros(tok.vocab_size, np.float32)
            mask_logits(logits)
            assert logits[id] == 0
            yield id

    schema = {"type": "object", "properties": {"city": {"type": "string"}}}
    tools = [{"type": "function", "function": {"name": "weather", "parameters": schema}}]
    messages = [{"role": "user", "content": "Is it raining in Oslo?"}]
    names["answer"](SimpleNamespace(generate=generate), messages, (), tools, lambda name, arguments: arguments["city"])
    assert [message["content"] for message in messages[1:]] == ["", "Oslo", "It rains."]
    assert capsys.readouterr().out == "It rains."


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_every_link_has_its_target(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], path
