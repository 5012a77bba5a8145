"""Opens the command line's input files and standard input, gzipped or not, and reports how much has been read."""

from __future__ import annotations

import io
import os
import select
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, BinaryIO

from dottok.errors import TokError

STDIN = "-"
NPY_MAGIC = b"\x93NUMPY"
_TURN_SECONDS = 0.1
_GZIP_MAGIC = b"\x1f\x8b"


class BrokenGzipError(TokError):
    """Unlike a file of another kind, such a file has lost text that the user means to be read."""


class ByteReader:
    def __init__(self, paths: Sequence[str]) -> None:
        #: Of the files as they are stored; a pipe counts as 0. This also finds a missing file before any work is done.
        self.total_bytes = sum(map(_size_of, paths))
        #: Is told the share of `total_bytes` that has been read.
        self.on_progress: Callable[[float], None] = lambda share: None
        self._read_bytes = 0

    @contextmanager
    def open(self, path: str) -> Iterator[io.BufferedReader]:
        with _open(path) as source:
            file: io.BufferedReader = io.BufferedReader(_Metered(source, self._count))
            yield io.BufferedReader(_Gunzipped(file, label_of(path))) if starts_with(file, _GZIP_MAGIC) else file

    def _count(self, size: int) -> None:
        self._read_bytes += size
        self.on_progress(self._read_bytes / max(self.total_bytes, 1))


def starts_with(file: io.BufferedReader, magic: bytes) -> bool:
    return file.peek(len(magic)).startswith(magic)


def label_of(path: str) -> str:
    return "standard input" if path == STDIN else path


class _Metered(io.RawIOBase):
    """Counts what is read. Its end is final, so that one Ctrl-D is enough on a terminal."""

    def __init__(self, source: BinaryIO, count: Callable[[int], None]) -> None:
        self._source, self._count = source, count
        self._has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        size = 0
        while size < len(buffer) and not self._has_ended:
            data = self._read_some(len(buffer) - size)
            buffer[size : size + len(data)] = data
            size += len(data)
            self._has_ended = not data
        self._count(size)
        return size

    def _read_some(self, size: int) -> bytes:
        """A Ctrl-C that comes just before a read would wait for that to return, so the waiting is done in turns."""
        if self._source.seekable() or os.name != "posix":
            return self._source.read(size)
        while not select.select([self._source], [], [], _TURN_SECONDS)[0]:
            pass
        return os.read(self._source.fileno(), size)


class _Gunzipped(io.RawIOBase):
    def __init__(self, packed: BinaryIO, label: str) -> None:
        import gzip

        self._file, self._label = gzip.GzipFile(fileobj=packed), label

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        import gzip
        import zlib

        try:
            return self._file.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            fault = "is cut short" if isinstance(error, EOFError) else "is damaged"
            raise BrokenGzipError(f"the gzip data of {self._label} {fault}; fetch or pack it again") from None


def _size_of(path: str) -> int:
    if path != STDIN:
        return os.path.getsize(path)
    with suppress(OSError):
        return 0 if sys.stdin is None else os.fstat(sys.stdin.fileno()).st_size * sys.stdin.seekable()
    return 0


def _open(path: str) -> AbstractContextManager[BinaryIO]:
    if path != STDIN:
        return open(path, "rb")
    if sys.stdin is None:
        raise TokError("standard input is closed; give an argument, or -f FILE")
    if sys.stdin.isatty():
        print("Reading from the terminal; end with Ctrl-D.", file=sys.stderr)
        # A buffered read would swallow the first Ctrl-D.
        return open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
    return nullcontext(sys.stdin.buffer)
