"""Runs build.zig, from the installed package or from a checkout."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from dottok.errors import TokError
from dottok.system.bundled import ZIG_PROJECT
from dottok.system.folders import cache_folder

_OUTPUTS = ("*.wasm", "*.so", "*.dylib", "*.dll", "*.a")


def all_features() -> list[str]:
    """The flags of build.zig, in the order of their bits."""
    source = Path(ZIG_PROJECT, "zig", "features.zig").read_text(encoding="utf-8")
    return re.findall(r"^    (\w+),$", source, re.MULTILINE)


def platforms() -> dict[str, str]:
    """Each named platform's Zig target."""
    lines = Path(ZIG_PROJECT, "zig", "platforms.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


def compile_core(features: Iterable[str], target: str | None = None) -> bytes:
    """The WASM module, or the native library for a platform's name or a Zig target."""
    if find_spec("ziglang") is None:
        raise TokError(
            "building needs the Zig compiler: install dottok with its `build` extra, or `pip install ziglang==0.17.1`"
        )
    step = ["wasm"] if target is None else ["native", f"-Dtarget={platforms().get(target, target)}", "-Dcpu=baseline"]
    with tempfile.TemporaryDirectory() as prefix:
        command = [sys.executable, "-m", "ziglang", "build", *step, f"-Dfeatures={','.join(features)}"]
        done = subprocess.run(
            [*command, "--prefix", prefix, "--cache-dir", str(cache_folder().resolve() / "zig")],
            cwd=ZIG_PROJECT,
            env={
                "ZIG_DEBUG_CMD": "1",
                **os.environ,
            },  # Saves minutes on Zig's own build runner; the output is the same.
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        outputs = [path for pattern in _OUTPUTS for path in Path(prefix).rglob(pattern)]
        if done.returncode or not outputs:
            lines = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
            cause = next((line for line in lines if "error: " in line), lines[0]).strip()
            raise TokError(f"Zig could not build for {target or 'WASM'}: {cause}")
        return outputs[0].read_bytes()
