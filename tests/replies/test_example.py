"""examples/chat.py, on the model's real weights."""

import re
import subprocess
import sys

import pytest

from support import command
from support.downloads import ROOT, hub_file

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
