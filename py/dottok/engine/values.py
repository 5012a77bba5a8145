"""Python values as the core takes them, and its output as Python values."""

from __future__ import annotations

import operator
import re
import sys
from array import array
from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

from dottok.engine.worker import Reply, Request
from dottok.errors import OutOfMemoryError, TokError
from dottok.format import U32_MAX
from dottok.lib import abi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Text: TypeAlias = str | bytes
Ids: TypeAlias = "Iterable[SupportsIndex] | NDArray[np.integer[Any]]"

_SURROGATE = "[\ud800-\udfff]"


def utf8(text: object) -> bytes:
    """A text's bytes. Each surrogate becomes U+FFFD, so that indices into the str still hold."""
    try:
        if isinstance(text, str):
            try:
                return text.encode()
            except UnicodeEncodeError:
                return re.sub(_SURROGATE, "\ufffd", text).encode()
        if isinstance(text, (bytes, bytearray)):
            return bytes(text)
    except MemoryError:
        raise OutOfMemoryError from None
    raise TypeError(f"text must be a str or UTF-8 bytes, not {type(text).__name__}")


def as_list(items: Any, name: str) -> list[Any]:
    """A list of `items`, refusing the iterables that are nearly always a mistake."""
    if type(items) is list:
        return items
    if isinstance(items, (str, bytes, bytearray, Mapping, Set)) or not isinstance(items, Iterable):
        raise TypeError(f"{name} must be a list, not {type(items).__name__}")
    return list(items)


def whole_number(value: Any, name: str, least: int = 0, most: int | None = U32_MAX) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if number < least or (most is not None and number > most):
        allowed = f"at least {least}" if most is None else f"from {least} to {most}"
        # Python refuses to print an integer of thousands of digits.
        shown = number if number.bit_length() <= 128 else "one so large"
        raise TokError(f"{name} must be {allowed}, not {shown}")
    return number


def u32_buffer(numbers: Any, name: str) -> memoryview:
    """The read-only bytes of a list or an array of numbers, each of which must fit a uint32."""
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(numbers, numpy.ndarray):
        if numbers.ndim != 1:
            raise TypeError(f"{name} must have one dimension, not {numbers.ndim}")
        kind, size = numbers.dtype.kind, numbers.itemsize
        if kind in "iu" and len(numbers) and ((kind == "u" and size <= 4) or _fits_u32(numbers)):
            return memoryview(numpy.require(numbers, numpy.uint32, "CA")).cast("B").toreadonly()

    items = as_list(numbers, name)
    packed = array("I")
    try:
        packed.fromlist(items)
    except (OverflowError, TypeError):
        for index, item in enumerate(items):
            whole_number(item, f"{name}[{index}]")
        raise
    except MemoryError:
        raise OutOfMemoryError from None
    return memoryview(packed).cast("B").toreadonly()


def _fits_u32(numbers: Any) -> bool:
    return bool(numbers.min() >= 0 and int(numbers.max()) <= U32_MAX)


def words(*numbers: int) -> bytes:
    return array("I", numbers).tobytes()


def text_or_pair(text: object, pair: object, flags: int) -> Request:
    first = utf8(text)
    if pair is None:
        return {"text": first, "flags": flags}
    both = first + utf8(pair)
    size = whole_number(len(both), "the input's size in bytes")
    return {"text": both, "text_ends": words(len(first), size), "flags": flags}


def struct_buffer(struct: Any) -> memoryview:
    """A cffi struct's bytes. Ours hold only uint32s, so both backends lay them out alike."""
    return memoryview(abi.ffi.buffer(struct))


def encoding_flags(add_special_tokens: bool, split_special_tokens: bool, continuation: bool = False) -> int:
    flags: int = 0 if add_special_tokens else abi.NO_SPECIAL_TOKENS
    if continuation:
        flags = abi.NO_SPECIAL_TOKENS | abi.NO_PREFIX_SPACE
    return flags | (abi.SPLIT_SPECIAL_TOKENS if split_special_tokens else 0)


def decoding_flags(skip_special_tokens: bool, skip_unknown_ids: bool) -> int:
    flags: int = abi.SKIP_SPECIAL_TOKENS if skip_special_tokens else 0
    return flags | (abi.SKIP_UNKNOWN_IDS if skip_unknown_ids else 0)


def offset_unit(texts: Iterable[object]) -> int:
    """The flag that makes offsets index these texts: code points for str, bytes for bytes."""
    kinds = {isinstance(text, str) for text in texts if text is not None}
    if len(kinds) > 1:
        raise TypeError("offsets need texts that are all str or all bytes")
    return abi.UNIT_CHARS if True in kinds else 0


def read_number(reply: Reply) -> int:
    return reply.number


def read_list(reply: Reply) -> list[int]:
    return reply.data.cast("I").tolist()


def read_array(reply: Reply) -> NDArray[np.uint32]:
    import numpy

    return numpy.frombuffer(reply.data, numpy.uint32).copy()


def read_bytes(reply: Reply) -> bytes:
    return reply.data.tobytes()


def read_text(reply: Reply) -> str:
    return str(reply.data, "utf-8", "replace")
