"""Reads ids from a .npy a run at a time. `numpy.load` would hold, or map, all of them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain, pairwise, repeat
from math import prod
from typing import Any, BinaryIO

import numpy
from numpy.lib import format as npy

from dottok.cli.byte_input import STDIN, label_of
from dottok.cli.id_output import starts_path
from dottok.errors import TokError

_RUN_LENGTH = 1 << 17


def npy_texts(file: BinaryIO, path: str, *, per_line: bool) -> Iterator[Iterator[Any]]:
    """The runs of each text: a row of a matrix, a stretch that X.starts.npy marks, or else the whole array."""
    ids = _Array(file, label_of(path))
    if per_line and len(ids.shape) == 2:
        yield from map(ids.runs, repeat(ids.shape[1], ids.shape[0]))
    elif per_line and path != STDIN and os.path.exists(starts_path(path)):
        with open(starts_path(path), "rb") as starts:
            yield from map(ids.runs, _lengths(_Array(starts, starts_path(path)), ids))
    elif per_line and path == STDIN:
        raise TokError("a pipe doesn't say where a .npy's texts start; give the file with -f, or leave out --lines")
    else:
        yield ids.runs(ids.size)


class _Array:
    def __init__(self, file: BinaryIO, label: str) -> None:
        self._file, self.label = file, label
        self.shape, by_columns, self._dtype = _read_header(file, label)
        self.size = prod(self.shape)
        if self._dtype.kind not in "iu":
            raise TokError(f"{label} is a NumPy array of {self._dtype.name}, where ids are integers")
        if len(self.shape) > 2 or min(self.shape, default=0) < 0:
            raise TokError(f"{label} is a NumPy array of shape {self.shape}; give one of one or two dimensions")
        if by_columns and len(self.shape) == 2:
            raise TokError(f"{label} is stored column by column; save numpy.ascontiguousarray of it")

    def runs(self, count: int) -> Iterator[Any]:
        """The next `count` numbers."""
        for start in range(0, count, _RUN_LENGTH):
            size = min(_RUN_LENGTH, count - start) * self._dtype.itemsize
            data = self._file.read(size)
            if len(data) < size:
                raise TokError(f"{self.label} is a NumPy array that is cut short; copy or write it again")
            yield numpy.frombuffer(data, self._dtype)


def _read_header(file: BinaryIO, label: str) -> tuple[tuple[int, ...], bool, Any]:
    reader: Any = npy
    try:
        is_first_version = reader.read_magic(file) == (1, 0)
        shape, by_columns, dtype = (reader.read_array_header_1_0 if is_first_version else reader.read_array_header_2_0)(
            file
        )
    except (OSError, TokError):
        raise
    except Exception:  # The header is Python source, and numpy lets its parser's errors through.
        raise TokError(f"{label} is a NumPy array with a damaged header; copy or write it again") from None
    return shape, by_columns, dtype


def _lengths(starts: _Array, ids: _Array) -> Iterator[int]:
    mismatch = TokError(f"{starts.label} does not belong to {ids.label}; write both again, or remove it")
    position = 0
    for start, end in pairwise(chain.from_iterable(run.tolist() for run in starts.runs(starts.size))):
        if not position == start <= end <= ids.size:
            raise mismatch
        position = end
        yield end - start
    if position != ids.size:
        raise mismatch
