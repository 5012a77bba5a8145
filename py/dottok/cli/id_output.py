"""The formats in which `dottok encode` writes ids. Each goes batch by batch, so a data set need not fit memory."""

from __future__ import annotations

import os
from array import array
from typing import Any, BinaryIO, NamedTuple, Protocol

from dottok import Tokenizer
from dottok.cli.terminal import escaped
from dottok.system.atomic import replacing


class Text(NamedTuple):
    content: str
    path: str | None
    line: int | None


class IdWriter(Protocol):
    def write(self, batch: list[Text]) -> None: ...

    def finish(self) -> None: ...


class TextWriter:
    """`ids` and `jsonl` have a line for each text. `tokens` has one for each token, and an empty one between texts."""

    def __init__(self, tokenizer: Tokenizer, options: dict[str, Any], file: BinaryIO, layout: str) -> None:
        self._tokenizer, self._options, self._file = tokenizer, options, file
        self._render = {"ids": self._ids, "jsonl": self._jsonl, "tokens": self._tokens}[layout]
        self._separator = ""

    def write(self, batch: list[Text]) -> None:
        rows = self._tokenizer.encode_batch([text.content for text in batch], **self._options)
        for text, ids in zip(batch, rows, strict=True):
            write_fully(self._file, self._render(text, ids).encode())

    def finish(self) -> None:
        self._file.flush()

    def _ids(self, text: Text, ids: list[int]) -> str:
        # A list's own text is made several times faster than a join.
        return str(ids)[1:-1].replace(",", "") + "\n"

    def _jsonl(self, text: Text, ids: list[int]) -> str:
        import json

        record = {"file": text.path, "line": text.line, "ids": ids}
        return (
            json.dumps({key: value for key, value in record.items() if value is not None}, separators=(",", ":")) + "\n"
        )

    def _tokens(self, text: Text, ids: list[int]) -> str:
        separator, self._separator = self._separator, "\n"
        return separator + "".join(f"{id}\t{escaped(self._tokenizer.id_to_token(id) or '')}\n" for id in ids)


class NpyWriter:
    """All ids as one flat uint32 array. With several texts, a second file says where each starts."""

    def __init__(self, tokenizer: Tokenizer, options: dict[str, Any], file: BinaryIO, starts_path: str) -> None:
        self._tokenizer, self._options, self._file, self._starts_path = tokenizer, options, file, starts_path
        self._starts = array("q", [0])
        self._write_header()

    def write(self, batch: list[Text]) -> None:
        ids, starts = self._tokenizer.encode_batch_to_numpy([text.content for text in batch], **self._options)
        self._file.write(ids.astype("<u4", copy=False).data)
        written = self._starts[-1]
        self._starts.extend(written + start for start in [*starts[1 : len(batch)].tolist(), len(ids)])

    def finish(self) -> None:
        import numpy

        self._file.seek(0)
        self._write_header()
        # One that an earlier run has left must not go stale.
        if len(self._starts) > 2 or os.path.exists(self._starts_path):
            with replacing(self._starts_path) as file:
                numpy.save(file, numpy.asarray(self._starts))

    def _write_header(self) -> None:
        """numpy pads the header so that the length can grow in place."""
        from numpy.lib.format import write_array_header_1_0

        header = {"descr": "<u4", "fortran_order": False, "shape": (self._starts[-1],)}
        write_array_header_1_0(self._file, header)  # type: ignore[no-untyped-call]


def write_fully(file: BinaryIO, data: bytes) -> None:
    """Standard output is unbuffered under `python -u`, and may then take only part of the data."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) or 0 :]
