"""Fuzzes the core (files), its chat engine (chat), the converter's readers (sources) or its regex compiler (regexes).

files    A small .tok is changed in up to four places, and its checksum repaired. If it opens, every function of
         dottok.h is called, natively and as WASM, with Zig's checks on. Buffers are only just large enough, and
         natively end at a guard page. A crash, a hang, an id out of range, invalid UTF-8 or a difference between the
         two binaries is a fault.
chat     A template's program, its tables, its file or the request is damaged, or a program is made of random
         instructions. It runs in the same two binaries, and a refusal must have a message.
schemas  A damaged JSON Schema or pattern is refused, or else a walk under its masks ends well, with Zig's checks on.
sources  A source of any kind, or a settings file beside it, is damaged. It gives a one-line TokError or a sound file.
regexes  A damaged pattern, in either dialect, gives a one-line TokError or the engine's own matches.

A case depends only on its number, so `--first N --count 1` repeats it. The fuzzers need POSIX.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from fuzzing.runner import TARGETS, build_safe_core, run


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--count", type=int, help="run this many cases")
    length.add_argument("--minutes", type=float, help="run for this long")
    parser.add_argument("--first", type=int, default=0, help="the first case's number")
    parser.add_argument("--build", type=Path, help="the --prefix of a `zig build`, in place of a new safe one")
    options = parser.parse_args()
    numbers = range(options.first, options.first + (options.count or 10**9))
    with tempfile.TemporaryDirectory() as folder:
        build = options.build or (build_safe_core(folder) if options.target in ("files", "chat", "schemas") else None)
        counts = run(options.target, numbers, build, options.minutes, partial(print, flush=True))
    print(f"{counts.total():,} cases:", ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common()))
    return 1 if counts["fault"] else 0


if __name__ == "__main__":
    sys.exit(main())
