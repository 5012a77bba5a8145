"""Encodes a text that arrives in pieces, holding only what has come since the last restart."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator

from dottok.calls.facts import Facts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import CallError, Reply
from dottok.errors import TokError
from dottok.lib import abi

_STEP_SIZE = 1 << 18


def encode_pieces(
    tokenizer: Facts,
    pieces: Iterable[values.Text],
    *,
    add_special_tokens: bool = True,
    split_special_tokens: bool = False,
) -> Iterator[array[int]]:
    """Arrays that, joined, are the ids of the joined pieces. Pieces of UTF-8 may be cut anywhere."""
    core = tokenizer._core
    flags = values.encoding_flags(False, split_special_tokens)
    frame = _template_frame(core) if add_special_tokens else (array("I"), array("I"))
    if frame is None:
        yield _encode(core, b"".join(map(values.utf8, pieces)), 0, flags ^ abi.NO_SPECIAL_TOKENS)
        return
    yield frame[0]
    held = bytearray()
    offset = context_count = 0
    for data in map(values.utf8, pieces):
        for start in range(0, len(data), _STEP_SIZE):
            searched = _char_start(held, len(held) - 4)
            held += data[start : start + _STEP_SIZE]
            if found := core.call(abi.CALL_LAST_RESTART, values.read_number, text=bytes(held[searched:])):
                restart = searched + found
                yield _encode(core, bytes(held[:restart]), offset, flags)[context_count:]
                context = _char_start(held, restart - 1)
                context_count = len(_encode(core, bytes(held[context:restart]), offset + context, flags))
                offset += context
                del held[:context]
    yield _encode(core, bytes(held), offset, flags)[context_count:]
    yield frame[1]


def _char_start(data: bytearray, at: int) -> int:
    return next((place for place in range(at, max(at - 4, 0), -1) if data[place] & 0xC0 != 0x80), 0)


def _encode(core: Core, data: bytes, offset: int, flags: int) -> array[int]:
    try:
        return core.call(abi.CALL_ENCODE, lambda reply: array("I", reply.data.tobytes()), text=data, flags=flags)
    except CallError as error:
        if error.status != abi.INVALID_UTF8:
            raise
        raise TokError(f"the text is not valid UTF-8: convert it (at byte offset {offset + error.detail})") from None


def _template_frame(core: Core) -> tuple[array[int], array[int]] | None:
    """The template's ids before and after the text; None unless a trial shows that it has the text just once."""
    words = values.struct_buffer(abi.ffi.new("dottok_inputs *"))
    try:
        own_count = len(_encode(core, b"a", 0, abi.NO_SPECIAL_TOKENS))
        rows = core.call(abi.CALL_MODEL_INPUTS, _read_rows, text=b"a", words=words, flags=abi.SPECIAL_TOKENS_MASK)
    except CallError:
        return None
    ids, mask = rows[abi.MATRIX_INPUT_IDS], rows[abi.MATRIX_SPECIAL_TOKENS_MASK]
    if not own_count or mask.count(0) != own_count:
        return None
    start = mask.index(0)
    return array("I", ids[:start].tolist()), array("I", ids[start + own_count :].tolist())


def _read_rows(reply: Reply) -> dict[int, array[int]]:
    """Each matrix of one row, without numpy, whose import takes longer than most commands do."""
    numbers, places = array("q", reply.data.tobytes()), reply.words[2:]
    return {places[at]: numbers[places[at + 1] : places[at + 2]] for at in range(0, len(places), 3)}
