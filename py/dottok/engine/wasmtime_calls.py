"""Calls into wasmtime through its C API, which takes a fiftieth of the time of its Python one."""

import ctypes
import struct
from collections.abc import Callable
from typing import Any

import wasmtime
from wasmtime._ffi import dll

from dottok.engine.wasm import NOT_OURS
from dottok.errors import TokError
from dottok.lib.abi import ffi

# Arguments are laid out as `wasmtime_val_raw_t`: 16 bytes each, little-endian. The result replaces the first.
_SLOT = "I12x"

_call_unchecked = ffi.cast(
    "uintptr_t (*)(void *, void *, void *, size_t, void *)",
    ctypes.cast(dll.wasmtime_func_call_unchecked, ctypes.c_void_p).value,
)


def direct_function(
    store: wasmtime.Store, function: object, name: str, on_trap: Callable[[], None]
) -> Callable[..., int]:
    """The function, taking unsigned numbers. wasmtime checks nothing on this path, so its type is checked here."""
    if not isinstance(function, wasmtime.Func):
        raise TokError(NOT_OURS)
    signature = function.type(store)
    parameters, results = signature.params, signature.results
    if len(results) > 1 or any(str(kind) != "i32" for kind in (*parameters, *results)):
        raise TokError(NOT_OURS)

    slot_count = max(len(parameters), 1)
    slots = ffi.new("int32_t[]", 4 * slot_count)
    view, pack = ffi.buffer(slots), struct.Struct("<" + _SLOT * len(parameters)).pack_into
    trap = ffi.new("uintptr_t *")
    context = ffi.cast("void *", ctypes.cast(store._context(), ctypes.c_void_p).value)
    handle = ffi.new("char[]", bytes(function._func))

    def call(*numbers: int) -> int:
        try:
            pack(view, 0, *numbers)
        except struct.error:
            raise TokError(NOT_OURS) from None
        if (error := _call_unchecked(context, handle, slots, slot_count, trap)) or trap[0]:
            on_trap()
            _free(error, trap)
            raise TokError(f"the WASM module failed in {name}: make it again with `dottok build`")
        result: int = slots[0]
        return result

    # The context is freed with the store.
    call.store = store  # type: ignore[attr-defined]
    return call


def _free(error: int, trap: Any) -> None:
    for address, name in ((error, "wasmtime_error_delete"), (trap[0], "wasm_trap_delete")):
        if address:
            ffi.cast("void (*)(uintptr_t)", ctypes.cast(dll[name], ctypes.c_void_p).value)(address)
    trap[0] = 0
