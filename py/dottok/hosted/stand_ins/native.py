"""The core that Pyodide has at hand: the WASM module, in the host's own engine."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import dottok_host

from dottok.engine.wasm import WasmWorker
from dottok.engine.worker import Buffer, Worker


@cache
def _module() -> Any:
    return dottok_host.compile(files("dottok").joinpath("lib/dottok.wasm").read_bytes())


class _Instance:
    def __init__(self) -> None:
        self._instance = dottok_host.instantiate(_module())

    def function(self, name: str) -> Callable[..., int] | None:
        return getattr(self._instance.exports, name, None)

    def view(self, address: int, size: int) -> memoryview:
        return memoryview(self._instance.bytesAt(address, size).to_bytes())

    def write(self, address: int, data: Buffer) -> None:
        self._instance.bytesAt(address, len(data)).assign(data)


class NativeBackend:
    shares_objects = False

    def __init__(self, data: bytes | None, cache_size: int, path: None = None) -> None:
        self._data, self._cache_size = data, cache_size

    def new_worker(self) -> Worker:
        worker = WasmWorker(_Instance(), self._data, self._cache_size)
        # A direct call that fails leaves the work to a request.
        worker.direct = defaultdict(lambda: lambda *_: -1)  # type: ignore[assignment]
        return worker
