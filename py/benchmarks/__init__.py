"""Side-by-side measurements of dottok and its peers. Run `python py/benchmarks --help`."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache" / "benchmarks"
WORKERS = Path(__file__).resolve().parent / "workers"

sys.path.append(str(ROOT / "tests"))  # The tests' zoo of real tokenizers serves here too.
