"""The cache of converted tokenizers behind `Tokenizer.from_pretrained`.

An entry is named by a digest of the source's bytes and of the converter's code, so it can't go stale. It appears
atomically, and two processes that both make it write the same bytes, so there is no lock.
"""

import hashlib
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from dottok.convert import convert
from dottok.convert.sources import load_source
from dottok.errors import TokError
from dottok.format import MAGIC
from dottok.system import bundled
from dottok.system.atomic import write_atomically
from dottok.system.folders import cache_folder

T = TypeVar("T")


def open_converted(source: str | os.PathLike[str], revision: str | None, open_bytes: Callable[[bytes], T]) -> T:
    loaded = load_source(source, revision=revision)
    if loaded.data.startswith(MAGIC):
        return open_bytes(loaded.data)
    entry = cache_folder() / f"{hashlib.sha256(_converter_digest() + loaded.digest().encode()).hexdigest()}.tok"
    # A missing or damaged entry is made again.
    with suppress(OSError, TokError):
        return open_bytes(entry.read_bytes())

    data = convert(loaded)
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(entry, data)
    except OSError as error:
        _warn_once(entry.parent, error.strerror)
    return open_bytes(data)


@cache
def _warn_once(folder: Path, reason: str | None) -> None:
    warnings.warn(
        f"the cache folder {folder} can't be written ({reason}), so every call converts again;"
        " set DOTTOK_CACHE to a folder that can",
        stacklevel=1,
    )


@cache
def _converter_digest() -> bytes:
    """Covers all that decides a conversion, the core included: it normalizes the added tokens."""
    package = Path(__file__).parents[1]
    files = [Path(bundled.NATIVE_LIBRARY), *sorted([*package.glob("format/*"), *package.glob("convert/**/*")])]
    digest = hashlib.sha256()
    for path in files:
        if path.is_file() and path.parent.name != "__pycache__":
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()
