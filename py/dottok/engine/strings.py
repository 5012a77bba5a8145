"""A str's own storage as the core's input, which saves CPython's pass that makes UTF-8."""

import sys
from typing import Any

from dottok.lib import abi

#: For shorter text, making UTF-8 takes less time than finding the storage.
LENGTH_MIN = 256

_FORMS = {1: abi.TEXT_LATIN1, 2: abi.TEXT_UCS2}
_cast, _BYTES = abi.ffi.cast, abi.ffi.typeof("char *")


def _header_size() -> int | None:
    """CPython keeps a str that is not ASCII as a header, the characters at one width, and a NUL (PEP 393)."""
    if sys.implementation.name != "cpython":
        return None
    sample = "\u20ac".join("ab")
    size = sample.__sizeof__() - 2 * (len(sample) + 1)
    return size if abi.ffi.unpack(_cast(_BYTES, id(sample) + size), 6) == sample.encode("utf-16-le") else None


_HEADER_SIZE = _header_size()


def storage(text: str) -> tuple[int, Any, int] | None:
    """The flag, a pointer and the size, for an exact str that is not ASCII. The caller keeps `text` alive.

    The str's size tells the width. A UTF-8 copy, which some libraries make it keep, is longer than the text, so with
    one the size is that of no width below 3. A width of 4 can't be told from that, and is left out.
    """
    if _HEADER_SIZE is None:
        return None
    width, rest = divmod(text.__sizeof__() - _HEADER_SIZE, len(text) + 1)
    if rest or width not in _FORMS:
        return None
    return _FORMS[width], _cast(_BYTES, id(text) + _HEADER_SIZE), width * len(text)
