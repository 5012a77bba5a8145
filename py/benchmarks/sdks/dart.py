"""From a `String` to a `Uint32List`, in a fresh project that is compiled ahead of time, as an app is."""

from pathlib import Path

from support import dart_projects, packages

from . import FOLDER, MODEL


def prepare(folder: Path) -> list[str | Path]:
    package = packages.package("dart", platforms=[packages.HOST], models=[MODEL])
    dart_projects.create(folder, package, {"worker.dart": (FOLDER / "worker.dart").read_text(encoding="utf-8")})
    return [dart_projects.compiled(folder, package, "worker", folder)]
