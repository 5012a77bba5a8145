"""From ids to text, whole or as a stream."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from typing import Any, SupportsIndex

from dottok.calls.batches import PackedTexts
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


def _decode(core: Core, name: str, state: Sequence[Argument], ids: values.Ids, *options: Argument) -> str:
    buffer = values.u32_buffer(ids, "ids")
    count = len(buffer) // 4
    arguments = (*state, buffer, count, *options)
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

    def __init__(
        self,
        core: Core,
        prompt_ids: values.Ids,
        flags: int,
        stop: str | Iterable[str] | None = None,
        stop_ids: int | values.Ids | None = None,
    ) -> None:
        self._core = core
        self._flags = flags
        self._stops = _stop_arguments(stop, stop_ids)
        self._idle = core.idle
        self._prepared = _prepared_stream(flags, self._stops)
        self._state = memoryview(abi.ffi.buffer(self._prepared, abi.ffi.sizeof("dottok_stream")))
        _decode(core, "dottok_decode_stream", (self._state,), prompt_ids, flags)

    @property
    def stopped(self) -> bool:
        """Whether a stop string or a stop id has come. No more text does after that."""
        return bool(self._state.cast("I")[abi.STREAM_STOPPED])

    def step(self, id: SupportsIndex) -> str:
        """The whole characters that this id completes, and that no later id can change or make part of a stop."""
        if type(id) is not int:
            id = values.whole_number(id, "id")
        # The general path's Python would take five times as long as this. It takes over on any failure, and an
        # exception loses the encoder, which is always safe.
        idle = self._idle
        try:
            encoder = idle.pop()
            decode_step, prepared, texts = encoder.stepping
            size = decode_step(prepared, self._prepared, id)
            if size >= 0:
                text = texts[size].tobytes().decode()
                idle.append(encoder)
                return text
            idle.append(encoder)
        except (IndexError, OverflowError):
            pass
        return self._feed([values.whole_number(id, "id")], self._flags)

    def extend(self, ids: values.Ids) -> str:
        """`step` for several ids."""
        return self._feed(ids, self._flags)

    def flush(self) -> str:
        """All that is still held back. Any further ids start a new text."""
        text = self._feed([], self._flags | abi.FLUSH)
        if not self.stopped:
            # The core has done this, unless it is a `module=` that the first release built.
            self._state[:] = bytes(len(self._state))
        return text

    def _feed(self, ids: values.Ids, flags: int) -> str:
        name = "dottok_decode_until" if self._stops else "dottok_decode_stream"
        return _decode(self._core, name, (self._state,), ids, flags, *self._stops)


def _prepared_stream(flags: int, stops: Sequence[Argument]) -> Any:
    """A new dottok_prepared_stream, with what follows it."""
    strings, ends, count, ids, id_count = stops or (b"", b"", 0, b"", 0)
    record = abi.ffi.new("dottok_prepared_stream *", {"flags": flags, "stop_id_count": id_count, "stop_count": count})
    return abi.ffi.new("char[]", b"".join([abi.ffi.buffer(record), ids, ends, strings]))


def _stop_arguments(stop: str | Iterable[str] | None, stop_ids: int | values.Ids | None) -> tuple[Argument, ...]:
    """Those of dottok_decode_until, or none if there is no stop."""
    strings = [] if stop is None else [stop] if isinstance(stop, str) else _in_any_order(stop, "stop")
    for string in strings:
        if not isinstance(string, str):
            raise TypeError(f"stop must hold strings, not {type(string).__name__}; ids go in stop_ids")
        if not string:
            raise TokError("stop has an empty string, which would end every stream at once: remove it")
    numbers = (
        [] if stop_ids is None else [stop_ids] if isinstance(stop_ids, int) else _in_any_order(stop_ids, "stop_ids")
    )
    ids = bytes(values.u32_buffer(numbers, "stop_ids"))
    return (*PackedTexts(strings).arguments, ids, len(ids) // 4) if strings or ids else ()


def _in_any_order(items: object, name: str) -> list[Any]:
    return list(items) if isinstance(items, Set) else values.as_list(items, name)
