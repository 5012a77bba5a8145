"""The core as WASM instances. Each has a copy of the tokenizer, and is one worker."""

import struct
from collections.abc import Callable
from typing import Any, Protocol

from dottok.engine.worker import ARRAYS, Buffer, Reply, Request, Worker, error_of
from dottok.errors import OutOfMemoryError, TokError
from dottok.lib import abi
from dottok.lib.abi import ffi

NOT_OURS = "this is not a dottok WASM module: make one with `dottok build`"

# In WASM, every field of these is a word.
_REQUEST_FIELDS = [name for name, _ in ffi.typeof("dottok_request").fields]
_REQUEST = struct.Struct(f"<{len(_REQUEST_FIELDS)}I")
_REPLY = struct.Struct(f"<{len(ffi.typeof('dottok_reply').fields)}I")
_ERROR_HEAD = struct.Struct("<3iI")


class Instance(Protocol):
    """An instance of a module, in some engine."""

    def function(self, name: str) -> Callable[..., int] | None:
        """An export that takes unsigned numbers and returns a signed one, if there is such."""

    def view(self, address: int, size: int) -> memoryview:
        """Its memory, or a copy."""

    def write(self, address: int, data: Buffer) -> None: ...


class WasmWorker(Worker):
    def __init__(self, instance: Instance, data: bytes | None, cache_size: int) -> None:
        self.instance = instance
        version = instance.function("dottok_abi_version")
        if version is None or version() != abi.ABI:
            is_ours = instance.function("dottok_open") is not None
            raise TokError("this WASM module is of another version: build it again" if is_ours else NOT_OURS)
        self._call, self._reset = self.function("dottok_worker_call"), self.function("dottok_worker_reset")
        self._allocate = self.function("dottok_worker_allocate")
        self._request = self.allocate(_REQUEST.size + _REPLY.size + ffi.sizeof("dottok_error"))
        self._reply = self._request + _REQUEST.size
        self._error = self._reply + _REPLY.size
        #: Handles that were collected, perhaps by another thread. The next call frees them.
        self._dropped: list[Any] = []
        file = 0 if data is None else self.allocate(len(data))
        instance.write(file, data or b"")
        self.address = self.function("dottok_worker_open")(file, len(data or b""), cache_size, self._error) & abi.NONE
        if not self.address:
            raise self._raised()

    def function(self, name: str) -> Callable[..., int]:
        if (found := self.instance.function(name)) is None:
            raise TokError(NOT_OURS)
        return found

    def allocate(self, size: int) -> int:
        """Memory that lasts as long as the instance."""
        return _address(self.function("dottok_managed_allocate")(size))

    def _raised(self) -> TokError:
        status, _, detail, size = _ERROR_HEAD.unpack(self.instance.view(self._error, _ERROR_HEAD.size))
        return error_of(status, detail, bytes(self.instance.view(self._error + _ERROR_HEAD.size, size)))

    def call(self, number: int, request: Request) -> Reply:
        while self._dropped:
            self.function("dottok_managed_drop")(int(ffi.cast("uintptr_t", self._dropped.pop())))
        instance, fields = self.instance, dict.fromkeys(_REQUEST_FIELDS, 0)
        fields["call"] = number
        given: Any
        for name, given in request.items():
            if name in ARRAYS:
                length_name, item_size = ARRAYS[name]
                fields[name] = address = _address(self._allocate(self.address, min(len(given), abi.NONE)))
                fields[length_name] = len(given) // item_size
                instance.write(address, given)
            else:
                fields[name] = (int(ffi.cast("uintptr_t", given)) if name == "handle" else given) & abi.NONE
        instance.write(self._request, _REQUEST.pack(*fields.values()))
        if self._call(self.address, self._request, self._reply, self._error) != abi.OK:
            raise self._raised()
        if isinstance(buffer := request.get("buffer"), memoryview) and not buffer.readonly:
            buffer[:] = instance.view(fields["buffer"], len(buffer))
        data, count, item_size, words, word_count, handle, _ = _REPLY.unpack(instance.view(self._reply, _REPLY.size))
        return Reply(
            instance.view(data, count * item_size),
            count,
            instance.view(words, 4 * word_count).cast("I"),
            ffi.gc(ffi.cast("void *", handle), self._dropped.append) if handle else None,
        )

    def reset(self) -> bool:
        self._reset(self.address)
        return True


def _address(allocated: int) -> int:
    if not allocated:
        raise OutOfMemoryError
    return allocated & abi.NONE  # type: ignore[no-any-return]
