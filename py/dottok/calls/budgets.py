"""Counting, truncating and chunking to a number of tokens."""

from collections.abc import Sequence
from typing import Any, AnyStr

from dottok.calls.excerpts import ask_of_excerpts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.errors import TokError
from dottok.format import U32_MAX
from dottok.lib import abi


def count(core: Core, text: values.Text, limit: int | None, flags: int) -> int:
    return _ask(core, "dottok_count", text, flags, abi.NONE if limit is None else _budget(limit, "limit"))


def truncate(core: Core, text: AnyStr, max_tokens: int, side: str, flags: int) -> AnyStr:
    if side not in ("right", "left"):
        raise TokError(f"side must be one of 'right', 'left', not {side!r}")
    flags |= values.offset_unit([text]) | (abi.KEEP_END if side == "left" else 0)
    length = _ask(core, "dottok_truncate", text, flags, _budget(max_tokens, "max_tokens"))
    return text[len(text) - length :] if side == "left" else text[:length]


def chunks(core: Core, text: values.Text, max_tokens: int, overlap: int, flags: int) -> list[tuple[int, int]]:
    data = values.utf8(text)
    budget, shared = _budget(max_tokens, "max_tokens"), _budget(overlap, "overlap")
    arguments = (data, len(data), flags | values.offset_unit([text]), budget, shared)

    def read(output: memoryview) -> list[tuple[int, int]]:
        fields = output.cast("I")
        return list(zip(fields[::2], fields[1::2], strict=True))

    capacity = 2 * len(data) // max(budget - shared, 1)
    return core.fill(
        "dottok_chunks", arguments, read, item_size=8, capacity=capacity, input_size=min(len(data), 16 * budget)
    )


def _budget(value: int, name: str) -> int:
    return min(values.whole_number(value, name, most=None), U32_MAX - 1)


def _ask(core: Core, name: str, text: Any, flags: int, budget: int) -> int:
    def ask(texts: Sequence[Any], goes_on: Sequence[bool]) -> int:
        data = values.utf8(texts[0])
        return core.ask(
            name, (data, len(data), flags | (abi.TEXT_CONTINUES if goes_on else 0), budget), input_size=len(data)
        )

    return ask_of_excerpts([text], budget, bool(flags & abi.KEEP_END), ask)
