"""The core as a WASM instance under wasmtime. An instance serves one thread at a time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import wasmtime

from dottok.engine.backend import Argument, Pointer
from dottok.errors import TokError
from dottok.lib import abi

_PAGE_SIZE = 1 << 16
_ALIGNMENT = 64
_MESSAGE_SIZE_MAX = 512

# WASM memory never shrinks, so an instance that has grown by more than this is dropped. Most of it is scratch that
# was never touched.
_SPARE_SIZE_MAX = 256 << 20

# The functions that exist only in builds with a feature.
_FEATURES = {
    "dottok_encode_batch": "batch",
    "dottok_encode_offsets": "offsets",
    "dottok_count": "budgets",
    "dottok_truncate": "budgets",
    "dottok_model_inputs": "model_inputs",
    "dottok_encode_parts": "parts",
    "dottok_expand_media": "media",
    "dottok_decode": "decode",
    "dottok_decode_stream": "stream",
    "dottok_token_bytes": "stream",
    "dottok_token_to_id": "names",
    "dottok_id_to_token": "names",
    "dottok_normalize": "names",
}
_NOT_OURS = "this is not a dottok WASM module: make one with `dottok build`"


@lru_cache(maxsize=8)
def _compile(code: bytes) -> tuple[wasmtime.Engine, wasmtime.Module]:
    config = wasmtime.Config()
    # The compiler's thread pool would not survive a fork.
    config.parallel_compilation = False
    engine = wasmtime.Engine(config)
    if not code.startswith(b"\0asm"):
        raise TokError(_NOT_OURS)
    try:
        module = wasmtime.Module(engine, code)
    except wasmtime.WasmtimeError as error:
        raise TokError("the WASM module is damaged or cut short: make it again with `dottok build`") from error
    if module.imports or not {"memory", "dottok_open"} <= {export.name for export in module.exports}:
        raise TokError(_NOT_OURS)
    return engine, module


class WasmBackend:
    """Above the module's own memory lie what lasts, then what is borrowed, then the buffers of one call."""

    shared = False

    def __init__(self, code: bytes) -> None:
        engine, module = _compile(code)
        self._store = wasmtime.Store(engine)
        try:
            self._exports: Any = wasmtime.Instance(self._store, module, []).exports(self._store)
        except wasmtime.WasmtimeError as error:
            raise MemoryError from error
        self._view = self._view_memory()
        self._lasting_end = self._borrowed_end = len(self._view)
        self._trapped = False

    def hold(self, data: bytes) -> Pointer:
        address = self.allocate(len(data), dense=True)
        self._view[address : address + len(data)] = data
        return address

    def allocate(self, size: int, *, dense: bool) -> Pointer:
        address = self.borrow(size)
        self._lasting_end = self._borrowed_end
        return address

    def borrow(self, size: int) -> Pointer:
        self._borrowed_end = self._reserve(self._lasting_end, size)
        return self._lasting_end

    def reclaim(self) -> bool:
        self._borrowed_end = self._lasting_end
        return not self._trapped and len(self._view) - self._lasting_end <= _SPARE_SIZE_MAX

    def pointer(self, address: int) -> Pointer:
        return address

    def read(self, pointer: Pointer, size: int | None = None) -> bytes:
        if size is None:
            return bytes(self._view[pointer : pointer + _MESSAGE_SIZE_MAX]).partition(b"\0")[0]
        return bytes(self._view[pointer : pointer + size])

    def invoke(self, name: str, *arguments: Argument) -> Any:
        function = self._exports.get(name)
        if function is None:
            if name not in _FEATURES:
                raise TokError(_NOT_OURS)
            raise TokError(f"this WASM module lacks the feature `{_FEATURES[name]}`: add it with `dottok build`")
        try:
            value = function(self._store, *arguments)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            self._trapped = True
            raise TokError(f"the WASM module failed in {name}: make it again with `dottok build`") from error
        return value and value & 0xFFFFFFFF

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
