"""The core as a WASM instance under wasmtime. An instance serves one thread at a time."""

import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import wasmtime

from dottok.engine import pages
from dottok.engine.backend import Argument, DecodeStep, EncodeText, Pointer
from dottok.engine.compiled_modules import NOT_OURS, compiled
from dottok.engine.wasm_calls import direct_function
from dottok.engine.wasm_objects import Store
from dottok.errors import TokError
from dottok.lib import abi

_PAGE_SIZE = 1 << 16
_ALIGNMENT = 64
_MESSAGE_SIZE_MAX = 512
_PREPARED_STREAM_SIZE_MAX = 1 << 16

# WASM memory never shrinks, so an instance that has grown by more than this is dropped. Most of it is scratch that
# was never touched.
_SPARE_SIZE_MAX = 256 << 20


class WasmBackend:
    """Above the module's own memory lie what lasts, then what is borrowed, then the buffers of one call."""

    shared = False
    pointer_size = 4

    def __init__(self, code: bytes) -> None:
        engine, module = compiled(code)
        self._store = Store(engine)
        try:
            self._exports: Any = wasmtime.Instance(self._store, module, []).exports(self._store)
        except wasmtime.WasmtimeError as error:
            raise MemoryError from error
        self._view = self._view_memory()
        self._lasting_end = self._borrowed_end = len(self._view)
        self._traps: list[None] = []
        self._functions: dict[str, Callable[..., int]] = {}

    def has(self, name: str) -> bool:
        return name in self._functions or name in self._exports

    def hold(self, data: bytes) -> Pointer:
        address = self.allocate(len(data), dense=True)
        self._view[address : address + len(data)] = data
        return address

    def allocate(self, size: int, *, dense: bool) -> Pointer:
        address = self._lasting_end
        if dense:
            address += pages.padding_before_huge_pages(pages.address_of(self._view) + address, size)
        self._lasting_end = self._borrowed_end = self._reserve(address, size)
        if dense:
            pages.advise_huge_pages(pages.address_of(self._view) + address, size)
        return address

    def view(self, pointer: Pointer, size: int) -> memoryview:
        # wasmtime reserves all 4 GiB of addresses at the start, so the memory grows in place.
        return self._view[pointer : pointer + size]

    def borrow(self, size: int) -> Pointer:
        self._borrowed_end = self._reserve(self._lasting_end, size)
        return self._lasting_end

    def reclaim(self) -> bool:
        self._borrowed_end = self._lasting_end
        return not self._traps and len(self._view) - self._lasting_end <= _SPARE_SIZE_MAX

    def pointer(self, address: int) -> Pointer:
        return address

    def read(self, pointer: Pointer, size: int | None = None) -> bytes:
        if size is None:
            return bytes(self._view[pointer : pointer + _MESSAGE_SIZE_MAX]).partition(b"\0")[0]
        return bytes(self._view[pointer : pointer + size])

    def invoke(self, name: str, *arguments: Argument) -> Any:
        return self.function(name)(*arguments) & 0xFFFFFFFF

    def function(self, name: str) -> Callable[..., int]:
        if name not in self._functions:
            if name not in self._exports:
                if name not in abi.FEATURE_OF:
                    raise TokError(NOT_OURS)
                raise TokError(
                    f"this WASM module lacks the feature `{abi.FEATURE_OF[name]}`: add it with `dottok build`"
                )
            on_trap = partial(self._traps.append, None)
            self._functions[name] = direct_function(self._store, self._exports[name], name, on_trap)
        return self._functions[name]

    def text_encoder(self, encoder: Pointer, ids: Pointer, capacity: int, size_max: int) -> Callable[[int], EncodeText]:
        encode, result = self.function("dottok_encode"), self.allocate(4, dense=False)
        text = self.allocate(size_max, dense=False)
        place, count = pages.pointer_to(self.view(text, size_max)), self.view(result, 4).cast("I")
        copy = abi.ffi.memmove

        def encode_text(flags: int, data: bytes, size: int) -> int:
            if size > size_max:
                return -1
            copy(place, data, size)
            return -1 if encode(encoder, text, size, flags, ids, capacity, result) else count[0]

        return lambda flags: partial(encode_text, flags)

    def step_decoder(self, encoder: Pointer, output: Pointer, capacity: int) -> tuple[DecodeStep, Pointer]:
        stream_copy = self.allocate(_PREPARED_STREAM_SIZE_MAX, dense=False)
        place, copy = pages.pointer_to(self.view(stream_copy, _PREPARED_STREAM_SIZE_MAX)), abi.ffi.memmove
        # A module without it takes the general path, which names what it lacks.
        decode = self.function("dottok_decode_prepared") if "dottok_decode_prepared" in self._exports else None

        def decode_step(prepared: Pointer, stream: Any, id: int) -> int:
            size = len(stream)
            if not decode or size > _PREPARED_STREAM_SIZE_MAX or id >> 32:
                return -1
            copy(place, stream, size)
            text_size = decode(prepared, stream_copy, id)
            copy(stream, place, size)
            return text_size

        return decode_step, self.hold(struct.pack("<4I", encoder, output, capacity, 0))

    def call(
        self, name: str, arguments: Sequence[Argument], output: memoryview | None = None, item_size: int = 1
    ) -> tuple[Any, int]:
        result_address = self._borrowed_end
        end = self._reserve(result_address, 4)
        passed, updated = [], []
        for argument in arguments:
            if isinstance(argument, (bytes, memoryview)):
                address, end = end, self._reserve(end, len(argument))
                self._view[address : address + len(argument)] = argument
                if isinstance(argument, memoryview) and not argument.readonly:
                    updated.append((argument, address))
                passed.append(address)
            else:
                passed.append(argument or 0)
        if output is not None:
            self._reserve(end, len(output))
            passed += end, len(output) // item_size

        value = self.invoke(name, *passed, result_address)

        result = int.from_bytes(self._view[result_address : result_address + 4], "little")
        if value == abi.OK:
            if output is not None:
                updated.append((output[: result * item_size], end))
            for buffer, address in updated:
                buffer[:] = self._view[address : address + len(buffer)]
        return value, result

    def _reserve(self, address: int, size: int) -> int:
        """Grows the memory to hold `size` bytes at `address`, and returns the next free address."""
        end = (address + size + _ALIGNMENT - 1) // _ALIGNMENT * _ALIGNMENT
        if end > len(self._view):
            try:
                self._exports["memory"].grow(self._store, (end - len(self._view) + _PAGE_SIZE - 1) // _PAGE_SIZE)
            except wasmtime.WasmtimeError as error:
                raise MemoryError from error
            self._view = self._view_memory()
        return end

    def _view_memory(self) -> memoryview:
        return memoryview(self._exports["memory"].get_buffer_ptr(self._store)).cast("B")
