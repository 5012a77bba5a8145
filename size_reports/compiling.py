"""A variant's binary: as it is shipped, or with the names of its functions."""

import tempfile
from pathlib import Path

from dottok.building import zig
from dottok.system.folders import cache_folder

from . import ROOT
from .variants import Variant


def compile_variant(variant: Variant) -> bytes:
    if variant.add_on:
        return _build(ROOT, variant, [f"{variant.add_on}-wasm"])
    return zig.compile_core(sorted(variant.features), variant.target)


def compile_with_names(project: Path, variant: Variant) -> bytes:
    """A native library is built for Linux on the same processor, so that one reader serves every platform."""
    step = [f"{variant.add_on}-wasm" if variant.add_on else "wasm"]
    if variant.target is not None:
        processor = zig.platforms()[variant.target].partition("-")[0]
        step = ["native", f"-Dtarget={processor}-linux", "-Dcpu=baseline"]
    return _build(project, variant, [*step, "-Dstrip=false"])


def _build(project: Path, variant: Variant, step: list[str]) -> bytes:
    with tempfile.TemporaryDirectory() as prefix:
        options = [f"-Dfeatures={','.join(sorted(variant.features))}", "--prefix", prefix]
        zig.run_zig(
            "build", *step, *options, "--cache-dir", cache_folder().resolve() / "zig", cwd=project, doing="build"
        )
        return next(path for path in Path(prefix).rglob("*") if path.suffix in (".wasm", ".so")).read_bytes()
