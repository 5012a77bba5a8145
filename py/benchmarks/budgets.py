"""What a small budget, offsets and chunks cost on a long text, from Python. workers/budget_worker.py has the calls."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from support import zoo

from . import WORKERS
from .big_files import long_texts

MODELS = ("gpt2", "llama3", "qwen3", "gemma3", "bert-uncased", "xlm-roberta")
SIZE_BYTES = 30_000_000

BUDGET_SHARE_MAX = 0.02
BUDGET_BYTES_MAX = 20_000_000
OFFSETS_TIMES_MAX = 12
CHUNKS_SPEED_MIN = 0.25


def run_budgets(folder: Path, models: Sequence[str], names: Sequence[str], backend: str) -> int:
    """Prints the worst call's figure for each model and text. Returns 1 if one misses its target."""
    print("100 tokens: CPU time as a share of a full encode, and MB beyond the text.")
    print("Offsets: memory beyond their result, in times the text. Chunks: speed beside encode's.\n")
    print(f"{'model':13}{'text':15}{'100 tokens':>11}{'MB':>7}{'offsets':>9}{'chunks':>8}")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "text")
        for name, text in long_texts(folder, names, SIZE_BYTES):
            path.write_bytes(text)
            for model in models or MODELS:
                command: list[str | Path] = [
                    sys.executable,
                    WORKERS / "budget_worker.py",
                    zoo.tok_path(model),
                    backend,
                    path,
                ]
                share, size, times, speed = json.loads(subprocess.check_output(command)).values()
                is_met = {
                    "budget": share < BUDGET_SHARE_MAX and size < BUDGET_BYTES_MAX,
                    "offsets": times <= OFFSETS_TIMES_MAX,
                    "chunks": speed >= CHUNKS_SPEED_MIN,
                }
                missed = "".join(f"  MISSED: {target}" for target, met in is_met.items() if not met)
                print(f"{model:13}{name:15}{share:11.2%}{size / 1e6:7.1f}{times:9.1f}{speed:8.2f}{missed}", flush=True)
                failed |= bool(missed)
    return int(failed)
