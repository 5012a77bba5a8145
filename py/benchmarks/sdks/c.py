"""The core's own calls, from UTF-8 into a buffer that is ready: what an SDK can at best come close to."""

from pathlib import Path

from dottok.building import zig
from support import packages

from . import FOLDER, MODEL


def prepare(folder: Path) -> list[str | Path]:
    package = packages.package("c", platforms=[packages.HOST], models=[MODEL])
    [library] = package.glob("lib/*/libdottok.a")
    arguments = ("-O2", f"-I{package / 'include'}", FOLDER / "worker.c", library, "-o", folder / "worker")
    zig.run_zig("cc", *arguments, doing="build the benchmark")
    return [folder / "worker"]
