"""Reads the command line's input as text: exactly as it is, apart from a byte-order mark."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from dottok.cli.byte_input import NPY_MAGIC, ByteReader, label_of
from dottok.errors import TokError
from dottok.system.text_encoding import encoding_by_bom

__all__ = ["TextReader", "label_of", "read_json"]

_PIECE_SIZE = 1 << 19
_KEEP_THE_BOM = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
#: What data sets also come as, by the first bytes. Only a file that is not valid text is looked up here.
_NOT_TEXT = {
    NPY_MAGIC: "a NumPy array; if it holds ids, give it to `dottok decode`",
    b"PAR1": "Parquet; export it as JSON Lines, and read that with --field",
    b"PK\x03\x04": "a zip archive, as .npz, .docx and .xlsx are; unpack it or save it as text",
    b"\x28\xb5\x2f\xfd": "Zstandard data; pipe it through `zstd -dc`",
    b"\xfd7zXZ": "xz data; pipe it through `xz -dc`",
    b"BZh": "bzip2 data; pipe it through `bzip2 -dc`",
    b"%PDF-": "a PDF; extract its text first",
}


class TextReader(ByteReader):
    def __init__(self, paths: Sequence[str], encoding: str | None) -> None:
        self._encoding = None if encoding is None else _codec_name(encoding)
        super().__init__(paths)

    def argument(self, text: str) -> str:
        """Python has decoded an argument already, and has turned any bytes that it could not into surrogates."""
        try:
            text.encode()
        except UnicodeEncodeError:
            return "".join(self._decode(iter([os.fsencode(text)]), "the argument"))
        return text

    def whole(self, path: str) -> str:
        with self.open(path) as file:
            return "".join(self.pieces(file, path))

    def pieces(self, file: BinaryIO, path: str) -> Iterator[str]:
        """The text of a file of any size, in pieces that are not empty."""
        return filter(None, self._decode(iter(lambda: file.read(_PIECE_SIZE), b""), label_of(path)))

    def _decode(self, pieces: Iterator[bytes], label: str) -> Iterator[str]:
        piece = next(pieces, b"")
        kind = next((kind for magic, kind in _NOT_TEXT.items() if piece.startswith(magic)), None)
        encoding = self._encoding or _detect_encoding(piece, label)
        decoder = codecs.getincrementaldecoder(encoding)()
        bom = "\ufeff" if encoding in _KEEP_THE_BOM else ""
        end = 0
        while True:
            end += len(piece)
            try:
                yield decoder.decode(piece, final=not piece).removeprefix(bom)
            except UnicodeError as error:
                if kind is not None:
                    raise TokError(f"{label} is not text but {kind}") from None
                at = (
                    f" at byte {end - len(error.object) + error.start}" if isinstance(error, UnicodeDecodeError) else ""
                )
                raise TokError(
                    f"{label} is not valid {encoding.upper()}{at}; name its encoding, as in --encoding cp1252"
                ) from None
            if not piece:
                return
            piece, bom = next(pieces, b""), ""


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


def read_json(path: str) -> Any:
    import json

    text = TextReader([path], None).whole(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TokError(f"{label_of(path)} is not JSON: {error}") from None
