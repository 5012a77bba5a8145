"""Prints the CPU seconds and the resident bytes that it takes to get a tokenizer ready for masks.

masks_worker.py MODEL.tok, or for llguidance masks_worker.py tokenizer.json STOP_ID SITE_PACKAGES
"""

import mmap
import site
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path

from dottok import Tokenizer


def resident_bytes() -> int:
    """Without the pages of files, which the system shares and can drop."""
    _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_text().split())
    return (resident - shared) * mmap.PAGESIZE


def main() -> None:
    path, *peer = sys.argv[1:]
    if peer:
        site.addsitedir(peer[1])
        set_up = partial(import_module("llguidance").LLTokenizer, Path(path).read_text("utf-8"), eos_token=int(peer[0]))
    else:
        set_up = partial(Tokenizer.from_file(path).matcher, choices=["a"])
    size, start = resident_bytes(), time.process_time()
    kept = [set_up()]
    seconds, cold_size = time.process_time() - start, resident_bytes() - size
    if not peer:
        # Reading every token makes a fresh tokenizer complete its own tables, as a long text would.
        tok = Tokenizer.from_file(path)
        tok.encode("a " * 20_000)
        size = resident_bytes()
        kept.append(tok.matcher(choices=["a"]))
    print(seconds, resident_bytes() - size, cold_size)


if __name__ == "__main__":
    main()
