import os
import subprocess
import sys

from support.downloads import ROOT


def test_the_cores_own_tests_pass():
    command = [sys.executable, "-m", "ziglang", "build", "test", "-Dfeatures=all", "--summary", "all"]
    done = subprocess.run(command, cwd=ROOT, env={"ZIG_DEBUG_CMD": "1", **os.environ}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "tests passed" in done.stderr
