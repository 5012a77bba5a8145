"""Counting, truncating and chunking to a number of tokens."""

from typing import AnyStr

from dottok.calls.texts import call_with_excerpts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Reply
from dottok.errors import TokError
from dottok.format import U32_MAX
from dottok.lib import abi


def count(core: Core, text: values.Text, limit: int | None, flags: int) -> int:
    return _measure(core, abi.CALL_COUNT, text, flags, abi.NONE if limit is None else _budget(limit, "limit"))


def truncate(core: Core, text: AnyStr, max_tokens: int, side: str, flags: int) -> AnyStr:
    if side not in ("right", "left"):
        raise TokError(f"side must be one of 'right', 'left', not {side!r}")
    flags |= values.offset_unit([text]) | (abi.KEEP_END if side == "left" else 0)
    length = _measure(core, abi.CALL_TRUNCATE, text, flags, _budget(max_tokens, "max_tokens"))
    return text[len(text) - length :] if side == "left" else text[:length]


def chunks(core: Core, text: values.Text, max_tokens: int, overlap: int, flags: int) -> list[tuple[int, int]]:
    def read(reply: Reply) -> list[tuple[int, int]]:
        fields = reply.data.cast("I")
        return list(zip(fields[::2], fields[1::2], strict=True))

    data, words = values.utf8(text), values.words(_budget(max_tokens, "max_tokens"), _budget(overlap, "overlap"))
    return core.call(abi.CALL_CHUNKS, read, text=data, words=words, flags=flags | values.offset_unit([text]))


def _budget(value: int, name: str) -> int:
    return min(values.whole_number(value, name, most=None), U32_MAX - 1)


def _measure(core: Core, number: int, text: values.Text, flags: int, budget: int) -> int:
    words = values.words(budget)
    if type(text) is str and len(text) <= abi.EXCERPT_LENGTH_MIN:
        return core.call(number, values.read_number, text=values.utf8(text), words=words, flags=flags)
    return call_with_excerpts(core, number, values.read_number, [text], {"words": words, "flags": flags})
