"""Byte-order marks, which both a source file and the command line's input may have."""

from __future__ import annotations

import codecs

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def encoding_by_bom(data: bytes) -> str | None:
    """The encoding that the data declares. Decoding with it leaves the mark in the text, as U+FEFF."""
    return next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
