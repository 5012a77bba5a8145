"""One opened tokenizer for any number of threads: it lends each call a worker."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from dottok.engine import native, values
from dottok.engine.strings import LENGTH_MIN, storage
from dottok.engine.worker import DIRECT_LENGTH_MAX, Backend, Reply, Request, Worker
from dottok.errors import OutOfMemoryError, TokError
from dottok.lib import abi
from dottok.system import bundled

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

# The core, to stay small, has no message of its own for this stand-in.
_GIT_LFS_POINTER = b"version https://git-lfs"


def _open(data: bytes | None, backend: str, module: bytes | str | None, cache_size: int) -> Backend:
    if backend == "native" and not isinstance(module, bytes):
        return native.NativeBackend(data, cache_size, module)
    if backend != "wasm":
        raise TokError(f'backend must be "native" or "wasm", not {backend!r}')
    from dottok.engine.wasmtime_backend import WasmtimeBackend

    if not isinstance(module, bytes):
        with open(bundled.WASM_MODULE, "rb") as file:
            module = file.read()
    return WasmtimeBackend(module, data, cache_size)


class Core:
    """Idle workers wait in a list, whose `pop` and `append` are atomic. With no lock, a fork can't deadlock it, and a
    worker keeps its warm cache when its thread ends.

    `module` is a WASM module's bytes, or a native library's path. Without `data`, it serves the calls that need no
    tokenizer.
    """

    def __init__(
        self,
        data: bytes | None,
        backend: str = "native",
        module: bytes | str | None = None,
        cache_size: int | None = None,
    ) -> None:
        if data is not None and data.startswith(_GIT_LFS_POINTER):
            raise TokError("this is a Git LFS pointer, not the .tok file itself: run `git lfs pull`")
        size = 0 if cache_size is None else values.whole_number(cache_size, "cache_size", 0, abi.CACHE_SIZE_MAX) or 1
        #: Whether the core takes a str as Python keeps it.
        self.takes_any_form = backend == "native"
        self._backend = _open(data, backend, module, size)
        self.idle = [self._backend.new_worker()]

    def call(self, number: int, read: Callable[[Reply], T], **request: Unpack[Request]) -> T:
        """What `read` makes of the reply, whose data it must copy."""
        try:
            worker = self.idle.pop()
        except IndexError:
            worker = self._backend.new_worker()
        try:
            return read(worker.call(number, request))
        except MemoryError:
            raise OutOfMemoryError from None
        finally:
            if worker.reset():
                self.idle.append(worker)

    def call_object(self, number: int, read: Callable[[Reply], T], **request: Unpack[Request]) -> T:
        """`call` for those that make or take a handle."""
        if self._backend.shares_objects:
            return self.call(number, read, **request)
        worker, lock = self._keeper
        with lock:
            try:
                return read(worker.call(number, request))
            finally:
                worker.reset()

    @cached_property
    def _keeper(self) -> tuple[Worker, threading.Lock]:
        """An object lives in the memory of one WASM instance, so one instance has them all."""
        made = self._backend.new_worker(), threading.Lock()
        return self.__dict__.setdefault("_keeper", made)  # type: ignore[no-any-return]

    def encode(self, text: Any, pair: Any, flags: int, as_array: bool) -> Any:
        if pair is None and type(text) is str and (length := len(text)) <= DIRECT_LENGTH_MAX:
            try:
                if length < LENGTH_MIN or text.isascii() or not (stored := self.takes_any_form and storage(text)):
                    form, size = 0, len(data := text.encode())
                else:
                    form, data, size = stored
                worker = self.idle.pop()
            except (UnicodeEncodeError, IndexError):
                pass
            else:
                # An exception loses the worker, which is always safe.
                count = worker.direct[flags | form](data, size)
                if count >= 0:
                    ids = worker.id_arrays[count].copy() if as_array else worker.ids[:count].tolist()
                    self.idle.append(worker)
                    return ids
                self.idle.append(worker)
        read = values.read_array if as_array else values.read_list
        return self.call(abi.CALL_ENCODE, read, **values.text_or_pair(text, pair, flags))

    def normalize(self, text: values.Text) -> bytes:
        """The text after the normalizer alone, in the file's alphabet."""
        return self.call(abi.CALL_NORMALIZE, values.read_bytes, text=values.utf8(text))
