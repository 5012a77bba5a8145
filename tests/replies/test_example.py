"""examples/chat.py on the model's real weights, and the loop of docs/replies.md."""

import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from support import command
from support.chat_templates import published
from support.downloads import ROOT, hub_file
from support.reply_models import TOOLS, ids_of, tokenizer
from test_docs import script_of

FILLER = "I like long walks by the river in the morning. " * 24


@pytest.mark.slow
def test_it_remembers_reuses_its_cache_and_keeps_its_budget():
    hub_file("HuggingFaceTB/SmolLM2-135M-Instruct", "main", "config.json")
    lines = ["What is the capital of France?", "And of Italy?", FILLER * 3]
    lines += [f"{FILLER} What is the capital of {country}?" for country in ("Spain", "Japan")]
    script = "import chat; chat.REPLY_TOKENS_MAX = 12; chat.main()"
    options = {"cwd": ROOT / "examples", "env": command.environment(), "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", script], input="\n".join(lines), check=True, **options)
    assert re.search("Paris.*Rome.*Madrid.*Tokyo", done.stdout, re.DOTALL), done.stdout
    assert "<|" not in done.stdout and re.search(r"\b512\b", done.stderr)
    turns = [tuple(map(int, turn)) for turn in re.findall(r"(\d+) ids, (\d+) reused, (\d+) messages", done.stderr)]
    counts, reused, dropped = zip(*turns, strict=True)
    assert max(counts) <= 512
    assert reused[0] == 0 and reused[1] > counts[0] and reused[2] > counts[1]
    assert dropped == (0, 0, 0, 6)


def test_the_pages_loop_runs_a_tool_round(capsys):
    tok = tokenizer(published()["Qwen-Qwen3-0.6B"])
    texts = ['<think>\nHm.\n</think>\n\n<tool_call>\n{"name": "note", "arguments": {"n": 7}}\n</tool_call>', "Done."]
    seen = []

    def generate(ids, keep):
        seen.append((tok.decode(ids), keep))
        return ids_of(tok, texts[len(seen) - 1] + "<|im_end|>")

    page = {}
    exec(script_of((ROOT / "docs/replies.md").read_text("utf-8")), page)
    messages = [{"role": "user", "content": "Note 7."}]
    page["answer"](tok, SimpleNamespace(generate=generate), messages, TOOLS, {"note": lambda n: f"noted {n + 1}"})
    assert capsys.readouterr().out == "Done."
    assert [message["role"] for message in messages] == ["user", "assistant", "tool", "assistant"]
    prompt, keep = seen[1]
    assert "noted 8" in prompt and tok.decode(tok.encode(prompt)[:keep]) == f"{seen[0][0]}{texts[0]}<|im_end|>"
