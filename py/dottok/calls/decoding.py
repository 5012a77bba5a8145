"""From ids to text, whole or as a stream."""

from collections.abc import Sequence
from typing import SupportsIndex

from dottok.engine import values
from dottok.engine.backend import Argument
from dottok.engine.core import Core
from dottok.engine.encoder import CallError
from dottok.errors import TokError
from dottok.lib import abi

# More than the tokens of any natural text average, so that a call is seldom repeated.
_BYTES_PER_ID = 16


def decode(core: Core, ids: values.Ids, flags: int) -> str:
    return _decode(core, "dottok_decode", (), ids, flags)


def _decode(core: Core, name: str, state: Sequence[Argument], ids: values.Ids, flags: int) -> str:
    buffer = values.u32_buffer(ids, "ids")
    count = len(buffer) // 4
    arguments = (*state, buffer, count, flags)
    try:
        return core.fill(
            name, arguments, values.read_text, item_size=1, capacity=count * _BYTES_PER_ID, input_size=count
        )
    except CallError as error:
        if error.status != abi.UNKNOWN_ID:
            raise
        raise TokError(
            f"id {buffer.cast('I')[error.result]} at index {error.result} is not in the vocabulary: "
            "use the tokenizer that made it, or skip unknown ids"
        ) from None


class DecodeStream:
    """Turns ids into text as they arrive. Made by `Tokenizer.decode_stream`, for one thread at a time."""

    def __init__(self, core: Core, prompt_ids: values.Ids, flags: int) -> None:
        self._core = core
        self._flags = flags
        self._state = memoryview(bytearray(abi.ffi.sizeof("dottok_stream")))
        self._feed(prompt_ids, flags)

    def step(self, id: SupportsIndex) -> str:
        """The whole characters that this id completes, and that no later id can change."""
        return self._feed([values.whole_number(id, "id")], self._flags)

    def flush(self) -> str:
        """All that is still held back. Any further ids start a new text."""
        text = self._feed([], self._flags | abi.FLUSH)
        self._state[:] = bytes(len(self._state))
        return text

    def _feed(self, ids: values.Ids, flags: int) -> str:
        return _decode(self._core, "dottok_decode_stream", (self._state,), ids, flags)
