"""Ids with their places in the text."""

from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Reply
from dottok.lib import abi

Span = tuple[int, int]


def encode_with_offsets(
    core: Core, text: values.Text, pair: values.Text | None, flags: int
) -> tuple[list[int], list[Span]]:
    request = values.text_or_pair(text, pair, flags)
    request["flags"] |= values.offset_unit((text, pair))
    return core.call(abi.CALL_ENCODE_OFFSETS, _read, **request)


def _read(reply: Reply) -> tuple[list[int], list[Span]]:
    fields = reply.data.cast("I")
    return fields[::3].tolist(), list(zip(fields[1::3], fields[2::3], strict=True))
