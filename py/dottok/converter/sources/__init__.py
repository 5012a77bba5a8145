"""Finds a source's bytes: in a file, a folder, the Hub, Ollama's store or tiktoken. No tokenizer is read here."""

from __future__ import annotations

import os
import re
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

from dottok.converter.sources.folder import load_file, load_folder
from dottok.converter.sources.source import SOURCE_SIZE_MAX, Place, Source
from dottok.errors import TokError
from dottok.format import is_tok

__all__ = ["OLLAMA", "OPENAI", "SOURCE_SIZE_MAX", "Place", "Source", "holds_tok", "load_source"]

OLLAMA, OPENAI = "ollama:", "openai:"

_START_SIZE = 1 << 16
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_HUB_GGUF = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.gguf)", re.ASCII | re.IGNORECASE)
_FILE_SUFFIX = re.compile(r"\.(json|txt|model|spm|tiktoken|gz|tok|gguf)$", re.IGNORECASE)
#: No Hub model has such a name without an owner.
_OPENAI_NAME = re.compile(
    r"(gpt-(\d|oss)|chatgpt-|o\d(-|$)|text-(embedding|davinci)-|(davinci|babbage)-\d|[a-z]+\d+k(_|$))[\w.-]*",
    re.IGNORECASE,
)


def load_source(source: str | os.PathLike[str], revision: str | None = None, subfolder: str | None = None) -> Source:
    """A path that exists is never taken for anything else."""
    name = os.fspath(source)
    if not isinstance(name, str):
        raise TypeError(f"the source must be a path or a Hub id, not {type(source).__name__}")
    if not name or "\0" in name:
        raise TokError(f"{name!r} is not a source; give a tokenizer file, a model folder or a Hub id")
    inner = _inner_path(subfolder)
    path = Path(os.path.expanduser(name))
    if path.exists():
        if revision is not None:
            raise TokError(f"{name} is a local path, and a revision applies only to a Hub model")
        if path.is_dir():
            return load_folder(path, name, Place(str(path), None, inner))
        if inner:
            raise TokError(f"{name} is a file, and a subfolder applies only to a folder or a Hub model")
        return load_file(path, name)
    if re.match("https?://", name):
        raise TokError(
            f"{name} is a URL; give the Hub id (owner/model, or owner/model/file.gguf), or download the file first"
        )
    if isinstance(source, str):
        if name.lower().startswith((OLLAMA, OPENAI)):
            if revision is not None or inner:
                raise TokError(f"{name} is no Hub model, so it has no revision or subfolder; leave those out")
            return _load_named(name)
        if (gguf := _HUB_GGUF.fullmatch(name)) and not path.parent.is_dir():
            from dottok.converter.sources.hub_gguf import load_hub_gguf

            return load_hub_gguf(gguf[1], revision, str(PurePosixPath(inner, gguf[2])))
        if _HUB_ID.fullmatch(name) and not _FILE_SUFFIX.search(name):
            return _load_from_hub(name, revision, inner)
    raise FileNotFoundError(2, "No such file or folder", name)


def holds_tok(data: bytes) -> bool:
    """Whether this is a .tok already, gzipped or not."""
    with suppress(zlib.error):
        data = zlib.decompressobj(_GZIP_WINDOW).decompress(data[:_START_SIZE], _START_SIZE)
    return is_tok(data)


def _inner_path(subfolder: str | None) -> str:
    path = PurePosixPath((subfolder or "").replace("\\", "/").strip("/"))
    if ".." in path.parts or "\0" in str(path):
        raise TokError(f"the subfolder {subfolder!r} is not inside the model; give a path such as 'tokenizer'")
    return "/".join(path.parts)


def _load_named(name: str) -> Source:
    from dottok.converter.sources.ollama import load_ollama_model
    from dottok.converter.sources.openai import load_encoding

    rest = name.partition(":")[2]
    return load_ollama_model(rest, name) if name.lower().startswith(OLLAMA) else load_encoding(rest, name)


def _load_from_hub(model_id: str, revision: str | None, subfolder: str) -> Source:
    bare = model_id.removeprefix("openai/")
    advice = f"for OpenAI's tokenizer of that name, give {OPENAI}{bare.lower()}"
    if _OPENAI_NAME.fullmatch(model_id):
        raise TokError(f"{model_id} is not a file, a folder or a Hub id (owner/model); {advice}")
    from dottok.converter.sources.hub_model import load_hub_model

    try:
        return load_hub_model(model_id, revision, subfolder)
    except TokError as error:
        if _OPENAI_NAME.fullmatch(bare):
            raise TokError(f"{error}; {advice}") from error
        raise
