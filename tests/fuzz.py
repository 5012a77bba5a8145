"""Fuzzes the core (files), its chat engine (chat), the converter's readers (sources) or its regex compiler (regexes).

See docs/safety.md. A case depends only on its number, so `--first N --count 1` repeats it.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from fuzzing.runner import TARGETS, build_safe_core, run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--count", type=int, help="run this many cases")
    length.add_argument("--minutes", type=float, help="run for this long")
    parser.add_argument("--first", type=int, default=0, help="the first case's number")
    parser.add_argument("--build", type=Path, help="the --prefix of a `zig build`, in place of a new safe one")
    options = parser.parse_args()
    numbers = range(options.first, options.first + (options.count or 10**9))
    with tempfile.TemporaryDirectory() as folder:
        build = options.build or (build_safe_core(folder) if options.target in ("files", "chat") else None)
        counts = run(options.target, numbers, build, options.minutes, partial(print, flush=True))
    print(f"{counts.total():,} cases:", ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common()))
    return 1 if counts["fault"] else 0


if __name__ == "__main__":
    sys.exit(main())
