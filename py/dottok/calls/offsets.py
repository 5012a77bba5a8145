"""Ids with their places in the text."""

from dottok.engine import pages, values
from dottok.engine.core import Core, id_capacity
from dottok.engine.encoder import OUTPUT_SIZE

Span = tuple[int, int]

_TOKEN_SIZE = 12
_BLOCK_SIZE = _TOKEN_SIZE << 16


def encode_with_offsets(
    core: Core, text: values.Text, pair: values.Text | None, flags: int
) -> tuple[list[int], list[Span]]:
    first, second = values.utf8(text), None if pair is None else values.utf8(pair)
    arguments = (first, len(first), second, len(second or b""), flags | values.offset_unit((text, pair)))
    size = len(first) + len(second or b"")
    return core.fill(
        "dottok_encode_offsets", arguments, _read, item_size=_TOKEN_SIZE, capacity=id_capacity(size), input_size=size
    )


def _read(output: memoryview) -> tuple[list[int], list[Span]]:
    """A large output has pages of its own, which are given back as the lists grow."""
    ids: list[int] = []
    spans: list[Span] = []
    for start in range(0, len(output), _BLOCK_SIZE):
        block = output[start : start + _BLOCK_SIZE]
        fields = block.cast("I")
        ids += fields[::3].tolist()
        spans += zip(fields[1::3].tolist(), fields[2::3].tolist(), strict=True)
        if len(output) > OUTPUT_SIZE:
            pages.discard(block)
    return ids, spans
