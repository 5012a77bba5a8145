"""The code behind size_report.py, and the report that it last accepted."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

sys.path += [str(ROOT / "py"), str(ROOT / "tests")]  # For the benchmark's pages, and the tests' tokenizers.
