import os
import subprocess
import sys

import pytest

from dottok.building import zig
from dottok.format import FEATURES
from scripts import generate_abi
from support.downloads import ROOT


def test_the_cores_own_tests_pass():
    command = [sys.executable, "-m", "ziglang", "build", "test", "--summary", "all"]
    done = subprocess.run(command, cwd=ROOT, env={"ZIG_DEBUG_CMD": "1", **os.environ}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "tests passed" in done.stderr


@pytest.fixture(scope="module")
def manifest():
    return generate_abi.read_manifest()


def test_the_generated_files_are_current(manifest):
    for path, text in generate_abi.generated_files(manifest).items():
        assert path.read_text(encoding="utf-8") == text, "run `python scripts/generate_abi.py`"


def test_python_knows_the_same_features(manifest):
    assert zig.all_features() == manifest["features"]
    assert list(FEATURES) == manifest["features"][: manifest["file_feature_count"]]
