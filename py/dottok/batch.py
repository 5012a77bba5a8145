"""Many texts in one call, spread over threads."""

from __future__ import annotations

import os
import threading
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from dottok import values
from dottok.core import Core, id_capacity
from dottok.encoder import CallError
from dottok.errors import OutOfMemoryError, TokError
from dottok.lib import abi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

# Long enough that the Python around a call is small beside it, and short enough that the threads finish together.
_CHUNK_LENGTH = 1 << 16


class PackedTexts:
    """Texts laid end to end, as the batch calls take them. `first` is the index of the first one in error messages."""

    def __init__(self, texts: Sequence[Any], first: int = 0) -> None:
        self._first = first
        try:
            try:
                encoded = list(map(str.encode, texts))
            except (TypeError, UnicodeEncodeError):
                encoded = list(map(values.utf8, texts))
            self._ends = list(accumulate(map(len, encoded)))
            self.data = b"".join(encoded)
        except MemoryError:
            raise OutOfMemoryError from None
        values.whole_number(len(self.data), "the input's size in bytes")
        self.arguments = (self.data, values.u32_buffer(self._ends, "texts"), len(texts))

    def explain(self, error: CallError) -> TokError:
        """The error, with the text that caused it named where that is known."""
        if error.status != abi.INVALID_UTF8:
            return error
        index = bisect_right(self._ends, error.result)
        offset = error.result - (self._ends[index - 1] if index else 0)
        return TokError(f"text {self._first + index} is not valid UTF-8 at byte offset {offset}: decode it first")


def encode_to_lists(core: Core, texts: object, threads: int | None, flags: int) -> list[list[int]]:
    lists: list[list[int]] = []
    for ids, ends in _encode_chunks(core, texts, _thread_count(threads), flags, values.read_list):
        lists += [ids[start:end] for start, end in pairwise([0, *ends])]
    return lists


def encode_to_arrays(
    core: Core, texts: object, threads: int | None, flags: int
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    import numpy

    threads = _thread_count(threads)
    chunks = _encode_chunks(core, texts, threads, flags, values.read_array)
    id_starts = [0, *accumulate(len(ids) for ids, _ in chunks)]
    try:
        all_ids = numpy.concatenate([numpy.empty(0, numpy.uint32), *(ids for ids, _ in chunks)])
    except MemoryError:
        raise OutOfMemoryError from None
    starts = numpy.frombuffer(b"".join([bytes(4), *(ends for _, ends in chunks)]), numpy.uint32).astype(numpy.int64)
    starts[1:] += numpy.repeat(numpy.array(id_starts[:-1], numpy.int64), [len(ends) for _, ends in chunks])
    return all_ids, starts


def _thread_count(threads: int | None) -> int:
    if threads is not None:
        return values.whole_number(threads, "threads", least=1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _encode_chunks(
    core: Core, batch: object, threads: int, flags: int, read: Callable[[memoryview], T]
) -> list[tuple[T, array[int]]]:
    """For each chunk of the batch, its ids and where each text's end among them."""
    texts = values.as_list(batch, "texts")

    def encode(bounds: tuple[int, int]) -> tuple[T, array[int]]:
        start, stop = bounds
        packed = PackedTexts(texts[start:stop], start)
        size = len(packed.data)
        ends = array("I", bytes(4 * (stop - start)))
        arguments = (*packed.arguments, flags, memoryview(ends).cast("B"))
        capacity = id_capacity(size, stop - start)
        try:
            return core.fill(
                "dottok_encode_batch", arguments, read, item_size=4, capacity=capacity, input_size=size
            ), ends
        except CallError as error:
            raise packed.explain(error) from None

    return _map_in_threads(encode, _chunk_bounds(texts), threads)


def _chunk_bounds(texts: list[Any]) -> list[tuple[int, int]]:
    try:
        starts = [0, *accumulate(map(len, texts))]
    except TypeError:
        for text in texts:
            values.utf8(text)
        raise
    cuts = [0]
    while cuts[-1] < len(texts):
        cuts.append(min(bisect_left(starts, starts[cuts[-1]] + _CHUNK_LENGTH), len(texts)))
    return list(pairwise(cuts))


def _map_in_threads(work: Callable[[Any], T], jobs: list[Any], threads: int) -> list[T]:
    """The calling thread works too. The others end with the call, so a fork finds no pool in a broken state."""
    results: list[Any] = [None] * len(jobs)
    errors: dict[int, BaseException] = {}
    waiting = list(reversed(range(len(jobs))))

    def drain() -> None:
        while True:
            try:
                index = waiting.pop()
            except IndexError:
                return
            try:
                results[index] = work(jobs[index])
            except BaseException as error:
                errors[index] = error
                waiting.clear()

    started = []
    try:
        for _ in range(min(threads, len(jobs)) - 1):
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
        # Jobs start in order, so this is the error that one thread would have met.
        raise errors[min(errors)]
    return results
