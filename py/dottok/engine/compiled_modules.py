"""Compiles a WASM module for wasmtime once, and keeps the machine code for later processes.

What is kept is code that runs unchecked. So a file is used only if it is this user's own, nobody else can write it, and
its digest ties it to the module. Where files have no owner to check, nothing is kept.
"""

import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import wasmtime

from dottok.engine.wasm import NOT_OURS
from dottok.engine.wasmtime_objects import Engine, Module
from dottok.errors import TokError
from dottok.system.atomic import replacing
from dottok.system.folders import cache_folder

_DIGEST_SIZE = 32
_KEPT_COUNT_MAX = 16


@lru_cache(maxsize=8)
def compiled(code: bytes) -> tuple[wasmtime.Engine, wasmtime.Module]:
    if not code.startswith(b"\0asm"):
        raise TokError(NOT_OURS)
    config = wasmtime.Config()
    # The compiler's thread pool would not survive a fork.
    config.parallel_compilation = False
    engine = Engine(config)
    if not hasattr(os, "geteuid"):
        return engine, _compile(engine, code)

    path = cache_folder() / "wasmtime" / hashlib.sha256(code).hexdigest()
    # wasmtime refuses what another version made, or for another processor.
    with suppress(OSError, wasmtime.WasmtimeError):
        return engine, Module.deserialize(engine, _read_private(path))
    module = _compile(engine, code)
    with suppress(OSError):
        _write_private(path, bytes(module.serialize()))
    return engine, module


def _compile(engine: wasmtime.Engine, code: bytes) -> wasmtime.Module:
    try:
        module = Module(engine, code)
    except wasmtime.WasmtimeError as error:
        raise TokError("the WASM module is damaged or cut short: make it again with `dottok build`") from error
    if module.imports or not {"memory", "dottok_open"} <= {export.name for export in module.exports}:
        raise TokError(NOT_OURS)
    return module


def _digest(path: Path, machine_code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + machine_code).digest()


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077


def _read_private(path: Path) -> bytes:
    if _is_private(path.parent.stat()):
        with open(path, "rb", buffering=0) as file:
            if _is_private(os.fstat(file.fileno())):
                digest, machine_code = file.read(_DIGEST_SIZE), file.readall()
                if digest == _digest(path, machine_code):
                    return machine_code
    raise PermissionError(path)


def _write_private(path: Path, machine_code: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not _is_private(path.parent.stat()):
        return
    path.unlink(missing_ok=True)  # Or the new file would inherit its permissions.
    with replacing(path) as file:
        os.fchmod(file.fileno(), 0o600)
        file.write(_digest(path, machine_code) + machine_code)
    for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-_KEPT_COUNT_MAX]:
        old.unlink()
