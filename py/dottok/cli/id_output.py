"""The formats in which `dottok encode` writes ids. None holds more than a batch, so input may be of any size."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO, Protocol

from dottok import Tokenizer
from dottok.cli.output import Output, json_start
from dottok.cli.terminal import escaped
from dottok.cli.texts import Text


class IdWriter(Protocol):
    #: The most characters in a batch: enough to keep the cores busy, and few enough to hold with their ids.
    batch_chars: int

    def write_batch(self, batch: list[Text], contents: list[str]) -> None: ...

    def write_long(self, text: Text, runs: Iterable[Any]) -> None:
        """`runs` are arrays of uint32."""

    def finish(self) -> None: ...


class TextWriter:
    """`ids` and `jsonl` have a line for each text; the others one for each token, and an empty one between texts."""

    batch_chars = 1 << 19

    def __init__(self, tokenizer: Tokenizer, options: dict[str, Any], output: Output, layout: str) -> None:
        self._tokenizer, self._options, self._output, self._layout = tokenizer, options, output, layout
        self._separator, self._end = {"ids": (" ", "\n"), "jsonl": (",", "]}\n")}.get(layout, ("", ""))
        self._spellings = _Spellings(str if self._end else self._token_line)
        self._is_first = True

    def write_batch(self, batch: list[Text], contents: list[str]) -> None:
        rows = zip(batch, self._tokenizer.encode_batch(contents, **self._options), strict=True)
        self._output.write("".join([self._start(text) + self._spell(ids) + self._end for text, ids in rows]))

    def write_long(self, text: Text, runs: Iterable[Any]) -> None:
        self._output.write(self._start(text))
        for index, ids in enumerate(filter(len, runs)):
            self._output.write((self._separator if index else "") + self._spell(memoryview(ids)))
        self._output.write(self._end)

    def finish(self) -> None:
        self._output.file.flush()

    def _start(self, text: Text) -> str:
        if self._layout == "jsonl":
            return json_start(text.path, text.line) + '"ids":['
        was_first, self._is_first = self._is_first, False
        return "" if was_first or self._end else "\n"

    def _spell(self, ids: Sequence[int]) -> str:
        return self._separator.join(map(self._spellings.__getitem__, ids))

    def _token_line(self, id: int) -> str:
        # A token may hold only some bytes of a character. One that adds no text, as a blank may, goes by its name.
        text = "" if self._layout == "names" else self._tokenizer.token_bytes(id).decode(errors="backslashreplace")
        return f"{id}\t{escaped(text or self._tokenizer.id_to_token(id) or '')}\n"


class _Spellings(dict[int, str]):
    """Looking an id's text up is several times faster than making it again."""

    def __init__(self, spell: Callable[[int], str]) -> None:
        self._spell = spell

    def __missing__(self, id: int) -> str:
        self[id] = self._spell(id)
        return self[id]


class NpyWriter:
    """All ids as one flat uint32 array. With several texts, a second file says where each starts."""

    batch_chars = 1 << 21

    def __init__(self, tokenizer: Tokenizer, options: dict[str, Any], output: Output, path: str) -> None:
        self._tokenizer, self._options, self._output = tokenizer, options, output
        self._ids = _GrowingArray(output.file, "<u4")
        self._starts_path = starts_path(path)
        self._starts: _GrowingArray | None = None
        self._first_starts = [0]
        # One that an earlier run has left must not go stale.
        if os.path.exists(self._starts_path):
            self._open_starts()

    def write_batch(self, batch: list[Text], contents: list[str]) -> None:
        ids, starts = self._tokenizer.encode_batch_to_numpy(contents, **self._options)
        self._add_starts(starts[1:] + self._ids.length)
        self._ids.extend(ids)

    def write_long(self, text: Text, runs: Iterable[Any]) -> None:
        for ids in runs:
            self._ids.extend(ids)
        self._add_starts([self._ids.length])

    def finish(self) -> None:
        for array in filter(None, (self._ids, self._starts)):
            array.write_header()

    def _add_starts(self, starts: Any) -> None:
        if self._starts is not None:
            self._starts.extend(starts)
            return
        self._first_starts.extend(starts)
        if len(self._first_starts) > 2:
            self._open_starts()

    def _open_starts(self) -> None:
        self._starts = _GrowingArray(self._output.open_beside(self._starts_path), "<i8")
        self._starts.extend(self._first_starts)


def starts_path(npy_path: str) -> str:
    return npy_path.removesuffix(".npy") + ".starts.npy"


class _GrowingArray:
    """A .npy of one dimension. It is not left to `numpy.save`, which can miss that the disk is full."""

    def __init__(self, file: BinaryIO, dtype: str) -> None:
        self._file, self._dtype = file, dtype
        self.length = 0
        self.write_header()

    def extend(self, numbers: Any) -> None:
        import numpy

        self._file.write(numpy.ascontiguousarray(numbers, self._dtype).data)
        self.length += len(numbers)

    def write_header(self) -> None:
        """numpy pads the header so that the length can grow in place."""
        from numpy.lib.format import write_array_header_1_0

        self._file.seek(0)
        header = {"descr": self._dtype, "fortran_order": False, "shape": (self.length,)}
        write_array_header_1_0(self._file, header)  # type: ignore[no-untyped-call]
