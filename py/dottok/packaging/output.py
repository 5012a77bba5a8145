"""Puts a finished package in its place. A failure, or a slip of the hand, loses nothing."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dottok.errors import TokError
from dottok.system.atomic import replacing

#: Lists what was written in a folder, so that a later run replaces that and leaves the rest, such as `.git`.
RECORD = ".dottok-package"


@contextmanager
def drafting_file(output: Path) -> Iterator[Path]:
    if output.is_dir():
        raise TokError(f"{output} is a folder, and this package is one file: give the file's name")
    if output.is_file() and output.stat().st_size and not zipfile.is_zipfile(output):
        raise TokError(f"{output} is not an earlier package: choose another name")
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as file, tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, output.name)
        yield draft
        file.write(draft.read_bytes())


@contextmanager
def drafting_folder(output: Path) -> Iterator[Path]:
    written_before = _written_before(output)
    place = output.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    # On the output's own file system, so that renaming is all that is left to do.
    with tempfile.TemporaryDirectory(prefix=".dottok-", dir=place if place.exists() else place.parent) as folder:
        draft, old = Path(folder, "draft"), Path(folder, "old")
        draft.mkdir()
        yield draft
        names = sorted(os.listdir(draft))
        (draft / RECORD).write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
        if not place.exists():
            draft.rename(place)
            return
        present = set(os.listdir(place))
        if foreign := sorted(present.intersection(names) - written_before):
            raise TokError(f"{output / foreign[0]} was not written by dottok: move it away, or choose another folder")
        old.mkdir()
        moves = [(place / name, old / name) for name in present & written_before]
        _move_all([*moves, *((draft / name, place / name) for name in (RECORD, *names))])


def _written_before(output: Path) -> set[str]:
    if not output.exists():
        return set()
    if not output.is_dir():
        raise TokError(f"{output} is a file, and this package is a folder: choose another name")
    if (output / RECORD).is_file():
        return {RECORD, *(output / RECORD).read_text(encoding="utf-8", errors="replace").splitlines()}
    if any(not name.startswith(".") for name in os.listdir(output)):
        raise TokError(f"{output} has other files: give a new folder for the package, such as {output / 'dottok'}")
    return set()


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of them, or none."""
    try:
        for source, destination in moves:
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if os.path.lexists(destination) and not os.path.lexists(source):
                destination.rename(source)
        raise
