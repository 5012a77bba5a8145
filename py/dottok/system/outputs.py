"""What a command may replace: only what dottok wrote, and nobody has changed since."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dottok.errors import TokError
from dottok.system.atomic import FilePath

#: Lists each file that was written in a folder, after its digest.
RECORD = ".dottok-files"


def check_replaceable(path: FilePath, magic: bytes, *suffixes: str) -> None:
    """A file that is there must be empty, or of the kind that is written: by its first bytes, or by its name."""
    if os.path.isfile(path) and not os.fspath(path).lower().endswith(suffixes):
        with open(path, "rb") as file:
            if file.read(len(magic)) not in (b"", magic):
                raise not_ours(path)


def not_ours(path: FilePath) -> TokError:
    return TokError(
        f"{os.fspath(path)} would be overwritten, and is not as dottok wrote it: move it away, or write elsewhere"
    )


@contextmanager
def drafting_folder(output: Path) -> Iterator[Path]:
    """An empty folder, whose files all take the place of an earlier run's if the block ends well, or none of them."""
    if output.exists() and not output.is_dir():
        raise TokError(f"{output} is a file, not a folder: choose another name")
    place = output.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    # On the output's own file system, so that renaming is all that is left to do.
    with tempfile.TemporaryDirectory(prefix=".dottok-", dir=place if place.exists() else place.parent) as folder:
        draft, old = Path(folder, "draft"), Path(folder, "old")
        draft.mkdir()
        yield draft
        new = {name: _digest(draft / name) for name in _files_under(draft)}
        (draft / RECORD).write_bytes(b"".join(os.fsencode(f"{new[name]} {name}\n") for name in sorted(new)))
        if not place.exists():
            draft.rename(place)
            return
        present = set(_files_under(place)) - {RECORD}
        recorded = _recorded(place)
        ours = {
            name for name in present & {*recorded, *new} if _digest(place / name) in (recorded.get(name), new.get(name))
        }
        for name in new:
            above = (parent.as_posix() for parent in Path(name).parents)
            for taken in (present.intersection([name, *above]) - ours) or ({name} if _is_folder(place / name) else ()):
                raise not_ours(output / taken)
        leaving = [*ours, *[RECORD] * (place / RECORD).exists()]
        _move_all([*((place / n, old / n) for n in leaving), *((draft / n, place / n) for n in (*new, RECORD))])
        for name in ours:
            _remove_if_empty(place, name)


def _files_under(folder: Path, prefix: str = "") -> Iterator[str]:
    """A link counts as a file, so nothing is ever reached through one."""
    for path in folder.iterdir():
        if not _is_folder(path):
            yield prefix + path.name
        elif os.access(path, os.R_OK):
            yield from _files_under(path, f"{prefix}{path.name}/")


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _digest(path: Path) -> str:
    """Git may change line ends on the way to another machine, which is no edit."""
    content = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes() if path.is_file() else b""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _recorded(folder: Path) -> dict[str, str]:
    lines = (folder / RECORD).read_bytes().splitlines() if (folder / RECORD).is_file() else []
    return {name: digest for line in lines for digest, _, name in [os.fsdecode(line).partition(" ")]}


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of them, or none."""
    done = 0
    try:
        for done, (source, destination) in enumerate(moves):  # noqa: B007
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(moves[: done + 1]):
            if os.path.lexists(destination) and not os.path.lexists(source):
                destination.rename(source)
        raise


def _remove_if_empty(root: Path, name: str) -> None:
    """The folders that held the file."""
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (root / parent).rmdir()
