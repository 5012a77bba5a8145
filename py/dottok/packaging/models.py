"""The models of a package: their names, their files and the features that serve them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from dottok import building
from dottok.building import zig
from dottok.building.features import parse_features
from dottok.converter.cache import open_converted
from dottok.converter.writer.rewriting import rewrite
from dottok.errors import TokError
from dottok.format import FEATURES, Container, Kind
from dottok.format.metadata import parse_metadata
from dottok.packaging.job import Model
from dottok.tokenizer import FilePath, Tokenizer

_SPEED_FEATURES = {"simd", "fast"}
#: Only Python hands the core other encodings: the managed layer converts UTF-16 by itself.
_UNUSED_FEATURES = {"transcode"}
#: Such a file is named for its format, and its folder for the model.
_FORMAT_NAME = re.compile(r"(tokenizer|tekken|vocab|encoder|spiece|sentencepiece(\.bpe)?)")
_SUFFIX = re.compile(r"(\.(tok|json|txt|model|spm|tiktoken|gguf))?(\.gz)?$")
_NAME_LENGTH_MAX = 100


def load_models(sources: Sequence[FilePath], **options: str | None) -> tuple[Model, ...]:
    """`options` describe the sources, as for `convert`."""
    named: dict[str, FilePath] = {}
    for source in sources:
        name = model_name(source)
        if name in named:
            both = f"{os.fspath(named[name])} and {os.fspath(source)}"
            raise TokError(f"{both} would both be named {name!r}: convert one to a .tok of another name, and give that")
        named[name] = source
    return tuple(Model(name, _load(source, **options)) for name, source in named.items())


def model_name(source: FilePath) -> str:
    """The last part of a path or a Hub id, in lower case, because some file systems ignore case."""
    path = Path(os.path.abspath(source))
    name = _SUFFIX.sub("", path.name.lower(), count=1)
    if _FORMAT_NAME.fullmatch(name) and not path.name.lower().endswith((".tok", ".tok.gz")):
        name = path.parent.name.lower()
    return re.sub(r"[^a-z0-9._]+", "-", name)[:_NAME_LENGTH_MAX].strip("._-") or "model"


def _load(
    source: FilePath,
    revision: str | None = None,
    pattern: str | None = None,
    subfolder: str | None = None,
    follow: str | None = None,
) -> bytes:
    def checked(data: bytes) -> bytes:
        try:
            Tokenizer(data)
            # An app has no Jinja. So a file without a program gets one, and compiling warns of what the core can't run.
            compiled = rewrite(data, None) if _has_template(data) else data
            return data if _has_program(data) else compiled
        except TokError as error:
            raise TokError(f"{os.fspath(source)}: {error}") from None

    return open_converted(source, revision, checked, subfolder, follow, pattern)


def _has_template(tok: bytes) -> bool:
    return bool(parse_metadata(bytes(Container.from_bytes(tok)[Kind.METADATA]))["chat_templates"])


def _has_program(tok: bytes) -> bool:
    return all(Container.from_bytes(tok)[kind] for kind in (Kind.CHAT_PROGRAM, Kind.CHAT_FACTS, Kind.REPLY_SYNTAX))


class AllBut(set[str]):
    """Every call but some. Like every call, it has chat only for a model with a template."""


def asked_features(text: str | None, *, opens_any: bool = False) -> set[str]:
    """No names, or only some with a minus, stand for every call but those; with `opens_any`, for every feature."""
    names = (text or "").replace(",", " ").split()
    if text is not None and not (names and all(name.startswith("-") for name in names)):
        return parse_features(text)
    every = parse_features(",".join(["all", *names])) - _UNUSED_FEATURES
    return every if opens_any else AllBut(every - set(FEATURES))


def choose_features(models: Sequence[Model], asked: set[str]) -> tuple[str, ...]:
    """What the models need, at full speed, and the features asked for."""
    if isinstance(asked, AllBut) and not any(_has_template(model.data) for model in models):
        asked = asked - {"chat"}
    names = asked | _SPEED_FEATURES | building.preset(model.data for model in models)
    return tuple(name for name in zig.all_features() if name in names)
