"""A model's folder: which of its files is the tokenizer, and which belong to it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path, PurePosixPath

from dottok.converter.sources import gguf_header
from dottok.converter.sources.source import SOURCE_SIZE_MAX, Place, Source
from dottok.errors import TokError

#: Names choose the file, best first. Its content then chooses the reader.
TOKENIZER_NAMES = (
    "tokenizer.json",
    "tekken*.json",
    "tokenizer.model",
    "*.model",
    "*.model.v*",
    "source.spm",
    "*.spm",
    "*.tiktoken",
    "*vocab.json",
    "encoder.json",
    "*vocab.txt",
    "rwkv_vocab*.txt",
    "*tokenizer.json",
)
TEMPLATE_FOLDER = "additional_chat_templates"
SETTINGS_NAMES = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "config.json",
    "generation_config.json",
    "chat_template.jinja",
    "chat_template.json",
    "processor_config.json",
    f"{TEMPLATE_FOLDER}/*.jinja",
)
MERGES = "merges.txt"
#: Beside a SentencePiece model, it may give the pieces other ids.
VOCAB = "vocab.json"

_GGUF = "*.gguf"
#: A GGUF that has no tokenizer: an image encoder, or a later part of a split model.
_GGUF_PART = re.compile(r".*mmproj.*|.*-(?!0*1-)\d+-of-\d+\.gguf", re.IGNORECASE)
_NAMES_SHOWN = 12
_CHUNK_SIZE = 16 << 20


def load_file(path: Path, label: str) -> Source:
    data = read_file(path)
    is_whole = data.startswith(gguf_header.MAGIC)
    return Source(label, data, {} if is_whole else _read_companions(path), whole_model=False)


def load_folder(root: Path, label: str, place: Place) -> Source:
    folder = root / place.subfolder
    names = [path.name for path in folder.iterdir() if not path.is_dir()] if folder.is_dir() else []
    inner_label = os.path.join(label, place.subfolder) if place.subfolder else label
    name = choose_tokenizer(names, inner_label)
    if name is None:
        nearby = (path.relative_to(root).as_posix() for path in chain(*map(root.glob, ("*", "*/*", "*/*/*"))))
        raise no_tokenizer(inner_label, nearby)
    return replace(load_file(folder / name, os.path.join(inner_label, name)), whole_model=True, place=place)


def choose_tokenizer(names: Iterable[str], label: str) -> str | None:
    """Of the names of a folder's files."""
    names = set(names)
    plain_names = sorted(name for name in names if not (name.endswith(".gz") and name.removesuffix(".gz") in names))
    for pattern in (*TOKENIZER_NAMES, _GGUF):
        found = [name for name in plain_names if _matches(name, pattern)]
        if len(found) > 1:
            example = f", as in {label}/{found[0]}" if pattern == _GGUF else ""
            raise TokError(f"{label} has several tokenizers ({_listed(found)}); name the file that you want{example}")
        if found:
            return found[0]
    return None


def no_tokenizer(label: str, paths: Iterable[str]) -> TokError:
    """`paths` are those of all the model's files."""
    files = [PurePosixPath(path) for path in paths if not path.startswith(".")]
    found = {str(file.parent) for file in files if any(_matches(file.name, name) for name in (*TOKENIZER_NAMES, _GGUF))}
    if subfolders := sorted(found - {"."}):
        return TokError(
            f"{label} has no tokenizer, but these subfolders of the model do: {_listed(subfolders)};"
            " choose one with --subfolder (subfolder=)"
        )
    if found:
        return TokError(f"{label} has no tokenizer, but the model's own folder does; leave the subfolder out")
    return TokError(
        f"{label} has no tokenizer: no tokenizer.json, tekken.json, *.model, *.tiktoken, vocab.json, vocab.txt or"
        " *.gguf; if it has another name, name that file"
    )


def _matches(name: str, pattern: str) -> bool:
    # macOS puts a hidden ._tokenizer.model beside the real one on foreign disks.
    is_candidate = not name.startswith(".") and not (pattern == _GGUF and _GGUF_PART.fullmatch(name))
    return is_candidate and fnmatchcase(name.lower().removesuffix(".gz"), pattern)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + (", ..." if names[_NAMES_SHOWN:] else "")


def _read_companions(path: Path) -> dict[str, bytes]:
    folder = path.parent
    companions = {}
    is_sentencepiece = path.name.lower().removesuffix(".gz").endswith((".model", ".spm"))
    for pattern in (*SETTINGS_NAMES, *[VOCAB] * is_sentencepiece):
        for found in [*sorted(folder.glob(f"{pattern}.gz")), *sorted(folder.glob(pattern))]:
            if not found.is_dir() and not found.name.startswith("."):
                companions[found.relative_to(folder).as_posix().removesuffix(".gz")] = read_file(found)
    if path.name != TOKENIZER_NAMES[0]:
        own_merges = path.name.partition("vocab")[0] + MERGES
        candidates = (folder / (name + suffix) for name in (own_merges, MERGES, "vocab.bpe") for suffix in ("", ".gz"))
        if merges := next((candidate for candidate in candidates if candidate.is_file()), None):
            companions[MERGES] = read_file(merges)
    return companions


def read_file(path: Path) -> bytes:
    """The whole file, or the header of a GGUF."""
    size = path.stat().st_size
    with path.open("rb") as file:
        chunks = [file.read(len(gguf_header.MAGIC))]
        if chunks[0] == gguf_header.MAGIC:
            return gguf_header.read_header(str(path), file.read, size or None, start=chunks[0])
        # A pipe has no size, so count as well.
        while size <= SOURCE_SIZE_MAX and (chunk := file.read(_CHUNK_SIZE)):
            chunks.append(chunk)
            size = max(size, sum(map(len, chunks)))
    if size > SOURCE_SIZE_MAX:
        raise TokError(f"{path} is over the limit of {SOURCE_SIZE_MAX >> 20} MiB for a source; is it the weights?")
    return b"".join(chunks)
