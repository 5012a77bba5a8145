"""Counting and truncating, which convert only as much of a long text as the core asks for."""

from typing import Any, AnyStr

from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.encoder import CallError
from dottok.format import U32_MAX
from dottok.lib import abi


def count(core: Core, text: values.Text, limit: int | None, flags: int) -> int:
    budget = abi.NONE if limit is None else _budget(limit, "limit")
    return _ask_of_prefixes(core, "dottok_count", text, flags, budget)[0]


def truncate(core: Core, text: AnyStr, max_tokens: int, flags: int) -> AnyStr:
    size, data = _ask_of_prefixes(core, "dottok_truncate", text, flags, _budget(max_tokens, "max_tokens"))
    return text[: len(data[:size].decode()) if isinstance(text, str) else size]


def _budget(value: int, name: str) -> int:
    return min(values.whole_number(value, name, most=None), U32_MAX - 1)


def _ask_of_prefixes(core: Core, name: str, text: Any, flags: int, budget: int) -> tuple[int, bytes]:
    """The call's result, and the bytes that were enough to find it."""
    length = 8 * budget + 256
    while True:
        continues = isinstance(text, (str, bytes, bytearray)) and length + 4 < len(text)
        data = values.utf8(_prefix(text, length) if continues else text)
        arguments = (data, len(data), flags | (abi.TEXT_CONTINUES if continues else 0), budget)
        try:
            return core.ask(name, arguments, input_size=len(data)), data
        except CallError as error:
            if not (continues and error.status == abi.NEED_MORE_TEXT):
                raise
        length *= 4


def _prefix(text: AnyStr, length: int) -> AnyStr:
    """At least `length` items, ending between characters."""
    if isinstance(text, str):
        return text[:length]
    return text[: next((end for end in range(length, length + 3) if text[end] & 0xC0 != 0x80), length + 3)]
