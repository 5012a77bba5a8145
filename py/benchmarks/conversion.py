"""What converting a GGUF costs beside the same model's tokenizer.json, and a warm `from_pretrained` beside `from_file`.

PYTHONPATH=py python -m benchmarks.conversion [gguf] [warm]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import zoo
from support.gguf_files import llama_cpp_folder

GGUF_RATIO_MAX, WARM_RATIO_MAX = 1.5, 3.0
#: Zoo entries, and llama.cpp's names for the same vocabularies.
GGUF_MODELS = {"gpt2": "gpt-2", "llama3": "llama-bpe", "qwen3": "qwen2", "bert-uncased": "bert-bge"}
WARM_MODELS = ("bert-uncased", "gpt2", "smollm2", "xlm-roberta")
TENSOR_BYTES = 4 << 30
ROUNDS = 3

_CONVERT = """import resource, sys, time, dottok, dottok.converter.conversion
start = time.process_time()
dottok.convert(sys.argv[1])
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)"""
# The first call of a process, which is what an app pays. Opening the default tokenizer loads the library.
_OPEN = """import sys, time, dottok.converter.cache
from dottok import Tokenizer
kind, source, revision = sys.argv[1:]
Tokenizer.default()
start = time.process_time()
opened = Tokenizer.from_file(source) if kind == "file" else Tokenizer.from_pretrained(source, revision=revision or None)
print(time.process_time() - start)
if kind == "save":
    open("model.tok", "wb").write(opened.to_bytes())"""


def run(script: str, *arguments: object, folder: Path, rounds: int = ROUNDS) -> list[float]:
    """The median of each number that the script prints."""
    command = [sys.executable, "-W", "ignore", "-c", script, *map(str, arguments)]
    paths = os.pathsep.join(os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep))
    environment = os.environ | {"DOTTOK_CACHE": str(folder / "cache"), "PYTHONPATH": paths}
    rows = [subprocess.check_output(command, cwd=folder, env=environment).split() for _ in range(rounds)]
    return [statistics.median(map(float, column)) for column in zip(*rows, strict=True)]


def measure_gguf(folder: Path) -> bool:
    print(f"{'model':14}{'CPU s: JSON':>12}{'GGUF':>7}{'ratio':>7}{'peak MB: JSON':>15}{'GGUF':>7}{'ratio':>7}")
    ratios = []
    for name, vocabulary in GGUF_MODELS.items():
        # The tensors are a hole in the file, which takes no room on the disk.
        path = shutil.copy(llama_cpp_folder() / f"ggml-vocab-{vocabulary}.gguf", folder / "model.gguf")
        os.truncate(path, os.path.getsize(path) + TENSOR_BYTES)
        json_seconds, json_bytes = run(_CONVERT, zoo.source_path(name), folder=folder)
        seconds, peak_bytes = run(_CONVERT, path, folder=folder)
        ratios += [seconds / json_seconds, peak_bytes / json_bytes]
        print(
            f"{name:14}{json_seconds:12.2f}{seconds:7.2f}{ratios[-2]:7.2f}"
            f"{json_bytes / 1e6:15.0f}{peak_bytes / 1e6:7.0f}{ratios[-1]:7.2f}",
            flush=True,
        )
    return max(ratios) <= GGUF_RATIO_MAX


def measure_warm(folder: Path) -> bool:
    print(f"{'model':14}{'source':>8}{'CPU ms: from_file':>19}{'from_pretrained':>17}{'ratio':>7}")
    ratios = []
    for name in WARM_MODELS:
        entry = zoo.ENTRIES[name]
        sources = {"folder": (zoo.source_path(name).parent, ""), "Hub": (entry["hub"], entry["revision"])}
        time.sleep(0.1)  # Files that were written just now are read again.
        for kind, source in sources.items():
            run(_OPEN, "save", *source, folder=folder, rounds=1)
            [plain] = run(_OPEN, "file", "model.tok", "", folder=folder)
            [warm] = run(_OPEN, "pretrained", *source, folder=folder)
            ratios.append(warm / plain)
            print(f"{name:14}{kind:>8}{plain * 1e3:19.1f}{warm * 1e3:17.1f}{ratios[-1]:7.2f}", flush=True)
    return max(ratios) <= WARM_RATIO_MAX


def main(names: list[str]) -> int:
    """Returns 1 if a ratio is over its target."""
    measures = {"gguf": measure_gguf, "warm": measure_warm}
    if not measures.keys() >= set(names):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        results = [measures[name](Path(folder)) for name in names or measures]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
