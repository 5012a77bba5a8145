"""From a `String` to an `int[]`, in a fresh project on the `.jar`."""

from pathlib import Path

from support import jvm_projects, packages

from . import FOLDER, MODEL


def prepare(folder: Path) -> list[str | Path]:
    jar = packages.package("jvm", platforms=[packages.HOST], models=[MODEL])
    sources = {"Worker.java": (FOLDER / "Worker.java").read_text(encoding="utf-8")}
    return [*jvm_projects.java([jar, jvm_projects.build_java(folder, [jar], sources)]), "Worker"]
