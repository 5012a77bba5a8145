"""One opened tokenizer for any number of threads: it lends each call an encoder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from dottok.engine import native, values
from dottok.engine.backend import Argument, Backend
from dottok.engine.encoder import DIRECT_LENGTH_MAX, Encoder, OpenFile
from dottok.engine.strings import LENGTH_MIN, storage
from dottok.engine.values import utf8
from dottok.errors import OutOfMemoryError, TokError
from dottok.lib import abi
from dottok.system import bundled

T = TypeVar("T")

_CACHE_SIZE_MAX = 1 << 30


def id_capacity(size: int, texts: int = 1) -> int:
    """Room for the ids of `size` bytes. Only a normalizer that lengthens nearly all of a text needs more."""
    return size + size // 2 + 8 * texts


def _backend_maker(backend: str, module: bytes | None) -> Callable[[], Backend]:
    if backend == "native":
        return native.NativeBackend
    if backend != "wasm":
        raise TokError(f'backend must be "native" or "wasm", not {backend!r}')
    from dottok.engine.wasm import WasmBackend

    if module is None:
        with open(bundled.WASM_MODULE, "rb") as file:
            module = file.read()
    return partial(WasmBackend, module)


class Core:
    """Idle encoders wait in a list, whose `pop` and `append` are atomic. With no lock, a fork can't deadlock it, and an
    encoder keeps its warm cache when its thread ends.
    """

    def __init__(
        self, data: bytes, backend: str = "native", module: bytes | None = None, cache_size: int | None = None
    ) -> None:
        self._data = data
        size = (
            abi.ENCODER_SIZE
            if cache_size is None
            else values.whole_number(cache_size, "cache_size", 0, _CACHE_SIZE_MAX)
        )
        self._encoder_size = max(size, abi.ENCODER_SIZE_MIN)
        self._make_backend = _backend_maker(backend, module)
        #: Whether the core takes a str as Python keeps it.
        self.takes_any_form = backend == "native"
        self._shared_file: OpenFile | None = None
        self.idle = [self._new_encoder()]

    def _new_encoder(self) -> Encoder:
        try:
            file = self._shared_file or OpenFile(self._make_backend(), self._data, self._encoder_size)
            if file.backend.shared:
                self._shared_file = file
            return Encoder(file)
        except MemoryError:
            raise OutOfMemoryError from None

    def use(self, work: Callable[[Encoder], T]) -> T:
        """Runs `work` with an encoder that no other call is using."""
        try:
            encoder = self.idle.pop()
        except IndexError:
            encoder = self._new_encoder()
        try:
            return work(encoder)
        except MemoryError:
            raise OutOfMemoryError from None
        finally:
            if encoder.reclaim():
                self.idle.append(encoder)

    def ask(self, name: str, arguments: Sequence[Argument], *, input_size: int = 0) -> int:
        """The result of a call that has no output."""
        return self.use(lambda encoder: encoder.call(name, arguments, input_size)[0])

    def fill(
        self,
        name: str,
        arguments: Sequence[Argument],
        read: Callable[[memoryview], T],
        *,
        item_size: int,
        capacity: int = 0,
        input_size: int = 0,
    ) -> T:
        """What `read` makes of a call's output, which it must copy."""
        return self.use(lambda encoder: read(encoder.call(name, arguments, input_size, item_size, capacity)[1]))

    def encode(self, text: Any, pair: Any, flags: int, as_array: bool) -> Any:
        # A short text takes less time than the general path's Python would. On any failure that path takes over.
        if pair is None and type(text) is str and (length := len(text)) <= DIRECT_LENGTH_MAX:
            try:
                if length < LENGTH_MIN or text.isascii() or not (stored := self.takes_any_form and storage(text)):
                    form, size = 0, len(data := text.encode())
                else:
                    form, data, size = stored
                encoder = self.idle.pop()
            except (UnicodeEncodeError, IndexError):
                pass
            else:
                # An exception loses the encoder, which is always safe.
                count = encoder.direct[flags | form](data, size)
                if count >= 0:
                    ids = encoder.id_arrays[count].copy() if as_array else encoder.ids[:count].tolist()
                    self.idle.append(encoder)
                    return ids
                self.idle.append(encoder)

        data = utf8(text)
        size = len(data)
        name = "dottok_encode"
        arguments: tuple[Argument, ...] = (data, size, flags)
        if pair is not None:
            second = utf8(pair)
            name, arguments = "dottok_encode_pair", (data, size, second, len(second), flags)
            size += len(second)
        read = values.read_array if as_array else values.read_list
        return self.fill(name, arguments, read, item_size=4, capacity=id_capacity(size), input_size=size)

    def normalize(self, text: values.Text) -> bytes:
        """The text after the normalizer alone, in the file's alphabet."""
        data = utf8(text)
        size = len(data)
        return self.fill("dottok_normalize", (data, size), bytes, item_size=1, capacity=4 * size, input_size=size)
