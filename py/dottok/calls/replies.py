"""From a model's ids back to a message."""

from __future__ import annotations

import json
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import Any, Literal, NamedTuple, SupportsIndex, get_args, overload

from dottok.calls.chat.value_tree import tree_bytes
from dottok.calls.constraints import Masked, handle_of
from dottok.calls.decoding import stop_strings
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Handle, Reply, Request
from dottok.lib import abi

EventType = Literal["content", "reasoning", "tool_call_start", "tool_call_delta", "tool_call_end"]
FinishReason = Literal["stop", "tool_calls", "length", "malformed"]

_TYPES: dict[int, EventType] = {getattr(abi, f"EVENT_{name.upper()}"): name for name in get_args(EventType)}
_FINISH_REASONS: dict[int, FinishReason] = {
    getattr(abi, f"FINISH_{name.upper()}"): name for name in get_args(FinishReason)
}
_NO_IDS = memoryview(b"")
#: What dottok_reply_prepared returns once it has taken the id, and left its events for a request.
_EVENTS_WAIT = -2
_new_tuple = tuple.__new__


class ReplyEvent(NamedTuple):
    """A piece of a reply. All but `type` and `text` are about a tool call."""

    type: EventType
    #: A piece of the content, the reasoning or the arguments' JSON. At a call's end: all of that JSON, or else the raw
    #: text of a call that is not complete.
    text: str = ""
    index: int = 0  # type: ignore[assignment]
    name: str = ""
    id: str = ""
    complete: bool = False


class ReplyStream(Masked):
    """Turns a model's ids into events and a message. Made by `Tokenizer.reply_stream`, for one thread at a time."""

    def __init__(
        self,
        core: Core,
        file: bytes | None,
        prompt_ids: values.Ids,
        tools: object = None,
        stop: str | Iterable[str] | None = None,
        **constraint: object,
    ) -> None:
        """`file` has the reply syntax, if the tokenizer's own lacks it."""
        self._core, self._idle = core, core.idle
        tools = None if tools is None else values.as_list(tools, "tools")
        self._request: Request = {
            "ids": bytes(values.u32_buffer(prompt_ids, "prompt_ids")),
            "value": tree_bytes({"tools": tools, "stop": stop_strings(stop), **constraint}),
        }
        if file is not None:
            self._request["buffer"] = file
        self._handle = core.call_object(abi.CALL_REPLY_NEW, handle_of, **self._request)
        self._masks: Handle | None = None
        self._masked_count = 0
        #: The type, index, name and id of the next event of each type.
        self._fields = {kind: (name, 0, "", "") for kind, name in _TYPES.items()}
        #: The ids that it was given, up to the one that ended it.
        self.ids: list[int] = []
        #: Whether the reply has ended. Later ids are ignored.
        self.finished = False
        self.finish_reason: FinishReason | None = None

    def step(self, id: SupportsIndex) -> list[ReplyEvent]:
        """The events that this id completes."""
        if type(id) is not int:
            id = values.whole_number(id, "id")
        # An exception loses the worker, which is always safe.
        idle = self._idle
        try:
            worker = idle.pop()
            reply_step, prepared, results = worker.reply_stepping
            result = reply_step(prepared, self._handle, id)
        except (IndexError, OverflowError):
            return self.extend([values.whole_number(id, "id")])
        if result > 0:
            kind, text = results[result]
            type_name, index, name, call_id = self._fields[kind]
            fields = (type_name, text.tobytes().decode(), index, name, call_id, False)
            idle.append(worker)
            self.ids.append(id)
            return [_new_tuple(ReplyEvent, fields)]
        idle.append(worker)
        if result and result != _EVENTS_WAIT:
            return self.extend([id])
        self.ids.append(id)
        return self._feed(_NO_IDS, 0) if result else []

    def extend(self, ids: values.Ids) -> list[ReplyEvent]:
        """`step` for several ids."""
        return self._feed(values.u32_buffer(ids, "ids"), 0)

    def finish(self) -> list[ReplyEvent]:
        """Says that no more ids come, and gives the last events. If the model hadn't stopped, it is "length"."""
        return self._feed(_NO_IDS, abi.FLUSH)

    @overload
    def events(self, ids: Iterable[SupportsIndex]) -> Iterator[ReplyEvent]: ...

    @overload
    def events(self, ids: AsyncIterable[SupportsIndex]) -> AsyncIterator[ReplyEvent]: ...

    def events(
        self, ids: Iterable[SupportsIndex] | AsyncIterable[SupportsIndex]
    ) -> Iterator[ReplyEvent] | AsyncIterator[ReplyEvent]:
        """All the events of a generator of ids, from which it takes none past the reply's end. It calls `finish`."""
        return self._events_async(ids) if isinstance(ids, AsyncIterable) else self._events(ids)

    def _events(self, ids: Iterable[SupportsIndex]) -> Iterator[ReplyEvent]:
        for id in ids:
            yield from self.step(id)
            if self.finished:
                break
        yield from self.finish()

    async def _events_async(self, ids: AsyncIterable[SupportsIndex]) -> AsyncIterator[ReplyEvent]:
        async for id in ids:
            for event in self.step(id):
                yield event
            if self.finished:
                break
        for event in self.finish():
            yield event

    @property
    def message(self) -> dict[str, Any]:
        """So far, as plain JSON. It has `reasoning_content` and `tool_calls` only if there are any."""
        return self._result()["message"]  # type: ignore[no-any-return]

    @property
    def broken_calls(self) -> list[str]:
        """The raw text of each call that was cut or malformed."""
        return self._result()["broken_calls"]  # type: ignore[no-any-return]

    def _matcher(self) -> Handle:
        """It is made for the first mask, and catches up with the ids before each."""
        if self._masks is None:
            self._masks = self._core.call_object(abi.CALL_REPLY_MATCHER_NEW, handle_of, **self._request)
        ids = values.u32_buffer(self.ids[self._masked_count :], "ids")
        self._masked_count += self._core.call_object(
            abi.CALL_MATCHER_FOLLOW, values.read_number, handle=self._masks, ids=ids
        )
        return self._masks

    def _result(self) -> Any:
        text = self._core.call_object(abi.CALL_REPLY_MESSAGE, values.read_text, handle=self._handle)
        return json.loads(text)

    def _feed(self, ids: memoryview, flags: int) -> list[ReplyEvent]:
        def read(reply: Reply) -> tuple[bytes, list[int]]:
            return bytes(reply.data), reply.words.tolist()

        data, words = self._core.call_object(abi.CALL_REPLY_STEP, read, handle=self._handle, ids=ids, flags=flags)
        self.finish_reason = _FINISH_REASONS.get(words[0])
        self.finished = self.finish_reason is not None
        self.ids += ids.cast("I")[: words[1]].tolist() if words[1] else ()
        events, start = [], 0
        for at in range(2, len(words), 6):
            kind, index, complete, *ends = words[at : at + 6]
            text, name, id = (data[span[0] : span[1]].decode() for span in zip((start, *ends), ends, strict=False))
            events.append(ReplyEvent(_TYPES[kind], text, index, name, id, bool(complete)))
            start = ends[-1]
            if kind == abi.EVENT_TOOL_CALL_START:
                self._fields[abi.EVENT_TOOL_CALL_DELTA] = ("tool_call_delta", index, name, id)
        return events
