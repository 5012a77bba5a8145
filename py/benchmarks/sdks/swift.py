"""From a `String` to an `[Int]`, in a release build of a fresh project."""

from pathlib import Path

from support import packages, swift_projects

from . import FOLDER, MODEL


def prepare(folder: Path) -> list[str | Path]:
    package = packages.package("swift", platforms=[packages.HOST], models=[MODEL])
    sources = {"main.swift": (FOLDER / "worker.swift").read_text(encoding="utf-8")}
    command: list[str | Path] = swift_projects.build(folder, package, sources, configuration="release")
    return command
