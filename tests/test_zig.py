import graphlib
import os
import re
import shutil
import subprocess
import sys

import pytest

from scripts import generate_abi
from support.downloads import ROOT


def zig_test(folder, *options):
    command = [sys.executable, "-m", "ziglang", "build", "test", "--summary", "all", *options]
    return subprocess.run(command, cwd=folder, env={"ZIG_DEBUG_CMD": "1", **os.environ}, capture_output=True, text=True)


def test_the_cores_own_tests_pass():
    done = zig_test(ROOT)
    assert done.returncode == 0, done.stderr
    assert "tests passed" in done.stderr


#: A folder imports only from itself and from those before it.
FOLDERS = [
    "base",
    "format",
    "tables",
    "steps",
    "cache",
    "models",
    "tokenizer",
    "decode",
    "prompt",
    "values",
    "chat",
    "reply",
    "constraints",
    "abi",
    "managed",
]
BUILD_TOOLS = "packing"
#: Of those, some keep out of each other's way.
TOKENIZER = {"tables", "steps", "cache", "models", "tokenizer", "decode", "prompt"}
UNSEEN = {"cache": {"steps"}, "models": {"steps"}} | dict.fromkeys(
    ["values", "chat", "reply", "constraints"], TOKENIZER
)


def imports():
    core = ROOT / "zig"
    return {
        path.relative_to(core): {
            (path.parent / name).resolve().relative_to(core)
            for name in re.findall(r'@import\("([^"]+\.zig)"\)', path.read_text(encoding="utf-8"))
        }
        for path in core.rglob("*.zig")
    }


def test_imports_point_one_way():
    for path, imported in imports().items():
        if (folder := path.parts[0]).endswith(".zig"):
            continue
        before = [] if folder == BUILD_TOOLS else ["features.zig", *FOLDERS[: FOLDERS.index(folder)]]
        allowed = {folder, *before} - UNSEEN.get(folder, set())
        assert [other for other in imported if other.parts[0] not in allowed] == [], path


def test_no_imports_form_a_cycle():
    graphlib.TopologicalSorter(imports()).prepare()


@pytest.mark.exhaustive
def test_a_test_in_a_new_file_runs(tmp_path):
    shutil.copy(ROOT / "build.zig", tmp_path)
    (tmp_path / "zig/new/deep").mkdir(parents=True)
    for name in ("features.zig", "platforms.txt"):
        shutil.copy(ROOT / "zig" / name, tmp_path / "zig")
    (tmp_path / "zig/new/deep/file.zig").write_text('test "forgotten" {\n    return error.Ran;\n}\n')
    # A shared cache would have the checkout's list of files.
    done = zig_test(tmp_path, "--cache-dir", str(tmp_path / "cache"))
    assert done.returncode != 0 and "forgotten" in done.stderr


@pytest.fixture(scope="module")
def manifest():
    return generate_abi.read_manifest()


def test_the_generated_files_are_current(manifest):
    for path, text in generate_abi.generated_files(manifest).items():
        assert path.read_text(encoding="utf-8") == text, "run `python scripts/generate_abi.py`"
