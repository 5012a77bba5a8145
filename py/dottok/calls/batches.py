"""Many texts in one call, spread over threads."""

from __future__ import annotations

import os
import threading
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dottok.calls.excerpts import ask_of_excerpts
from dottok.engine import values
from dottok.engine.core import Core, id_capacity
from dottok.engine.encoder import CallError
from dottok.engine.strings import storage
from dottok.errors import OutOfMemoryError
from dottok.lib import abi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

# Long enough that the Python around a call is small beside it, and short enough that the threads finish together.
_CHUNK_LENGTH = 80_000
_STRETCH_MAX = 16
# A longer chunk goes as UTF-8, which the limits on size count in.
_STORED_LENGTH_MAX = 1 << 20
_CAPACITY_GUESS_MAX = 1 << 28


class PackedTexts:
    """Texts laid end to end, as the batch calls take them. `first` is the index of the first one in error messages.

    `goes_on` is empty, or says of each text whether its end gets DOTTOK_GOES_ON. `in_any_form` lets strings stay as
    Python keeps them, which `form` then names: the core makes their UTF-8, and other threads can run meanwhile.
    """

    def __init__(
        self, texts: Sequence[Any], first: int = 0, goes_on: Sequence[bool] = (), *, in_any_form: bool = False
    ) -> None:
        self._first = first
        self.form = 0
        try:
            self.data, sizes = (in_any_form and self._as_stored(texts)) or _as_utf8(texts)
            self._ends = list(accumulate(sizes))
        except MemoryError:
            raise OutOfMemoryError from None
        self.longest = max(sizes, default=0)
        values.whole_number(len(self.data), "the input's size in bytes", most=abi.GOES_ON - 1)
        ends = (
            [end | mark * abi.GOES_ON for end, mark in zip(self._ends, goes_on, strict=True)] if goes_on else self._ends
        )
        self.arguments = (self.data, values.u32_buffer(ends, "texts"), len(texts))

    def _as_stored(self, texts: Sequence[Any]) -> tuple[bytes | memoryview, list[int]] | None:
        if set(map(type, texts)) != {str} or sum(lengths := list(map(len, texts))) > _STORED_LENGTH_MAX:
            return None
        self._joined = joined = "".join(texts)
        if joined.isascii():
            return joined.encode(), lengths
        if not (stored := storage(joined)):
            return None
        self.form, pointer, size = stored
        sizes = lengths if size == len(joined) else [2 * length for length in lengths]
        return memoryview(abi.ffi.buffer(pointer, size)).toreadonly(), sizes

    def explain(self, error: CallError) -> CallError:
        """The error, with the text that caused it named where that is known."""
        if error.status != abi.INVALID_UTF8:
            return error
        index = bisect_right(self._ends, error.result)
        offset = error.result - (self._ends[index - 1] if index else 0)
        error.args = (f"text {self._first + index} is not valid UTF-8 at byte offset {offset}: decode it first",)
        return error


def _as_utf8(texts: Sequence[Any]) -> tuple[bytes | memoryview, list[int]]:
    try:
        encoded = list(map(str.encode, texts))
    except (TypeError, UnicodeEncodeError):
        encoded = list(map(values.utf8, texts))
    return b"".join(encoded), list(map(len, encoded))


class Cut(NamedTuple):
    """How `max_length` cuts each row."""

    max_length: int
    keeps_end: bool


def encode_to_lists(core: Core, batch: object, threads: int | None, flags: int, cut: Cut | None) -> list[list[int]]:
    texts = values.as_list(batch, "texts")
    chunks, _ = _cut_into_chunks(texts)

    def encode(index: int) -> list[list[int]]:
        ids, ends = encode_rows(core, texts[chunks[index]], chunks[index].start, flags, cut, values.read_list)
        return [ids[start:end] for start, end in pairwise([0, *ends])]

    return list(chain.from_iterable(_map_in_threads(encode, len(chunks), threads)))


def encode_to_arrays(
    core: Core, batch: object, threads: int | None, flags: int, cut: Cut | None
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    texts = values.as_list(batch, "texts")
    chunks, length = _cut_into_chunks(texts)

    def encode(index: int) -> None:
        joined.add(index, *encode_rows(core, texts[chunks[index]], chunks[index].start, flags, cut, values.read_array))

    capacity = min(id_capacity(length, len(texts)), _CAPACITY_GUESS_MAX)
    try:
        joined = _JoinedChunks(len(texts), min(capacity, cut.max_length * len(texts)) if cut else capacity)
        _map_in_threads(encode, len(chunks), threads)
    except MemoryError:
        raise OutOfMemoryError from None
    return joined.finish()


class _JoinedChunks:
    """Lays each chunk behind the one before as soon as both are there, while other threads go on encoding."""

    def __init__(self, text_count: int, capacity: int) -> None:
        import numpy

        self._numpy = numpy
        self._ids = numpy.empty(capacity, numpy.uint32)
        self._starts = numpy.zeros(text_count + 1, numpy.int64)
        self._early: dict[int, tuple[NDArray[np.uint32], array[int]]] = {}
        self._chunk_count = self._text_count = self._id_count = 0
        self._lock = threading.Lock()

    def add(self, index: int, ids: NDArray[np.uint32], ends: array[int]) -> None:
        self._early[index] = ids, ends
        # A thread that finds the lock taken goes back to encoding. A later call, or `finish`, lays its chunk.
        if self._lock.acquire(blocking=False):
            try:
                self._lay_ready_chunks()
            finally:
                self._lock.release()

    def finish(self) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        self._lay_ready_chunks()
        self._ids.resize(self._id_count, refcheck=False)
        return self._ids, self._starts

    def _lay_ready_chunks(self) -> None:
        while self._chunk_count in self._early:
            ids, ends = self._early.pop(self._chunk_count)
            start, stop = self._id_count, self._id_count + len(ids)
            if stop > len(self._ids):
                laid, self._ids = self._ids[:start], self._numpy.empty(2 * stop, self._numpy.uint32)
                self._ids[:start] = laid
            self._ids[start:stop] = ids
            starts = self._starts[self._text_count + 1 :][: len(ends)]
            starts[:] = ends
            starts += start
            self._chunk_count += 1
            self._text_count += len(ends)
            self._id_count = stop


def _cut_into_chunks(texts: list[Any]) -> tuple[list[slice], int]:
    """Neighbouring texts in chunks of about equal length, and the length of them all."""
    try:
        starts = [0, *accumulate(map(len, texts))]
    except TypeError:
        for text in texts:
            values.utf8(text)
        raise
    cuts = [0]
    while cuts[-1] < len(texts):
        cuts.append(min(bisect_left(starts, starts[cuts[-1]] + _CHUNK_LENGTH), len(texts)))
    return [slice(start, stop) for start, stop in pairwise(cuts)], starts[-1]


def encode_rows(
    core: Core, texts: Sequence[Any], first: int, flags: int, cut: Cut | None, read: Callable[[memoryview], T]
) -> tuple[T, array[int]]:
    """The texts' ids in one call, and where each text's end among them."""
    ends = array("I", bytes(4 * len(texts)))

    def ask(excerpts: Sequence[Any], goes_on: Sequence[bool]) -> T:
        packed = PackedTexts(excerpts, first, goes_on, in_any_form=core.takes_any_form and not cut)
        name = "dottok_encode_truncated" if cut else "dottok_encode_batch"
        options = (flags | (abi.TEXT_CONTINUES if goes_on else 0), cut.max_length) if cut else (flags | packed.form,)
        arguments = (*packed.arguments, *options, memoryview(ends).cast("B"))
        capacity = id_capacity(len(packed.data), len(texts))
        input_size = len(packed.data) if cut else packed.longest
        try:
            return core.fill(name, arguments, read, item_size=4, capacity=capacity, input_size=input_size)
        except CallError as error:
            raise packed.explain(error) from None

    return ask_of_excerpts(texts, *cut, ask) if cut else ask(texts, ()), ends


def _thread_count(threads: int | None) -> int:
    if threads is not None:
        return values.whole_number(threads, "threads", least=1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _stretches(job_count: int, thread_count: int) -> list[range]:
    """Neighbouring texts share words, so a thread takes several chunks in a row; fewer as the end comes near."""
    cuts = [0]
    while left := job_count - cuts[-1]:
        cuts.append(cuts[-1] + min(max(left // (2 * thread_count), 1), _STRETCH_MAX))
    return [range(start, stop) for start, stop in pairwise(cuts)]


def _map_in_threads(work: Callable[[int], T], job_count: int, threads: int | None) -> list[T]:
    """The calling thread works too. The others end with the call, so a fork finds no pool in a broken state."""
    results: list[Any] = [None] * job_count
    errors: dict[int, BaseException] = {}
    thread_count = min(_thread_count(threads), job_count)
    waiting = _stretches(job_count, thread_count)[::-1]

    def drain() -> None:
        while True:
            try:
                stretch = waiting.pop()
            except IndexError:
                return
            try:
                for index in stretch:
                    results[index] = work(index)
            except BaseException as error:
                errors[stretch.start] = error
                waiting.clear()

    started = []
    try:
        for _ in range(thread_count - 1):
            thread = threading.Thread(target=drain, name="dottok-batch")
            try:
                thread.start()
            except RuntimeError:
                # The system has no more threads to give, and those that run are enough.
                break
            started.append(thread)
        drain()
    finally:
        waiting.clear()
        for thread in started:
            thread.join()
    if errors:
        # Stretches start in order, so this is the error that one thread would have met.
        raise errors[min(errors)]
    return results
