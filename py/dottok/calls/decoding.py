"""From ids to text, whole or as a stream."""

from __future__ import annotations

from collections.abc import Iterable, Set
from typing import Any, SupportsIndex

from dottok.calls.texts import PackedTexts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.lib import abi


def decode(core: Core, ids: values.Ids, flags: int) -> str:
    return core.call(abi.CALL_DECODE, values.read_text, ids=values.u32_buffer(ids, "ids"), flags=flags)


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
        self._idle = core.idle
        strings, ids = PackedTexts(stop_strings(stop)), stop_id_buffer(stop_ids)
        prompt = values.u32_buffer(prompt_ids, "ids")
        state = strings.call(
            core, abi.CALL_START_STREAM, values.read_bytes, {"ids": prompt, "words": ids, "flags": flags}
        )
        self._prepared = abi.ffi.new("char[]", len(state))
        self._state = memoryview(abi.ffi.buffer(self._prepared))
        self._state[:] = state

    @property
    def stopped(self) -> bool:
        """Whether a stop string or a stop id has come. No more text does after that."""
        return bool(self._state.cast("I")[abi.STREAM_STOPPED])

    def step(self, id: SupportsIndex) -> str:
        """The whole characters that this id completes, and that no later id can change or make part of a stop."""
        if type(id) is not int:
            id = values.whole_number(id, "id")
        # An exception loses the worker, which is always safe.
        idle = self._idle
        try:
            worker = idle.pop()
            decode_step, prepared, texts = worker.stepping
            size = decode_step(prepared, self._prepared, id)
            if size >= 0:
                text = texts[size].tobytes().decode()
                idle.append(worker)
                return text
            idle.append(worker)
        except (IndexError, OverflowError):
            pass
        return self._feed([values.whole_number(id, "id")], 0)

    def extend(self, ids: values.Ids) -> str:
        """`step` for several ids."""
        return self._feed(ids, 0)

    def flush(self) -> str:
        """All that is still held back. Any further ids start a new text."""
        return self._feed([], abi.FLUSH)

    def _feed(self, ids: values.Ids, flags: int) -> str:
        given = values.u32_buffer(ids, "ids")
        return self._core.call(abi.CALL_DECODE_STREAM, values.read_text, ids=given, buffer=self._state, flags=flags)


def stop_strings(stop: str | Iterable[str] | None) -> list[str]:
    strings = [] if stop is None else [stop] if isinstance(stop, str) else _in_any_order(stop, "stop")
    for string in strings:
        if not isinstance(string, str):
            raise TypeError(f"stop must hold strings, not {type(string).__name__}; ids go in stop_ids")
    return strings


def stop_id_buffer(ids: int | values.Ids | None) -> memoryview:
    numbers = [] if ids is None else [ids] if isinstance(ids, int) else _in_any_order(ids, "stop_ids")
    return values.u32_buffer(numbers, "stop_ids")


def _in_any_order(items: object, name: str) -> list[Any]:
    return list(items) if isinstance(items, Set) else values.as_list(items, name)
