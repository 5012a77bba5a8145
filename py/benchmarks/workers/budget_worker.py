"""Measures one tokenizer on one long text, in a process of its own. Prints the figures as JSON."""

import json
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from dottok import Tokenizer

BUDGET = 100
CHUNKINGS = ((512, 0), (256, 32))
#: The result of offsets is some thirty times the text, and speeds need no more.
PART_BYTES = 4_000_000


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def measure(call: Callable[[], object]) -> tuple[float, int]:
    """CPU seconds, and the peak of memory above what there was before the call."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = resident_bytes("VmRSS"), time.process_time()
    result = call()
    seconds = time.process_time() - start
    del result
    return seconds, resident_bytes("VmHWM") - before


def size_of_offsets(ids: list[int], spans: list[tuple[int, int]]) -> int:
    """As CPython holds them: each object in steps of 16 bytes, and none for a number up to 256."""

    def rounded(value: object) -> int:
        return -(-sys.getsizeof(value) // 16) * 16

    number_count = sum(number > 256 for number in chain(ids, chain.from_iterable(spans)))
    return 8 * (len(ids) + len(spans)) + len(spans) * rounded((0, 0)) + number_count * rounded(257)


def main(tok_path: str, backend: str, text_path: str) -> None:
    def opened() -> Tokenizer:
        return Tokenizer.from_file(tok_path, backend=backend)

    data = Path(text_path).read_bytes()
    text, part, tok = data.decode(), data[:PART_BYTES].decode(errors="ignore"), opened()
    tok("numpy is imported on first use")
    budgets = [
        measure(call)
        for call in (
            lambda: tok.count(text, limit=BUDGET),
            lambda: tok.truncate(text, BUDGET),
            lambda: tok.truncate(text, BUDGET, side="left"),
            lambda: tok.encode(text, max_length=BUDGET),
            lambda: tok(text, truncation=True, max_length=BUDGET, return_offsets_mapping=True),
        )
    ]
    _, offsets_peak = measure(lambda: tok.encode_with_offsets(part))
    result_bytes = size_of_offsets(*tok.encode_with_offsets(part))

    def cold_seconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
        return min(measure(partial(call, opened(), part, *arguments, **options))[0] for _ in range(2))

    encode_seconds = cold_seconds(Tokenizer.encode)
    figures = {
        "budget_share": max(seconds for seconds, _ in budgets) / measure(lambda: tok.encode_to_numpy(text))[0],
        "budget_bytes": max(peak for _, peak in budgets),
        "offsets_times": (offsets_peak - result_bytes) / len(part.encode()),
        "chunks_speed": min(
            encode_seconds / cold_seconds(Tokenizer.chunks, size, overlap=overlap) for size, overlap in CHUNKINGS
        ),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
