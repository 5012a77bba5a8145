"""Each `pip install` of a checkout runs Zig from a temporary folder of its own, and they all share one build cache."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import ziglang

from support.downloads import ROOT


@pytest.mark.exhaustive
def test_a_changed_checkout_builds_again_after_the_compiler_has_moved(tmp_path):
    checkout, installed = tmp_path / "checkout", Path(ziglang.__file__).parent
    shutil.copytree(ROOT / "zig", checkout / "zig")
    shutil.copy(ROOT / "build.zig", checkout)
    variables = os.environ | {"ZIG_DEBUG_CMD": "1", "ZIG_LIB_DIR": str(installed / "lib")}

    def build(place):
        compiler = Path(shutil.copy(installed / "zig", tmp_path / place))
        subprocess.run([compiler, "build", "wasm", "-Dfeatures=bpe"], cwd=checkout, env=variables, check=True)
        compiler.unlink()
        return (checkout / "zig-out/bin/dottok.wasm").read_bytes()

    assert b"the answer" not in build("first")
    with open(checkout / "zig/root.zig", "a") as root:
        root.write('export fn @"the answer"() u32 { return 42; }\n')
    assert b"the answer" in build("second")
