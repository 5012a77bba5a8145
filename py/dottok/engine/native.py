"""The core as a shared library, called through cffi. The GIL is released during each call."""

import mmap
from contextlib import suppress
from functools import partial
from typing import Any

from dottok.engine.worker import ARRAYS, OUTPUT_SIZE, SCRATCH_SIZE, STEP_SIZE_MAX, Reply, Request, Worker, error_of
from dottok.errors import OutOfMemoryError, TokError
from dottok.lib import abi
from dottok.lib.abi import ffi
from dottok.system.bundled import NATIVE_LIBRARY

# Loading is part of the import, so that opening a tokenizer doesn't wait for it.
try:
    library, _failure = ffi.dlopen(NATIVE_LIBRARY), ""
except OSError as error:
    library, _failure = None, str(error)

_NOTHING = memoryview(b"")
_NO_WORDS = _NOTHING.cast("I")
_ARRAY_TYPES = {1: ffi.typeof("char[]"), 4: ffi.typeof("uint32_t[]")}
_REQUEST = ffi.typeof("dottok_request *")


def pointer_to(buffer: memoryview) -> Any:
    """A bare pointer: CPython 3.11 can crash when it collects a cycle in which a memoryview is still lent out."""
    return ffi.from_buffer(buffer) + 0


def _destructor(library: Any, name: str) -> Any:
    """A C function, as one written in Python could swallow a Ctrl-C. It holds its library, which cffi would unload."""
    destructor: Any = partial(getattr(library, name))
    destructor.library = library
    return destructor


def _raised(error: Any) -> TokError:
    return error_of(error.status, error.detail, ffi.unpack(error.message, error.message_size))


class NativeBackend:
    shares_objects = True

    def __init__(self, data: bytes | None, cache_size: int, path: str | None = None) -> None:
        """Uses the bundled library, unless `path` names another."""
        self.library = library if path is None else ffi.dlopen(path)
        if self.library is None:
            raise TokError(f'the native library did not load: reinstall dottok, or use backend="wasm" ({_failure})')
        self.data, self.tokenizer = data, ffi.NULL
        if data is not None:
            error = ffi.new("dottok_error *")
            settings = ffi.new("dottok_settings *", {"cache_size": cache_size, "borrows_file": 1})
            if not (opened := self.library.dottok_managed_open(data, len(data), settings, error)):
                raise _raised(error)
            self.tokenizer = ffi.gc(opened, _destructor(self.library, "dottok_managed_free"))

    def new_worker(self) -> Worker:
        return NativeWorker(self)


class NativeWorker(Worker):
    def __init__(self, backend: NativeBackend) -> None:
        self._backend = backend
        self._library = library = backend.library
        self._reply, self._error = ffi.new("dottok_reply *"), ffi.new("dottok_error *")
        if not (worker := library.dottok_managed_take_worker(backend.tokenizer, self._error)):
            raise _raised(self._error)
        self.pointer = ffi.gc(worker, _destructor(library, "dottok_managed_return_worker"))
        if encoder := library.dottok_worker_encoder(worker):
            self._prepare_direct_calls(encoder)

    def _prepare_direct_calls(self, encoder: Any) -> None:
        try:
            # A private mapping, because the default one would stay shared with the child of a fork.
            self._pages = pages = mmap.mmap(-1, OUTPUT_SIZE + SCRATCH_SIZE, access=mmap.ACCESS_COPY)
        except OSError:
            raise OutOfMemoryError from None
        with suppress(OSError, AttributeError):
            pages.madvise(mmap.MADV_NOHUGEPAGE)
        library, output = self._library, memoryview(pages)[:OUTPUT_SIZE]
        library.dottok_encoder_set_scratch(encoder, pointer_to(output) + OUTPUT_SIZE, SCRATCH_SIZE)
        ids = ffi.cast("uint32_t *", pointer_to(output))

        def prepared(size: int, flags: int) -> Any:
            return ffi.new("dottok_prepared *", (encoder, ids, size // 4, flags))

        def direct_call(name: str) -> Any:
            try:
                return getattr(library, f"dottok_{name}_prepared")
            except (AttributeError, ffi.error):  # The library was built without that feature.
                return lambda *_: -1

        encode, step, self.reply_step = map(direct_call, ("encode", "decode", "reply"))
        self.offer_direct_calls(
            output, lambda flags: partial(encode, prepared(OUTPUT_SIZE, flags)), step, prepared(STEP_SIZE_MAX, 0)
        )

    def call(self, number: int, request: Request) -> Reply:
        fields: dict[str, Any] = {"call": number}
        for name, given in request.items():
            if name in ARRAYS:
                length_name, item_size = ARRAYS[name]
                fields[name] = ffi.from_buffer(_ARRAY_TYPES[item_size], given)
                fields[length_name] = len(fields[name])
            else:
                fields[name] = given
        reply = self._reply
        if self._library.dottok_worker_call(self.pointer, ffi.new(_REQUEST, fields), reply, self._error) != abi.OK:
            # Held by a traceback, an array keeps its buffer from being resized, and can crash the collector.
            fields.clear()
            raise _raised(self._error)
        count, item_size, word_count, handle = reply.count, reply.item_size, reply.word_count, reply.handle
        return Reply(
            memoryview(ffi.buffer(reply.data, count * item_size)) if item_size and count else _NOTHING,
            count,
            memoryview(ffi.buffer(reply.words, 4 * word_count)).cast("I") if word_count else _NO_WORDS,
            ffi.gc(handle, _destructor(self._library, "dottok_managed_drop")) if handle else None,
        )

    def reset(self) -> bool:
        self._library.dottok_worker_reset(self.pointer)
        return True
