"""Texts as a request has them: end to end, and of long ones only as much as the core asks for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.strings import storage
from dottok.engine.worker import Buffer, CallError, Reply, Request
from dottok.errors import OutOfMemoryError
from dottok.lib import abi

T = TypeVar("T")

_TEXT_TYPES = (str, bytes, bytearray)
# A longer chunk goes as UTF-8, which the limits on size count in.
_STORED_LENGTH_MAX = 1 << 20


class PackedTexts:
    """`first` is the index of the first text in error messages.

    `goes_on` is empty, or says of each text whether its end gets DOTTOK_GOES_ON. `in_any_form` lets strings stay as
    Python keeps them: the core makes their UTF-8, and other threads can run meanwhile.
    """

    def __init__(
        self, texts: Sequence[Any], first: int = 0, goes_on: Sequence[bool] = (), *, in_any_form: bool = False
    ) -> None:
        self._first = first
        self._form = 0
        try:
            data, sizes = (in_any_form and self._as_stored(texts)) or _as_utf8(texts)
            self._ends = ends = list(accumulate(sizes))
        except MemoryError:
            raise OutOfMemoryError from None
        values.whole_number(len(data), "the input's size in bytes", most=abi.GOES_ON - 1)
        if goes_on:
            ends = [end | mark * abi.GOES_ON for end, mark in zip(ends, goes_on, strict=True)]
        self._request: Request = {"text": data, "text_ends": values.words(*ends)}

    def _as_stored(self, texts: Sequence[Any]) -> tuple[Buffer, list[int]] | None:
        if set(map(type, texts)) != {str} or sum(lengths := list(map(len, texts))) > _STORED_LENGTH_MAX:
            return None
        self._joined = joined = "".join(texts)
        if joined.isascii():
            return joined.encode(), lengths
        if not (stored := storage(joined)):
            return None
        self._form, pointer, size = stored
        sizes = lengths if size == len(joined) else [2 * length for length in lengths]
        return memoryview(abi.ffi.buffer(pointer, size)), sizes

    def call(self, core: Core, number: int, read: Callable[[Reply], T], request: Request) -> T:
        whole = request | self._request
        whole["flags"] = request.get("flags", 0) | self._form
        try:
            return core.call(number, read, **whole)
        except CallError as error:
            if error.status == abi.INVALID_UTF8 and (self._first or len(self._ends) > 1):
                index = bisect_right(self._ends, error.detail)
                offset = error.detail - (self._ends[index - 1] if index else 0)
                error.args = (
                    f"text {self._first + index} is not valid UTF-8 at byte offset {offset}: decode it first",
                )
            raise


def _as_utf8(texts: Sequence[Any]) -> tuple[Buffer, list[int]]:
    try:
        encoded = list(map(str.encode, texts))
    except (TypeError, UnicodeEncodeError):
        encoded = list(map(values.utf8, texts))
    return b"".join(encoded), list(map(len, encoded))


def call_with_excerpts(
    core: Core, number: int, read: Callable[[Reply], T], texts: Sequence[Any], request: Request, first: int = 0
) -> T:
    """For a call with a budget, so that a small one doesn't pay to convert all of a long text."""
    lengths = [len(text) if isinstance(text, _TEXT_TYPES) else 0 for text in texts]
    reach = 0
    while max(lengths, default=0) > max(abs(reach) + 4, 0 if reach else abi.EXCERPT_LENGTH_MIN):
        goes_on = [length > abs(reach) + 4 for length in lengths]
        excerpts = [_excerpt(text, reach) if is_cut else text for text, is_cut in zip(texts, goes_on, strict=True)]
        try:
            return PackedTexts(excerpts, first, goes_on).call(core, number, read, request | {"reach": reach})
        except CallError as error:
            # Other failures are left to the whole texts: only there is the offset of a bad byte right.
            if error.status != abi.NEED_MORE_TEXT:
                break
            reach = error.detail
    return PackedTexts(texts, first).call(core, number, read, request)


def _excerpt(text: Any, reach: int) -> Any:
    """Cut between characters."""
    cut = reach % len(text)
    if not isinstance(text, str):
        cut = next((place for place in range(cut, cut + 3) if text[place] & 0xC0 != 0x80), cut + 3)
    return text[cut:] if reach < 0 else text[:cut]
