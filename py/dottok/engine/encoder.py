"""The C ABI's calling convention, once for both backends: opening, scratch, repeated calls and statuses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from dottok.engine import pages
from dottok.engine.backend import Argument, Backend, EncodeText, Pointer
from dottok.errors import TokError
from dottok.lib import abi

# Each encoder keeps an output buffer and scratch. Only the pages that a call has touched take up memory.
OUTPUT_SIZE = 2 << 20
SCRATCH_SIZE = 4 << 20

# Scratch handed over in advance, so that no text is encoded twice just to learn how much it needs.
SCRATCH_PER_BYTE = 64
_GUESS_SIZE_MAX = 1 << 30
_KEPT_PREFIX_LENGTH_MAX = 128
# A step of a stream that gives more text takes the general path.
_STEP_SIZE_MAX = 64

# A text of up to this many characters fits the encoder's own buffers, so it can take the direct call.
DIRECT_LENGTH_MAX = SCRATCH_SIZE // SCRATCH_PER_BYTE

# The core, to stay small, has no message of its own for this stand-in.
_GIT_LFS_POINTER = b"version https://git-lfs"


class CallError(TokError):
    """A status other than OK, with the `result` that explains it."""

    status: int
    result: int


def _check(backend: Backend, status: int, result: int) -> None:
    if status != abi.OK:
        message = backend.read(backend.invoke("dottok_strerror", status)).decode()
        error = CallError(f"{message} (at byte offset {result})" if status == abi.INVALID_UTF8 else message)
        error.status, error.result = status, result
        raise error


class OpenFile:
    """A `.tok` and its tables in one backend's memory."""

    def __init__(self, backend: Backend, data: bytes, encoder_size: int = abi.ENCODER_SIZE) -> None:
        self.backend = backend
        self.encoder_size = encoder_size
        self.data, self.size = backend.hold(data), len(data)
        handle = memoryview(bytearray(8))
        self._tables: Pointer = None
        size = 0
        while True:
            status, result = backend.call("dottok_open", (self.data, self.size, handle, self._tables, size))
            if status != abi.MEMORY_TOO_SMALL:
                break
            # The first encoder lies behind the tables, where it shares their huge pages.
            self._tables, size = backend.allocate(result + encoder_size, dense=True), result
        if data.startswith(_GIT_LFS_POINTER):
            raise TokError("this is a Git LFS pointer, not the .tok file itself: run `git lfs pull`")
        _check(backend, status, result)
        self.handle = backend.pointer(int.from_bytes(handle, "little"))
        self._spare_memory = [self._tables + size]

    def encoder_memory(self) -> Pointer:
        try:
            return self._spare_memory.pop()
        except IndexError:
            return self.backend.allocate(self.encoder_size, dense=True)

    def get(self, key: int) -> int | None:
        value: int = self.backend.invoke("dottok_get", self.handle, key)
        return None if value == abi.NONE else value

    def metadata(self) -> bytes:
        pointer, size = self.backend.call("dottok_metadata", (self.handle,))
        return self.backend.read(pointer, size) if size else b""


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


class _DirectCalls(dict[int, EncodeText]):
    def __init__(self, prepare: Callable[[int], EncodeText]) -> None:
        self._prepare = prepare

    def __missing__(self, flags: int) -> EncodeText:
        return self.setdefault(flags, self._prepare(flags))


class Encoder:
    """A `dottok_encoder` and its buffers, for one thread at a time."""

    def __init__(self, file: OpenFile) -> None:
        self.file = file
        self._backend = backend = file.backend
        self._memory = file.encoder_memory()
        self.handle = backend.invoke("dottok_encoder_init", file.handle, self._memory, file.encoder_size)
        self.scratch = backend.allocate(SCRATCH_SIZE, dense=False)
        self._borrowed_scratch = None
        backend.invoke("dottok_encoder_set_scratch", self.handle, self.scratch, SCRATCH_SIZE)
        self._output_memory = backend.allocate(OUTPUT_SIZE, dense=False)
        self._output = backend.view(self._output_memory, OUTPUT_SIZE)
        self._unsettled = False
        self.ids = self._output.cast("I")
        #: By flags, the calls that encode into `ids`.
        self.direct = _DirectCalls(
            backend.text_encoder(self.handle, self._output_memory, len(self.ids), 4 * DIRECT_LENGTH_MAX)
        )
        self.id_arrays = _Prefixes(self._output)
        #: For one id of a stream: the call, its first argument, and by size the text that it gives.
        self.stepping = (
            *backend.step_decoder(self.handle, self._output_memory, _STEP_SIZE_MAX // 4),
            [self._output[:size] for size in range(_STEP_SIZE_MAX + 1)],
        )

    def reclaim(self) -> bool:
        """Whether it can serve another call.

        An exception from a signal's handler can come between any two lines, and leave the core pointing at scratch
        that is gone. So an encoder is fit only if its last call got as far as saying so.
        """
        return not self._unsettled and self._backend.reclaim()

    def call(
        self, name: str, arguments: Sequence[Argument], input_size: int, item_size: int = 0, capacity: int = 0
    ) -> tuple[int, memoryview]:
        """Repeats a call until it has the memory that it asks for. An `item_size` of 0 means that it has no output.

        `input_size` and `capacity` are guesses. Returns `result` and the output, which is valid until the next call.
        """
        arguments = (self.handle, *arguments)
        scratch_size = min(input_size * SCRATCH_PER_BYTE, _GUESS_SIZE_MAX)
        output_size = min(capacity * item_size, _GUESS_SIZE_MAX)
        try:
            return self._repeat(name, arguments, item_size, scratch_size, output_size)
        except MemoryError:
            # The guesses are generous: what the call really needs may still be there.
            pass
        return self._repeat(name, arguments, item_size, 0, 0)

    def _repeat(
        self, name: str, arguments: Sequence[Argument], item_size: int, scratch_size: int, output_size: int
    ) -> tuple[int, memoryview]:
        self._unsettled = True
        output = self._output
        try:
            if scratch_size > SCRATCH_SIZE:
                self._borrow_scratch(scratch_size)
            while True:
                if output_size > len(output):
                    output = pages.allocate(output_size, dense=True)
                status, result = self._backend.call(name, arguments, output if item_size else None, item_size)
                if status == abi.OUTPUT_TOO_SMALL:
                    output_size = result * item_size
                elif status == abi.MEMORY_TOO_SMALL:
                    self._borrow_scratch(result)
                else:
                    break
        except (MemoryError, TokError):
            self._return_scratch()
            self._unsettled = False
            raise
        self._return_scratch()
        self._unsettled = False
        _check(self._backend, status, result)
        return result, output[: result * item_size]

    def _borrow_scratch(self, size: int) -> None:
        self._return_scratch()
        self._borrowed_scratch = self._backend.borrow(size)
        self._backend.invoke("dottok_encoder_set_scratch", self.handle, self._borrowed_scratch, size)

    def _return_scratch(self) -> None:
        if self._borrowed_scratch is not None:
            self._backend.invoke("dottok_encoder_set_scratch", self.handle, self.scratch, SCRATCH_SIZE)
            self._borrowed_scratch = None
            self._backend.reclaim()
