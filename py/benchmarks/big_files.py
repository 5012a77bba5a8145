"""The command line's peak memory and CPU time on one big file, with its results checked against one whole call."""

import filecmp
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy

from dottok import Tokenizer
from support import zoo

from .documents import read_texts

MEMORY_BYTES_MAX = 200_000_000
MODELS = ("llama3", "gemma3", "xlm-roberta")
TEXTS = ("english", "chinese", "minified-json")

# A child's peak starts at its parent's size, so each command gets a small parent.
_LAUNCHER = """import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "dottok", *sys.argv[1:]], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)"""


def long_texts(folder: Path, names: Sequence[str], size_bytes: int) -> Iterator[tuple[str, bytes]]:
    """Each named text, repeated to at least that size."""
    texts = read_texts(folder)
    words = next(iter(texts.values())).decode().split()
    records = [{"id": index, "name": word, "tags": [len(word), None]} for index, word in enumerate(words[:50_000])]
    texts["minified-json"] = json.dumps(records, separators=(",", ":")).encode()
    if unknown := set(names or TEXTS) - set(texts):
        sys.exit(f"no text named {unknown.pop()}; there are: {', '.join(texts)}")
    for name in names or TEXTS:
        yield name, texts[name] * (size_bytes // len(texts[name]) + 1)


def run_big_files(folder: Path, models: Sequence[str], names: Sequence[str], size_bytes: int) -> int:
    """Prints a row for each command. Returns 1 if one is wrong or takes too much memory."""
    failed = False
    print(f"{'model':13}{'text':15}{'command':16}{'peak MB':>8}{'CPU s':>8}")
    for name, text in long_texts(folder, names, size_bytes):
        for model in models or MODELS:
            with tempfile.TemporaryDirectory() as scratch:
                for command, peak_bytes, seconds, is_right in _measure(zoo.tok_path(model), text, Path(scratch)):
                    faults = " WRONG" * (not is_right) + " OVER" * (peak_bytes >= MEMORY_BYTES_MAX)
                    print(f"{model:13}{name:15}{command:16}{peak_bytes / 1e6:8.0f}{seconds:8.1f}{faults}", flush=True)
                    failed |= bool(faults)
    return int(failed)


def _measure(tok_path: Path, text: bytes, scratch: Path) -> Iterator[tuple[str, int, float, bool]]:
    def run(*arguments: str) -> tuple[int, float, list[str]]:
        command = [sys.executable, "-c", _LAUNCHER, *arguments, "-t", str(tok_path.resolve())]
        *printed, peak_bytes, seconds = subprocess.check_output(command, cwd=scratch, text=True).split()
        return int(peak_bytes), float(seconds), printed

    tokenizer = Tokenizer.from_file(tok_path)
    ids = tokenizer.encode_to_numpy(text)
    (scratch / "text").write_bytes(text)
    (scratch / "expected").write_bytes(tokenizer.decode(ids).encode())

    peak_bytes, seconds, printed = run("count", "-f", "text")
    yield "count", peak_bytes, seconds, printed == [str(len(ids))]
    for output in ("ids.npy", "ids.txt"):
        peak_bytes, seconds, _ = run("encode", "-f", "text", "-o", output)
        path = scratch / output
        found = numpy.load(path, mmap_mode="r") if output == "ids.npy" else numpy.fromfile(path, numpy.uint32, sep=" ")
        yield f"encode {output}", peak_bytes, seconds, numpy.array_equal(found, ids)
        peak_bytes, seconds, _ = run("decode", "-f", output, "-o", "decoded")
        yield f"decode {output}", peak_bytes, seconds, filecmp.cmp(scratch / "decoded", scratch / "expected", False)
