"""The code behind size_report.py, and the report that it last accepted."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# First, so that what is measured is this checkout, whichever dottok is installed.
sys.path.insert(0, str(ROOT / "py"))
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests")]  # For the library's build, and the zoo of real tokenizers.
