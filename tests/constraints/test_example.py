"""examples/extract.py, on the model's real weights."""

import json
import subprocess
import sys

import pytest

from support.downloads import ROOT
from support.sweeps import sampled


@pytest.mark.slow
@pytest.mark.parametrize("count", sampled([2, 20], 2))
def test_every_text_gives_valid_json(count):
    lines = subprocess.check_output([sys.executable, ROOT / "examples/extract.py", str(count)], text=True).splitlines()
    assert [[*json.loads(line)] for line in lines] == [["name", "age", "city"]] * count
