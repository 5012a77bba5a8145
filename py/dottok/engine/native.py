"""The core as a shared library, called through cffi. The GIL is released during each call."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from dottok.engine import pages
from dottok.engine.backend import Argument, DecodeStep, EncodeText, Pointer
from dottok.errors import TokError
from dottok.lib.abi import ffi
from dottok.system.bundled import NATIVE_LIBRARY

# Loading is part of the import, so that opening a tokenizer doesn't wait for it.
try:
    library, _failure = ffi.dlopen(NATIVE_LIBRARY), ""
except OSError as error:
    library, _failure = None, str(error)


def _prepared(encoder: Pointer, output: Pointer, capacity: int, flags: int) -> Any:
    return ffi.new("dottok_prepared *", (encoder, ffi.cast("uint32_t *", output), capacity, flags))


class NativeBackend:
    shared = True
    pointer_size = ffi.sizeof("void *")

    def __init__(self, path: str | None = None) -> None:
        """Uses the bundled library, unless `path` names another."""
        self._library = library if path is None else ffi.dlopen(path)
        if self._library is None:
            raise TokError(f'the native library did not load: reinstall dottok, or use backend="wasm" ({_failure})')

    def has(self, name: str) -> bool:
        return hasattr(self._library, name)

    def hold(self, data: bytes) -> Pointer:
        return ffi.from_buffer(data)

    def allocate(self, size: int, *, dense: bool) -> Pointer:
        memory = pages.allocate(size, dense=dense)
        # The destructor only holds the memory. One written in Python could swallow a Ctrl-C.
        return ffi.gc(pages.pointer_to(memory), partial(operator.is_, memory))

    def view(self, pointer: Pointer, size: int) -> memoryview:
        return memoryview(ffi.buffer(pointer, size))

    def borrow(self, size: int) -> Pointer:
        return self.allocate(size, dense=False)

    def reclaim(self) -> bool:
        return True

    def pointer(self, address: int) -> Pointer:
        return ffi.cast("char *", address)

    def read(self, pointer: Pointer, size: int | None = None) -> bytes:
        return bytes(ffi.string(pointer) if size is None else ffi.unpack(pointer, size))

    def invoke(self, name: str, *arguments: Argument) -> Any:
        return getattr(self._library, name)(*arguments)

    def text_encoder(self, encoder: Pointer, ids: Pointer, capacity: int, size_max: int) -> Callable[[int], EncodeText]:
        return lambda flags: partial(self._library.dottok_encode_prepared, _prepared(encoder, ids, capacity, flags))

    def step_decoder(self, encoder: Pointer, output: Pointer, capacity: int) -> tuple[DecodeStep, Pointer]:
        try:
            return self._library.dottok_decode_prepared, _prepared(encoder, output, capacity, 0)
        except ffi.error:
            return lambda prepared, stream, id: -1, None

    def call(
        self, name: str, arguments: Sequence[Argument], output: memoryview | None = None, item_size: int = 1
    ) -> tuple[Any, int]:
        passed = [
            pages.pointer_to(argument) if type(argument) is memoryview else ffi.NULL if argument is None else argument
            for argument in arguments
        ]
        if output is not None:
            passed += pages.pointer_to(output), len(output) // item_size
        result = ffi.new("size_t *")
        return getattr(self._library, name)(*passed, result), result[0]
