"""The "wasm" backend: a module under wasmtime, whose memory Python can reach in place."""

import ctypes
import mmap
import struct
from collections.abc import Callable
from functools import partial
from typing import Any

import wasmtime

from dottok.engine.compiled_modules import compiled
from dottok.engine.native import pointer_to
from dottok.engine.wasm import WasmWorker
from dottok.engine.wasmtime_calls import direct_function
from dottok.engine.wasmtime_objects import Store
from dottok.engine.worker import DIRECT_LENGTH_MAX, OUTPUT_SIZE, SCRATCH_SIZE, STEP_SIZE_MAX, Buffer, Worker
from dottok.errors import OutOfMemoryError
from dottok.lib.abi import ffi

_ADDRESS_COUNT = 1 << 32
_STREAM_SIZE_MAX = 1 << 16
# WASM memory never shrinks, so an instance that has grown by more than this is dropped.
_SPARE_SIZE_MAX = 256 << 20


class WasmtimeInstance:
    def __init__(self, code: bytes) -> None:
        engine, module = compiled(code)
        self.store = Store(engine)
        try:
            instance: Any = wasmtime.Instance(self.store, module, [])
        except wasmtime.WasmtimeError as error:
            raise OutOfMemoryError from error
        self._exports = instance.exports(self.store)
        # wasmtime reserves all the addresses at the start, so the memory grows in place.
        self._start = ctypes.addressof(self._exports["memory"].data_ptr(self.store).contents)
        self._view = memoryview(ffi.buffer(ffi.cast("char *", self._start), _ADDRESS_COUNT))
        self._functions: dict[str, Callable[..., int]] = {}
        self.traps: list[None] = []

    def function(self, name: str) -> Callable[..., int] | None:
        if name not in self._functions and name in self._exports:
            on_trap = partial(self.traps.append, None)
            self._functions[name] = direct_function(self.store, self._exports[name], name, on_trap)
        return self._functions.get(name)

    @property
    def size(self) -> int:
        return int(self._exports["memory"].data_len(self.store))

    def view(self, address: int, size: int) -> memoryview:
        return self._view[address : address + size]

    def write(self, address: int, data: Buffer) -> None:
        self._view[address : address + len(data)] = data

    def use_huge_pages(self, are_wanted: bool) -> None:
        """For the memory that is not there yet. They save the tables and the cache most of their page faults."""
        if hasattr(mmap, "MADV_HUGEPAGE"):
            size = self.size
            advice = mmap.MADV_HUGEPAGE if are_wanted else mmap.MADV_NOHUGEPAGE
            ctypes.CDLL(None).madvise(
                ctypes.c_void_p(self._start + size), ctypes.c_size_t(_ADDRESS_COUNT - size), advice
            )


class WasmtimeWorker(WasmWorker):
    instance: WasmtimeInstance

    def __init__(self, code: bytes, data: bytes | None, cache_size: int) -> None:
        instance = WasmtimeInstance(code)
        instance.use_huge_pages(True)
        super().__init__(instance, data, cache_size)
        instance.use_huge_pages(False)
        if data is not None:
            self._prepare_direct_calls()
        self._size_max = instance.size + _SPARE_SIZE_MAX

    def _prepare_direct_calls(self) -> None:
        view, copy, text_size_max = self.instance.view, ffi.memmove, 4 * DIRECT_LENGTH_MAX
        encoder = self.function("dottok_worker_encoder")(self.address)
        self.function("dottok_encoder_set_scratch")(encoder, self.allocate(SCRATCH_SIZE), SCRATCH_SIZE)
        output, text, stream_copy, prepared, result = map(
            self.allocate, (OUTPUT_SIZE, text_size_max, _STREAM_SIZE_MAX, 16, 4)
        )
        self.instance.write(prepared, struct.pack("<4I", encoder, output, STEP_SIZE_MAX // 4, 0))
        text_place, stream_place = pointer_to(view(text, 1)), pointer_to(view(stream_copy, 1))
        encode, decode = self.function("dottok_encode"), self.instance.function("dottok_decode_prepared")
        count = view(result, 4).cast("I")

        def encode_text(flags: int, data: bytes, size: int) -> int:
            if size > text_size_max:
                return -1
            copy(text_place, data, size)
            return -1 if encode(encoder, text, size, flags, output, OUTPUT_SIZE // 4, result) else count[0]

        def decode_step(prepared: int, stream: Any, id: int) -> int:
            size = len(stream)
            if not decode or size > _STREAM_SIZE_MAX or id >> 32:
                return -1
            copy(stream_place, stream, size)
            text_size = decode(prepared, stream_copy, id)
            copy(stream, stream_place, size)
            return text_size

        self.offer_direct_calls(view(output, OUTPUT_SIZE), partial(partial, encode_text), decode_step, prepared)

    def reset(self) -> bool:
        return not self.instance.traps and super().reset() and self.instance.size <= self._size_max


class WasmtimeBackend:
    shares_objects = False

    def __init__(self, code: bytes, data: bytes | None, cache_size: int) -> None:
        self._arguments = code, data, cache_size

    def new_worker(self) -> Worker:
        return WasmtimeWorker(*self._arguments)
