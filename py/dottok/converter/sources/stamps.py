"""Tells, without reading a file or asking a server, that a source and the converter are as they were.

A file is told by its size, inode and both of its times. The time of the last status change moves on every write, and
no program can set it back.
"""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from dottok.converter.sources import OLLAMA, OPENAI
from dottok.converter.sources.folder import TEMPLATE_FOLDER
from dottok.converter.sources.ollama import model_files
from dottok.errors import TokError
from dottok.system import bundled

_COMMIT = re.compile("[0-9a-f]{40}")
#: Files that may belong to a tokenizer. The rest of a folder, such as weights and logs, is passed over.
_RELEVANT = re.compile(r"\.(json|jinja|txt|bpe|model(\.v.*)?|spm|tiktoken|gguf|gz)$", re.IGNORECASE)
#: A second write within one tick of the file system's clock would leave the times as they are.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000

_Stamp = tuple[str, int, int, int, int]


def source_stamp(source: object, revision: object, subfolder: object, follow: object) -> str | None:
    """None where only the bytes can tell, and for bad arguments, which loading the source will name."""
    with suppress(OSError, TokError, TypeError, ValueError):
        if isinstance(source, str | os.PathLike) and (state := _state(source, revision, subfolder)):
            library = follow and library_stamp("transformers")
            return hashlib.sha256(
                repr((state, revision, subfolder, follow, library, _converter())).encode()
            ).hexdigest()
    return None


def library_stamp(name: str) -> _Stamp | None:
    """Changes when the library is installed again, and is had without importing it."""
    found = find_spec(name)
    return _stamp(found.origin) if found and found.origin else None


def _state(source: str | os.PathLike[str], revision: object, subfolder: object) -> object:
    name = os.fspath(source)
    folder, last = os.path.split(path := os.path.expanduser(name))
    # `link/..` is not the link's own folder. A file's link stays, as its companions are read beside it.
    path = os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), last)
    if os.path.exists(path):
        return _local_state(path, str(subfolder or ""))
    if not isinstance(source, str):
        return None
    if name.startswith(OLLAMA):
        states = {key: _local_state(str(path), "") for key, path in model_files(name.removeprefix(OLLAMA)).items()}
        return all(states.values()) and states
    if name.startswith(OPENAI):
        return name, library_stamp("tiktoken")
    return (name, os.environ.get("HF_ENDPOINT")) if isinstance(revision, str) and _COMMIT.fullmatch(revision) else None


def _local_state(path: str, subfolder: str) -> object:
    is_folder = os.path.isdir(path)
    # Windows has no time of the last status change, and a pipe has other content each time.
    if os.name == "nt" or not (is_folder or os.path.isfile(path)):
        return None
    folder = os.path.join(path, subfolder.replace("\\", "/").strip("/")) if is_folder else os.path.dirname(path)
    stamps = sorted(_stamps(folder, _RELEVANT.search, TEMPLATE_FOLDER.__eq__))
    if not is_folder:
        stamps.append(_stamp(path))
    now = time.time_ns()
    is_settled = all(now - changed > (_TICK_NS if changed % 10**7 else _COARSE_TICK_NS) for *_, changed in stamps)
    return (path, stamps) if is_settled else None


@cache
def _converter() -> bytes:
    package = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    folders = (os.path.join(package, name) for name in ("converter", "format"))
    stamps = sorted(stamp for folder in folders for stamp in _stamps(folder, bool, "__pycache__".__ne__))
    return hashlib.sha256(repr((stamps, _stamp(bundled.NATIVE_LIBRARY))).encode()).digest()


def _stamps(folder: str, takes: Callable[[str], object], enters: Callable[[str], object]) -> Iterator[_Stamp]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from _stamps(entry.path, takes, enters) if enters(entry.name) else ()
            elif takes(entry.name):
                yield _stamp(entry.path)


def _stamp(path: str) -> _Stamp:
    status = os.stat(path)
    return path, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
