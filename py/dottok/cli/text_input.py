"""Reads the command line's input exactly as it is, apart from a byte-order mark."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

from dottok.errors import TokError
from dottok.system.text_encoding import encoding_by_bom

STDIN = "-"
_CHUNK_SIZE = 1 << 20
_KEEP_THE_BOM = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


class TextReader:
    """Decodes files and standard input, and keeps count of the bytes for a progress bar."""

    def __init__(self, paths: Sequence[str], encoding: str | None) -> None:
        self._encoding = None if encoding is None else _codec_name(encoding)
        # This also finds a missing file before any work is done.
        self._total_bytes = sum(os.path.getsize(path) for path in paths if path != STDIN)
        self._read_bytes = 0

    @property
    def share_read(self) -> float:
        return self._read_bytes / max(self._total_bytes, 1)

    def argument(self, text: str) -> str:
        """Python has decoded an argument already, and has turned any bytes that it could not into surrogates."""
        try:
            text.encode()
        except UnicodeEncodeError:
            return "".join(self._decode(iter([os.fsencode(text)]), "the argument"))
        return text

    def whole(self, path: str) -> str:
        return "".join(self._chunks(path))

    def lines(self, path: str) -> Iterator[str]:
        """Lines without their LF or CRLF, from a file of any size."""
        unfinished: list[str] = []
        for chunk in self._chunks(path):
            *finished, rest = chunk.split("\n")
            for line in finished:
                yield "".join([*unfinished, line]).removesuffix("\r")
                unfinished = []
            unfinished.append(rest)
        if last := "".join(unfinished):
            yield last

    def _chunks(self, path: str) -> Iterator[str]:
        with _open(path) as file:
            yield from self._decode(iter(lambda: file.read(_CHUNK_SIZE), b""), label_of(path))

    def _decode(self, chunks: Iterator[bytes], label: str) -> Iterator[str]:
        chunk = next(chunks, b"")
        encoding = self._encoding or _detect_encoding(chunk, label)
        decoder = codecs.getincrementaldecoder(encoding)()
        bom = "\ufeff" if encoding in _KEEP_THE_BOM else ""
        end = 0
        while True:
            end += len(chunk)
            self._read_bytes += len(chunk)
            try:
                yield decoder.decode(chunk, final=not chunk).removeprefix(bom)
            except UnicodeError as error:
                at = (
                    f" at byte {end - len(error.object) + error.start}" if isinstance(error, UnicodeDecodeError) else ""
                )
                raise TokError(
                    f"{label} is not valid {encoding.upper()}{at}; name its encoding, as in --encoding cp1252"
                ) from None
            if not chunk:
                return
            chunk, bom = next(chunks, b""), ""


def label_of(path: str) -> str:
    return "standard input" if path == STDIN else path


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


def _codec_name(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise TokError(f"--encoding {encoding} is not a text encoding; try cp1252, utf-16-le or shift_jis") from None
    return codecs.lookup(encoding).name


def _detect_encoding(start: bytes, label: str) -> str:
    declared = encoding_by_bom(start)
    if declared is not None and declared.startswith("utf-32"):
        raise TokError(f"{label} is UTF-32; read it with --encoding utf-32")
    if declared is not None:
        return declared
    if start.startswith(b"\x1f\x8b"):
        raise TokError(f"{label} is gzip data, not text; unpack it, or pipe it through `gzip -dc`")
    if wide := _wide_encoding(start[:4096]):
        raise TokError(f"{label} looks like UTF-16 or UTF-32 with no BOM; pass --encoding {wide}, or --encoding utf-8")
    return "utf-8"


def _wide_encoding(start: bytes) -> str | None:
    """Wide text in most alphabets is also valid UTF-8, but nearly every other byte of it is a low control code."""
    for encoding, width, low_byte in (
        ("utf-32-le", 4, 0),
        ("utf-32-be", 4, 3),
        ("utf-16-le", 2, 0),
        ("utf-16-be", 2, 1),
    ):
        if len(start) >= 2 * width and len(start) % width == 0 and (0 in start or len(start) >= 8):
            shares = [sum(byte < 9 for byte in start[lane::width]) * width / len(start) for lane in range(width)]
            if shares.pop(low_byte) < 0.5 and min(shares) > 0.8:
                return encoding
    return None
