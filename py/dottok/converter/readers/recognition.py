"""Tells a source's kind from its content, and hands it to that kind's reader."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from dottok.converter.readers.auto_tokenizer.classes import class_of
from dottok.converter.readers.auto_tokenizer.differences import find_differences
from dottok.converter.readers.auto_tokenizer.published import (
    read_published,
    splits_special_tokens,
    stop_matching_special_tokens,
)
from dottok.converter.readers.auto_tokenizer.python_classes import read_wav2vec2
from dottok.converter.readers.auto_tokenizer.sentencepiece_folders import read_sentencepiece_folder
from dottok.converter.readers.file_content import json_of, refuse_web_page, text_of, unpack
from dottok.converter.readers.gguf import read_gguf
from dottok.converter.readers.json_values import Node
from dottok.converter.readers.length_max import read_length_max
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.model_settings import add_model_settings, add_role_tokens, add_word_ends
from dottok.converter.readers.rank_file import is_rank_file, read_encoding, read_rank_file
from dottok.converter.readers.rwkv_vocab import is_rwkv_vocab, read_rwkv_vocab
from dottok.converter.readers.sentencepiece_model import is_sentencepiece
from dottok.converter.readers.tekken import read_tekken
from dottok.converter.readers.vocab_files import is_vocab_txt, read_vocab_json, read_vocab_txt
from dottok.converter.sources import Source, gguf_header
from dottok.converter.sources.openai import ENCODING
from dottok.converter.spec import Spec
from dottok.errors import TokError, brief

_KNOWN = (
    "a tokenizer.json, a GGUF, a SentencePiece model, a rank file, tekken.json, vocab.json, or a vocab.txt with [UNK]"
)
#: JSON files that are often given by mistake, each with keys that give it away.
_NEIGHBOURS = {
    "a tokenizer_config.json": ("tokenizer_class", "added_tokens_decoder", "model_max_length", "do_lower_case"),
    "a model's config.json": ("architectures", "model_type", "hidden_size"),
    "a generation_config.json": ("eos_token_id", "bos_token_id", "do_sample"),
    "a special_tokens_map.json": ("unk_token", "eos_token", "bos_token", "pad_token", "additional_special_tokens"),
    "a chat template": ("chat_template",),
    "an index of weights": ("weight_map",),
}


class SourceKind(Enum):
    TOKENIZER_JSON = auto()
    SENTENCEPIECE = auto()
    RANK_FILE = auto()
    TEKKEN = auto()
    LENGTH_MAX = auto()
    VOCAB_TXT = auto()
    VOCAB_JSON = auto()
    RWKV_VOCAB = auto()
    GGUF = auto()
    #: A rank file that comes with its pattern and special tokens.
    ENCODING = auto()


_TAKE_A_PATTERN = (SourceKind.RANK_FILE, SourceKind.VOCAB_JSON, SourceKind.GGUF)
_READ_BY_CLASSES = (SourceKind.TOKENIZER_JSON, SourceKind.SENTENCEPIECE, SourceKind.VOCAB_TXT, SourceKind.VOCAB_JSON)


class Recognized(NamedTuple):
    kind: SourceKind
    #: Without its wrappers: bytes for SentencePiece and GGUF, and text for the others.
    content: Any
    #: The parsed JSON, if it is JSON.
    document: Any = None


def read_source(source: Source, pattern: str | None, special_tokens: Mapping[str, int | None]) -> Spec:
    folder = ModelFolder(source)
    kind, content, document = recognize(source.data, folder)
    if (special_tokens and kind != SourceKind.RANK_FILE) or (pattern is not None and kind not in _TAKE_A_PATTERN):
        option = "--special is" if pattern is None else "--pattern and --special are"
        raise TokError(f"{option} for tiktoken rank files and their like; this source states its own")
    cls = class_of(folder, is_byte_level=kind == SourceKind.TOKENIZER_JSON and '"ByteLevel"' in content)
    match kind:
        case SourceKind.GGUF:
            return read_gguf(content, pattern)
        case SourceKind.ENCODING:
            return read_encoding(content, folder.json(ENCODING))
        case SourceKind.TOKENIZER_JSON:
            spec, changes = read_published(document, cls, folder)
            document |= changes
        case SourceKind.SENTENCEPIECE:
            spec = read_sentencepiece_folder(content, cls, folder)
        case SourceKind.RANK_FILE:
            spec = read_rank_file(content, pattern, special_tokens)
            folder.add_listed_tokens(spec)
        case SourceKind.TEKKEN:
            spec = read_tekken(document)
        case SourceKind.LENGTH_MAX:
            spec = read_length_max(document)
        case SourceKind.VOCAB_TXT:
            spec = read_vocab_txt(content, folder)
        case SourceKind.VOCAB_JSON if cls and cls.name == "Wav2Vec2CTC":
            spec = read_wav2vec2(Node(document), cls, folder)
        case SourceKind.VOCAB_JSON:
            spec = read_vocab_json(document, folder, pattern)
        case SourceKind.RWKV_VOCAB:
            spec = read_rwkv_vocab(content)
            folder.add_listed_tokens(spec)
    add_model_settings(spec, folder, cls if kind in _READ_BY_CLASSES else None)
    if kind == SourceKind.TOKENIZER_JSON:
        spec.notes += find_differences(spec, document, cls, folder)
        add_role_tokens(spec, folder, cls)
        if cls and cls.name == "CLIP":
            add_word_ends(spec)
    if kind in _READ_BY_CLASSES and splits_special_tokens(folder):
        stop_matching_special_tokens(spec)
    spec.notes += folder.notes
    return spec


def recognize(data: bytes, folder: ModelFolder) -> Recognized:
    data = unpack(data)
    if data.startswith(gguf_header.MAGIC):
        return Recognized(SourceKind.GGUF, data)
    if is_sentencepiece(data):
        return Recognized(SourceKind.SENTENCEPIECE, data)
    text = text_of(data)
    start = text[:4096].lstrip()
    if not start.startswith(("{", "[")) or not _opens_json(start):
        if is_rank_file(text):
            return Recognized(SourceKind.ENCODING if ENCODING in folder.names() else SourceKind.RANK_FILE, text)
        if is_rwkv_vocab(text):
            return Recognized(SourceKind.RWKV_VOCAB, text)
        if is_vocab_txt(text, folder):
            return Recognized(SourceKind.VOCAB_TXT, text)
        refuse_web_page(text)
        if start.startswith("#version"):
            raise TokError("this is a merges.txt; give the vocab.json beside it, or their folder")
        if start:
            first_line = brief(start.partition("\n")[0])
            raise TokError(f"this is no tokenizer (it starts with {first_line}); give {_KNOWN}")
    document = json_of(text)
    return Recognized(_json_kind(document), text, document)


def _opens_json(start: str) -> bool:
    """A vocab.txt may start with a bracket too, as in [PAD]."""
    return start[0] == "{" or start[1:].lstrip()[:1] in ("", *'[]{"0123456789')


def _json_kind(document: Any) -> SourceKind:
    if not isinstance(document, dict):
        raise TokError(f"this JSON is {brief(document)}, not a tokenizer; give the model's tokenizer.json")
    if isinstance(document.get("model"), dict):
        return SourceKind.TOKENIZER_JSON
    if document.get("algorithm") == "length-max":
        return SourceKind.LENGTH_MAX
    if isinstance(document.get("vocab"), list) and isinstance(document.get("config"), dict):
        return SourceKind.TEKKEN
    all_numbers = all(type(value) is int for value in document.values())
    for what, keys in _NEIGHBOURS.items():
        if any(key in document for key in keys) and not (all_numbers and any(len(key) == 1 for key in document)):
            raise TokError(f"this is {what}, not a tokenizer; give the tokenizer.json beside it, or their folder")
    if document and all_numbers:
        return SourceKind.VOCAB_JSON
    if isinstance(document.get("error"), str):
        raise TokError(f"this is a server's error message ({brief(document['error'])}); download the file again")
    keys_shown = ", ".join(map(brief, list(document)[:4])) or "none"
    raise TokError(f"this JSON is not a tokenizer: it has no model (its keys: {keys_shown}); give a tokenizer.json")
