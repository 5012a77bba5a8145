"""Puts a finished package in its place. A failure, or a slip of the hand, loses nothing."""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from dottok.errors import TokError
from dottok.system import outputs
from dottok.system.atomic import FilePath, names_folder, replacing


@contextmanager
def drafting_file(output: FilePath) -> Iterator[Path]:
    """The package is a zip. Its comment tells it from any other, such as an app that has taken its files in."""
    path = Path(output)
    if path.is_dir() or names_folder(output):
        raise TokError(f"{os.fspath(output)} is a folder, and this package is one file: give the file's name")
    if path.is_file() and path.stat().st_size and not _is_earlier_package(path):
        raise outputs.not_ours(output)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as file, tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, path.name)
        yield draft
        with zipfile.ZipFile(draft, "a") as archive:
            archive.comment = _comment(archive)
        file.write(draft.read_bytes())


def drafting_folder(output: FilePath) -> AbstractContextManager[Path]:
    path = Path(output)
    is_foreign = path.is_dir() and not (path / outputs.RECORD).exists()
    if is_foreign and any(not name.startswith(".") for name in os.listdir(path)):
        raise TokError(f"{path} has other files: give a new folder for the package, such as {path / 'dottok'}")
    return outputs.drafting_folder(path)


def _comment(archive: zipfile.ZipFile) -> bytes:
    listing = "".join(f"{entry.CRC} {entry.filename}\n" for entry in archive.infolist())
    return b"dottok package " + hashlib.sha256(listing.encode()).hexdigest().encode()


def _is_earlier_package(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _comment(archive)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False
