"""The text files in the folders that `count -f` names."""

from __future__ import annotations

import os
import warnings
from collections import deque
from collections.abc import Iterator, Sequence

from dottok.cli.byte_input import BrokenGzipError
from dottok.cli.text_input import TextReader
from dottok.errors import TokError

_NAMES_SHOWN = 3


def with_folders_listed(paths: Sequence[str], encoding: str | None) -> list[str]:
    return [file for path in paths for file in (_text_files(path, encoding) if os.path.isdir(path) else [path])]


def _text_files(folder: str, encoding: str | None) -> list[str]:
    reader = TextReader([], encoding)
    is_text = {path: _is_text(reader, path) for path in _files_under(folder)}
    if others := [path for path in is_text if not is_text[path]]:
        shown = ", ".join(others[:_NAMES_SHOWN])
        more = f" and {len(others) - _NAMES_SHOWN:,} more" if len(others) > _NAMES_SHOWN else ""
        warnings.warn(f"left out what is not {encoding or 'UTF-8'} text: {shown}{more}", stacklevel=1)
    if not any(is_text.values()):
        raise TokError(f"{folder} has no text files")
    return [path for path in is_text if is_text[path]]


def _files_under(folder: str) -> Iterator[str]:
    """Without hidden ones, such as all of .git, and without following a link to a folder, which could loop."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(entry.path)
        elif entry.is_file():
            yield entry.path


def _is_text(reader: TextReader, path: str) -> bool:
    try:
        with reader.open(path) as file:
            deque(reader.pieces(file, path), maxlen=0)
    except BrokenGzipError:
        raise
    except TokError:
        return False
    return True
