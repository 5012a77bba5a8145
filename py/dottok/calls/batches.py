"""Many texts in one call, spread over threads."""

from __future__ import annotations

import os
import threading
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from dottok.calls.texts import PackedTexts, call_with_excerpts
from dottok.engine import values
from dottok.engine.core import Core
from dottok.engine.worker import Reply
from dottok.errors import OutOfMemoryError
from dottok.lib import abi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

# Long enough that the Python around a call is small beside it, and short enough that the threads finish together.
_CHUNK_LENGTH = 80_000
_STRETCH_MAX = 16
_CAPACITY_GUESS_MAX = 1 << 28


def encode_cut(
    core: Core, text: values.Text, pair: values.Text | None, flags: int, max_length: int, read: Callable[[Reply], T]
) -> T:
    """One text or pair. The core cuts only rows of a batch."""
    texts, flags = ([text], flags) if pair is None else ([text, pair], flags | abi.PAIRS)
    return _encode_rows(core, texts, 0, flags, _length(max_length), read)[0]


def encode_to_lists(
    core: Core, batch: object, threads: int | None, flags: int, max_length: int | None
) -> list[list[int]]:
    max_length, texts = _length(max_length), values.as_list(batch, "texts")
    chunks, _ = _cut_into_chunks(texts)

    def encode(index: int) -> list[list[int]]:
        ids, ends = _encode_rows(core, texts[chunks[index]], chunks[index].start, flags, max_length, values.read_list)
        return [ids[start:end] for start, end in pairwise([0, *ends])]

    return list(chain.from_iterable(_map_in_threads(encode, len(chunks), threads)))


def encode_to_arrays(
    core: Core, batch: object, threads: int | None, flags: int, max_length: int | None
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    max_length, texts = _length(max_length), values.as_list(batch, "texts")
    chunks, length = _cut_into_chunks(texts)

    def encode(index: int) -> None:
        joined.add(
            index, *_encode_rows(core, texts[chunks[index]], chunks[index].start, flags, max_length, values.read_array)
        )

    capacity = min(length + length // 2 + 8 * len(texts), _CAPACITY_GUESS_MAX)
    try:
        joined = _JoinedChunks(len(texts), min(capacity, max_length * len(texts)) if max_length else capacity)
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
        self._early: dict[int, tuple[NDArray[np.uint32], list[int]]] = {}
        self._chunk_count = self._text_count = self._id_count = 0
        self._lock = threading.Lock()

    def add(self, index: int, ids: NDArray[np.uint32], ends: list[int]) -> None:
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


def _encode_rows(
    core: Core, texts: Sequence[Any], first: int, flags: int, max_length: int | None, read: Callable[[Reply], T]
) -> tuple[T, list[int]]:
    """The texts' ids in one call, and where each text's end among them."""

    def read_rows(reply: Reply) -> tuple[T, list[int]]:
        return read(reply), reply.words.tolist()

    if max_length is None:
        packed = PackedTexts(texts, first, in_any_form=core.takes_any_form)
        return packed.call(core, abi.CALL_ENCODE_BATCH, read_rows, {"flags": flags})
    words = values.words(max_length)
    return call_with_excerpts(
        core, abi.CALL_ENCODE_TRUNCATED, read_rows, texts, {"words": words, "flags": flags}, first
    )


def _length(max_length: int | None) -> int | None:
    return None if max_length is None else values.whole_number(max_length, "max_length", least=1)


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
