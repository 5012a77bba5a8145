"""A worker of the managed layer, as each backend offers it. What the calls mean is not its business."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypedDict

from dottok.errors import OutOfMemoryError, TokError
from dottok.lib import abi

#: Bytes for the core to read. Those of numbers are of uint32s.
Buffer = bytes | memoryview
#: A cffi pointer, which frees its object when it is collected.
Handle = Any

# The buffers of the direct calls. Only the pages that one has touched take up memory.
OUTPUT_SIZE = 2 << 20
SCRATCH_SIZE = 4 << 20
#: A text of up to this many characters nearly always fits them.
DIRECT_LENGTH_MAX = 1 << 16
#: A step of a stream that gives more text takes the general path.
STEP_SIZE_MAX = 64
_KEPT_PREFIX_LENGTH_MAX = 128


class Request(TypedDict, total=False):
    """A dottok_request but for its call. `buffer` is updated in place, unless it is read-only."""

    flags: int
    text: Buffer
    text_ends: Buffer
    ids: Buffer
    words: Buffer
    value: Buffer
    buffer: Buffer
    handle: Handle
    reach: int


#: The fields that are arrays, with the field of their length and the size of an item.
ARRAYS = {
    "text": ("text_size", 1),
    "text_ends": ("text_count", 4),
    "ids": ("id_count", 4),
    "words": ("word_count", 4),
    "value": ("value_size", 1),
    "buffer": ("buffer_size", 1),
}


class Reply(NamedTuple):
    """A dottok_reply. Its views last until the worker is reset."""

    data: memoryview
    #: Its `count`.
    number: int
    words: memoryview
    handle: Handle


class CallError(TokError):
    """A status other than OK, with the `detail` that explains it."""

    status: int
    detail: int


def error_of(status: int, detail: int, message: bytes) -> TokError:
    if status == abi.OUT_OF_MEMORY:
        return OutOfMemoryError()
    error = CallError(message.decode(errors="replace"))
    error.status, error.detail = status, detail
    return error


# Takes a text's bytes, or a cffi pointer to them, and their size. Returns the number of ids, or less than 0 on failure.
EncodeText = Callable[[Any, int], int]
# Takes a `dottok_prepared`, a cffi array that holds a `dottok_prepared_stream`, and an id. Returns the text's size, or
# less than 0.
DecodeStep = Callable[[Any, Any, int], int]


class _Prefixes(dict[int, Any]):
    """By length, the starts of a buffer as arrays of ids. Short ones are kept: slicing one costs as much as a copy."""

    def __init__(self, buffer: memoryview) -> None:
        self._buffer = buffer

    @cached_property
    def _whole(self) -> Any:
        import numpy

        return numpy.frombuffer(self._buffer, numpy.uint32)

    def __missing__(self, length: int) -> Any:
        prefix = self._whole[:length]
        if length < _KEPT_PREFIX_LENGTH_MAX:
            self[length] = prefix
        return prefix


class _ByFlags(dict[int, EncodeText]):
    def __init__(self, prepare: Callable[[int], EncodeText]) -> None:
        self._prepare = prepare

    def __missing__(self, flags: int) -> EncodeText:
        return self.setdefault(flags, self._prepare(flags))


class Worker:
    """For one thread at a time.

    A short text or a stream's step takes less time than a request's Python would. So those have direct calls, which
    only say that they have failed: a request then does the work, or names the fault.
    """

    #: dottok_reply_prepared, where there is one.
    reply_step: DecodeStep = staticmethod(lambda *_: -1)

    def offer_direct_calls(
        self, output: memoryview, encode_with: Callable[[int], EncodeText], step: DecodeStep, prepared: Any
    ) -> None:
        self.ids = output.cast("I")
        self.id_arrays = _Prefixes(output)
        #: By flags, the calls that encode into `ids`.
        self.direct = _ByFlags(encode_with)
        #: For one id of a stream: the call, its first argument, and by size the text that it gives.
        self.stepping = step, prepared, [output[:size] for size in range(STEP_SIZE_MAX + 1)]

    @cached_property
    def reply_stepping(self) -> tuple[DecodeStep, Any, list[tuple[int, memoryview]]]:
        """For one id of a reply: the call, its first argument, and by what it returns an event's type and text."""
        _, prepared, texts = self.stepping
        return self.reply_step, prepared, [(kind, text) for text in texts for kind in range(4)]

    def call(self, number: int, request: Request) -> Reply:
        raise NotImplementedError

    def reset(self) -> bool:
        """Ends the last reply, and says whether this worker is worth keeping."""
        raise NotImplementedError


class Backend(Protocol):
    """An opened `.tok`, or none for the calls that need no tokenizer."""

    #: Whether an object that one worker has made serves them all.
    shares_objects: bool

    def new_worker(self) -> Worker: ...
