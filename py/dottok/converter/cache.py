"""The cache of converted tokenizers behind `Tokenizer.from_pretrained`.

An entry is named by a digest of the source's bytes and of the converter's code, so it can't go stale. It appears
atomically, and two processes that both make it write the same bytes, so there is no lock.

Finding and hashing those bytes takes far longer than opening the entry. So a shortcut names the entry by what is known
without reading: a Hub commit, or what the file system says of each file.
"""

import hashlib
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from dottok.converter.conversion import convert
from dottok.converter.sources import holds_tok, load_source
from dottok.converter.sources.stamps import library_stamp, source_stamp
from dottok.errors import TokError
from dottok.format import Container, Kind
from dottok.format.packing import unpacked
from dottok.system import bundled
from dottok.system.atomic import write_atomically
from dottok.system.folders import cache_folder

T = TypeVar("T")


def open_converted(
    source: str | os.PathLike[str],
    revision: str | None,
    open_bytes: Callable[[bytes], T],
    subfolder: str | None = None,
    follow: str | None = None,
    pattern: str | None = None,
) -> T:
    folder = cache_folder()
    stamp = source_stamp(source, revision, subfolder, follow)
    shortcut = folder / "shortcuts" / stamp if stamp and pattern is None else None
    if shortcut:
        # A missing or damaged shortcut or entry is made again.
        with suppress(OSError, ValueError, TypeError):
            return open_bytes((folder / shortcut.read_text("ascii")).read_bytes())

    loaded = load_source(source, revision, subfolder)
    if holds_tok(loaded.data) and follow is None and pattern is None:
        return open_bytes(unpacked(loaded.data))
    options = (pattern, follow, follow and library_stamp("transformers"))
    key = _converter_digest() + repr((loaded.digest(), *options)).encode()
    entry = folder / f"{hashlib.sha256(key).hexdigest()}.tok"
    try:
        data = entry.read_bytes()
        Container.from_bytes(data, only=[Kind.MODEL])
    except (OSError, TokError):
        data = convert(loaded, follow=follow, pattern=pattern)
        _keep(folder, entry, data)
    if shortcut and not loaded.may_lack_files:
        _keep(folder, shortcut, entry.name.encode())
    return open_bytes(data)


def _keep(folder: Path, path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        if path.parent == folder:
            _warn_once(folder, error.strerror)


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
    files = [Path(bundled.NATIVE_LIBRARY), *sorted([*package.glob("format/*"), *package.glob("converter/**/*")])]
    digest = hashlib.sha256()
    for path in files:
        if path.is_file() and path.parent.name != "__pycache__":
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()
