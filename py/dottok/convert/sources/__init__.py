"""Finds a source's files, in a folder or on the Hub, and reads each once. Nothing is parsed here."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from dottok.errors import TokError

SOURCE_SIZE_MAX = 512 << 20

#: In a folder, names choose the file, best first. Its content then chooses the reader.
_TOKENIZER_NAMES = (
    "tokenizer.json",
    "tekken*.json",
    "tokenizer.model",
    "*.model",
    "*.model.v*",
    "*.spm",
    "*.tiktoken",
    "*vocab.json",
    "encoder.json",
    "*vocab.txt",
    "*tokenizer.json",
)
TEMPLATE_FOLDER = "additional_chat_templates"
_SETTINGS_NAMES = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "config.json",
    "chat_template.jinja",
    "chat_template.json",
    f"{TEMPLATE_FOLDER}/*.jinja",
)
MERGES = "merges.txt"

_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_FILE_SUFFIX = re.compile(r"\.(json|txt|model|spm|tiktoken|gz|tok)$")


@dataclass(frozen=True)
class Source:
    """A tokenizer file and what lies beside it, as raw bytes."""

    #: What error messages call the file.
    label: str
    data: bytes
    #: By their usual names, such as `tokenizer_config.json`.
    companions: dict[str, bytes]
    #: The caller named a model, and not one of its files.
    whole_model: bool

    def digest(self) -> str:
        """A hash of everything here that can change the conversion."""
        parts = [bytes([self.whole_model]), self.data]
        for name, data in sorted(self.companions.items()):
            parts += [os.fsencode(name), data]
        total = hashlib.sha256()
        for part in parts:
            total.update(len(part).to_bytes(8, "little"))
            total.update(part)
        return total.hexdigest()


def load_source(source: str | os.PathLike[str], revision: str | None = None) -> Source:
    """Reads a file, a model folder or a Hub model. A path that exists is never taken for a Hub id."""
    name = os.fspath(source)
    if not isinstance(name, str):
        raise TypeError(f"the source must be a path or a Hub id, not {type(source).__name__}")
    if not name or "\0" in name:
        raise TokError(f"{name!r} is not a source; give a tokenizer file, a model folder or a Hub id")
    path = Path(os.path.expanduser(name))
    if not path.exists():
        if re.match("https?://", name):
            raise TokError(f"{name} is a URL; give the Hub id (owner/model), or download the file first")
        if not isinstance(source, str) or not _HUB_ID.fullmatch(name) or _FILE_SUFFIX.search(name):
            raise FileNotFoundError(2, "No such file or folder", name)
        return _load_from_hub(name, revision)
    if revision is not None:
        raise TokError(f"{name} is a local path, and a revision applies only to a Hub model")
    if path.is_dir():
        return _load_model(path, name)
    return Source(name, _read(path), _read_companions(path), whole_model=False)


def _load_from_hub(model_id: str, revision: str | None) -> Source:
    from dottok.convert.sources.hub import download

    folder = download(model_id, revision, [_TOKENIZER_NAMES[0], *_SETTINGS_NAMES])
    if not (folder / _TOKENIZER_NAMES[0]).exists():
        folder = download(model_id, revision, [*_TOKENIZER_NAMES, f"*{MERGES}", "vocab.bpe"])
    return _load_model(folder, model_id)


def _load_model(folder: Path, label: str) -> Source:
    # Hidden files are left out: macOS puts a ._tokenizer.model beside the real one on foreign disks.
    names = sorted(path.name for path in folder.iterdir() if not path.is_dir() and not path.name.startswith("."))
    plain_names = [name for name in names if not (name.endswith(".gz") and name.removesuffix(".gz") in names)]
    for pattern in _TOKENIZER_NAMES:
        found = [name for name in plain_names if fnmatchcase(name.lower().removesuffix(".gz"), pattern)]
        if len(found) > 1:
            raise TokError(f"{label} has several tokenizers ({', '.join(found)}); name the file that you want")
        if found:
            path = folder / found[0]
            return Source(os.path.join(label, path.name), _read(path), _read_companions(path), whole_model=True)
    raise TokError(
        f"{label} has no tokenizer: no tokenizer.json, tekken.json, *.model, *.tiktoken, vocab.json or vocab.txt;"
        " if it has another name or is in a subfolder, name that file"
    )


def _read_companions(path: Path) -> dict[str, bytes]:
    folder = path.parent
    companions = {}
    for pattern in _SETTINGS_NAMES:
        for found in [*sorted(folder.glob(f"{pattern}.gz")), *sorted(folder.glob(pattern))]:
            if not found.is_dir() and not found.name.startswith("."):
                companions[found.relative_to(folder).as_posix().removesuffix(".gz")] = _read(found)
    if path.name != _TOKENIZER_NAMES[0]:
        own_merges = path.name.partition("vocab")[0] + MERGES
        candidates = (folder / (name + suffix) for name in (own_merges, MERGES, "vocab.bpe") for suffix in ("", ".gz"))
        if merges := next((candidate for candidate in candidates if candidate.is_file()), None):
            companions[MERGES] = _read(merges)
    return companions


def _read(path: Path) -> bytes:
    chunks = []
    size = path.stat().st_size
    with path.open("rb") as file:
        # A pipe has no size, so count as well.
        while size <= SOURCE_SIZE_MAX and (chunk := file.read(16 << 20)):
            chunks.append(chunk)
            size = max(size, sum(map(len, chunks)))
    if size > SOURCE_SIZE_MAX:
        raise TokError(f"{path} is over the limit of {SOURCE_SIZE_MAX >> 20} MiB for a source; is it the weights?")
    return b"".join(chunks)
