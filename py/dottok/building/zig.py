"""Runs Zig on the sources in the installed package or in a checkout, and keeps what it makes."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from dottok.errors import TokError
from dottok.format.core_lists import FEATURE_NEEDS
from dottok.system.atomic import write_atomically
from dottok.system.bundled import ZIG_PROJECT
from dottok.system.folders import cache_folder

HEADER = Path(ZIG_PROJECT, "zig", "include", "dottok.h")

_OUTPUTS = ("*.wasm", "*.so", "*.dylib", "*.dll", "*.a", "*.lib")


def all_features() -> list[str]:
    """The flags of build.zig, in the order of their bits."""
    return list(FEATURE_NEEDS)


def with_needs(feature: str) -> set[str]:
    """The feature, and those that build.zig switches on with it."""
    return {feature, *FEATURE_NEEDS[feature]}


def platforms() -> dict[str, str]:
    """Each named platform's Zig target."""
    lines = Path(ZIG_PROJECT, "zig", "platforms.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


def target_of(platform: str) -> str:
    return platforms().get(platform, platform)


def compile_core(
    features: Iterable[str], target: str | None = None, *, static: bool = False, strip: bool = True
) -> bytes:
    """The WASM module, or the native library for a platform's name or a Zig target."""
    step = ["wasm"] if target is None else ["native", f"-Dtarget={target_of(target)}", "-Dcpu=baseline"]
    step += [features_option(features), *(["-Dlinkage=static"] if static else [])]
    step += [] if strip else ["-Dstrip=false"]
    return build(*step, doing=f"build for {target or 'WASM'}")


def features_option(features: Iterable[str]) -> str:
    return f"-Dfeatures={','.join(sorted(features))}"


def build(*step: str, doing: str) -> bytes:
    """The binary that a step of build.zig makes with these options."""

    def make(folder: Path) -> bytes:
        places: list[str | Path] = ["--prefix", folder, "--cache-dir", cache_folder().resolve() / "zig"]
        run_zig("build", *step, *places, cwd=ZIG_PROJECT, doing=doing)
        return next(path for pattern in _OUTPUTS for path in folder.rglob(pattern)).read_bytes()

    return made_once([*step, Path(ZIG_PROJECT, "build.zig"), Path(ZIG_PROJECT, "zig")], make)


def require_zig() -> None:
    if find_spec("ziglang") is None:
        raise TokError(
            "building needs the Zig compiler: install dottok with its `build` extra, or `pip install ziglang==0.17.1`"
        )


def run_zig(*arguments: str | Path, doing: str, cwd: str | Path | None = None) -> None:
    """`doing` ends the sentence "Zig could not ..."."""
    require_zig()
    done = subprocess.run(
        [sys.executable, "-m", "ziglang", *arguments],
        cwd=cwd,
        # ZIG_DEBUG_CMD saves minutes on Zig's own build runner; the output is the same.
        env={"ZIG_DEBUG_CMD": "1", **os.environ},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
        cause = next((line for line in lines if "error: " in line), lines[0]).strip()
        raise TokError(f"Zig could not {doing}: {cause}")


def made_once(inputs: Iterable[str | bytes | Path], make: Callable[[Path], bytes]) -> bytes:
    """What `make` gives in an empty folder, or gave before for the same inputs. A path stands for its content."""
    require_zig()
    entry = cache_folder() / "built" / digest([metadata.version("ziglang"), *inputs])
    with suppress(OSError):
        stored = entry.read_bytes()
        if stored[:32] == hashlib.sha256(stored[32:]).digest():
            return stored[32:]
    with tempfile.TemporaryDirectory() as folder:
        made = make(Path(folder))
    # A cache that can't be written costs only time.
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(entry, hashlib.sha256(made).digest() + made)
    return made


def digest(inputs: Iterable[str | bytes | Path]) -> str:
    """A path stands for the names and contents of the files at or under it, hidden ones aside."""
    total = hashlib.sha256()
    for item in inputs:
        if isinstance(item, Path) and item.is_dir():
            children = sorted(path for path in item.iterdir() if not path.name.startswith((".", "__pycache__")))
            item = digest(part for path in children for part in (path.name, path))
        elif isinstance(item, Path):
            item = item.read_bytes()
        total.update(hashlib.sha256(os.fsencode(item)).digest())
    return total.hexdigest()
