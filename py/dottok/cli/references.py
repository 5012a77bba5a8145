"""For `dottok verify`: a source as its own library reads it. None of these libraries is a dependency."""

from __future__ import annotations

import json
import re
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from dottok.converter.readers.auto_tokenizer.classes import class_of, own_code
from dottok.converter.readers.auto_tokenizer.followed import load_auto_tokenizer
from dottok.converter.readers.auto_tokenizer.published import read_published, splits_special_tokens
from dottok.converter.readers.gguf.corrections import correct
from dottok.converter.readers.gguf.fields import PREFIX, Fields
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.rank_file import parse_ranks, split_regex
from dottok.converter.readers.recognition import Recognized, SourceKind, recognize
from dottok.converter.readers.rwkv_vocab import parse_rwkv_vocab
from dottok.converter.readers.vocab_files import bpe_family, wordpiece_family
from dottok.converter.sources import Source, load_source
from dottok.converter.sources.openai import ENCODING
from dottok.errors import TokError

T = TypeVar("T")

_GGUF_PADDING, _GGUF_STRING = 4096, 8
_TOKENIZERS = "'tokenizers>=0.23.3,<1'"


class Reference(NamedTuple):
    name: str
    encode: Callable[[str], list[int]]
    id_count: int
    #: The library adds no template and looks for no special token.
    plain_text: bool = False


def load_reference(
    source: str, revision: str | None, pattern: str | None, subfolder: str | None = None, follow: str | None = None
) -> Reference:
    loaded = load_source(source, revision, subfolder)
    try:
        reference = _guarded("its library", lambda: _auto_tokenizer(loaded) if follow else _load(loaded, pattern))
    except TokError as error:
        raise TokError(f"{loaded.label}: {error}") from None
    return reference._replace(encode=lambda text: _guarded(reference.name, lambda: reference.encode(text)))


def _guarded(name: str, work: Callable[[], T]) -> T:
    try:
        return work()
    except (KeyboardInterrupt, TokError):
        raise
    except BaseException as error:  # A Rust panic is no Exception.
        reason = " ".join(str(error).split())[:200]
        raise TokError(f"{name} failed ({reason}); verify with other input, or without --against") from None


def _library(module: str, requirement: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise TokError(f"comparing with this source needs its library: pip install {requirement}") from None


def _load(source: Source, pattern: str | None) -> Reference:
    folder = ModelFolder(source)
    found = recognize(source.data, folder)
    cls = class_of(folder) if folder.whole_model and not own_code(folder) else None
    match found.kind:
        case SourceKind.SENTENCEPIECE | SourceKind.VOCAB_JSON if cls and (
            cls.in_python or found.kind == SourceKind.SENTENCEPIECE
        ):
            return _auto_tokenizer(source)
        case SourceKind.GGUF:
            return _llama_cpp(found.content, pattern)
        case SourceKind.RWKV_VOCAB:
            return _longest_match({token: id for id, token in parse_rwkv_vocab(found.content).items()})
        case SourceKind.TOKENIZER_JSON:
            return _tokenizers(found, folder)
        case SourceKind.SENTENCEPIECE:
            processor = _library("sentencepiece", "sentencepiece").SentencePieceProcessor(model_proto=found.content)
            return Reference("sentencepiece", processor.encode, processor.vocab_size(), plain_text=True)
        case SourceKind.RANK_FILE | SourceKind.ENCODING:
            pattern = folder.json(ENCODING)["pattern"].value or pattern
            ranks = {token: rank for rank, token in parse_ranks(found.content).items()}
            tiktoken = _library("tiktoken", "tiktoken")
            encoding = tiktoken.Encoding("", pat_str=split_regex(pattern), mergeable_ranks=ranks, special_tokens={})
            return Reference("tiktoken", encoding.encode_ordinary, encoding.n_vocab, plain_text=True)
        case SourceKind.TEKKEN:
            return _mistral_common(found.content)
        case SourceKind.LENGTH_MAX:
            return _greedy_matcher(found.document)
        case SourceKind.VOCAB_TXT:
            return _transformers(wordpiece_family(found.content, folder), "vocab.txt", found.content, folder)
        case SourceKind.VOCAB_JSON:
            return _transformers(bpe_family(found.document, folder, pattern), "vocab.json", found.content, folder)


def _auto_tokenizer(source: Source) -> Reference:
    tokenizer = load_auto_tokenizer(source)
    return Reference("AutoTokenizer", lambda text: tokenizer.encode(text, verbose=False), len(tokenizer))


def _llama_cpp(header: bytes, pattern: str | None) -> Reference:
    program = shutil.which("llama-tokenize")
    if program is None:
        raise TokError("comparing with a GGUF needs llama.cpp's `llama-tokenize` on the PATH; install llama.cpp")
    directory = tempfile.TemporaryDirectory()
    fields = Fields(header)
    correct(fields, pattern)
    # The header as a whole file: it counts no tensors, and is padded to where they would start.
    whole = header[:8] + bytes(8) + header[16:] + bytes(_GGUF_PADDING)
    Path(directory.name, "model.gguf").write_bytes(_with_texts(whole, Fields(header), fields))

    def encode(text: str) -> list[int]:
        command = [program, "--model", "model.gguf", "--stdin", "--no-escape", "--ids", "--log-disable"]
        done = subprocess.run(command, cwd=directory.name, input=text.encode(), capture_output=True, check=True)
        ids: list[int] = json.loads(done.stdout)
        return ids

    return Reference("llama.cpp", encode, len(fields.texts("tokens")))


def _with_texts(file: bytes, stated: Fields, corrected: Fields) -> bytes:
    """The corrected values come first, and the keys of the stated ones are spoiled in place."""
    order = ">" if file[4:6] == b"\0\0" else "<"
    [count], added = struct.unpack_from(order + "Q", file, 16), b""
    for name in ("model", "pre"):
        if (value := corrected.blob(name)) != stated.blob(name):
            key = struct.pack(order + "Q", len(PREFIX + name)) + (PREFIX + name).encode()
            file = file.replace(key, key[:-1] + b"_", 1)
            added += key + struct.pack(order + "IQ", _GGUF_STRING, len(value)) + value
            count += 1
    return file[:16] + struct.pack(order + "Q", count) + added + file[24:]


def _longest_match(ids: dict[bytes, int]) -> Reference:
    """RWKV has no library for its vocabulary, so this is its definition, written plainly."""
    size_max = max(map(len, ids))

    def encode(text: str) -> list[int]:
        data, start, found = text.encode(), 0, []
        while start < len(data):
            token = next(token for size in range(size_max, 0, -1) if (token := data[start : start + size]) in ids)
            found.append(ids[token])
            start += len(token)
        return found

    return Reference("a plain greedy matcher", encode, max(ids.values()) + 1, plain_text=True)


def _tokenizers(found: Recognized, folder: ModelFolder) -> Reference:
    """The file, with what the model's publisher set beside it."""
    if found.document.get("version") == "2.0":
        raise TokError('tokenizers 0.23 cannot read the "2.0" dialect; compare with the file that it was saved from')
    tokenizers = _library("tokenizers", _TOKENIZERS)
    if not tokenizers.__version__.startswith("0."):
        raise TokError(f"tokenizers {tokenizers.__version__} is not the reference: pip install {_TOKENIZERS}")
    cls = class_of(folder, is_byte_level='"ByteLevel"' in found.content)
    changes = read_published(found.document, cls, folder)[1]
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(found.document | changes) if changes else found.content)
    tokenizer.encode_special_tokens = splits_special_tokens(folder)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if getattr(tokenizer.model, "dropout", None):
        tokenizer.model.dropout = None
    id_count = max(tokenizer.get_vocab().values(), default=-1) + 1
    return Reference(f"tokenizers {tokenizers.__version__}", lambda text: tokenizer.encode(text).ids, id_count)


def _mistral_common(text: str) -> Reference:
    tekken = _library("mistral_common.tokens.tokenizers.tekken", "mistral-common")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "tekken.json")
        path.write_bytes(text.encode())
        tokenizer = tekken.Tekkenizer.from_file(path)
    return Reference("mistral-common", lambda text: tokenizer.encode(text, False, False), tokenizer.n_words, True)


def _transformers(family: str, file_name: str, text: str, folder: ModelFolder) -> Reference:
    transformers = _library("transformers", "transformers")
    transformers.logging.set_verbosity_error()
    files = {name: folder.text(name) or "" for name in folder.names() if "/" not in name} | {file_name: text}
    with tempfile.TemporaryDirectory() as directory:
        for name, content in files.items():
            Path(directory, name).write_bytes(content.encode())
        tokenizer = getattr(transformers, f"{family}Tokenizer").from_pretrained(directory)
    return Reference("transformers", tokenizer.encode, len(tokenizer))


def _greedy_matcher(document: dict[str, Any]) -> Reference:
    """Length-max has no library, so this is its definition, written plainly."""
    ids: dict[str, int] = document["vocab"]
    special = ["<pad>", "<unk>", "<bos>", "<eos>", *(document.get("special_tokens") or ())]
    splitter = re.compile(f"({'|'.join(map(re.escape, sorted(special, key=len, reverse=True)))})")

    def encode(text: str) -> list[int]:
        found = []
        for index, part in enumerate(splitter.split(text)):
            spelled = part.encode().decode("latin-1")
            if index % 2:
                found.append(ids[part] if part in ids else ids[spelled])
                continue
            start = 0
            while start < len(spelled):
                keys = (spelled[start : start + size] for size in range(document["max_token_len"], 0, -1))
                key = next((key for key in keys if key in ids), spelled[start])
                found.append(ids.get(key, ids["<unk>"]))
                start += len(key)
        return found

    return Reference("a plain greedy matcher", encode, max(ids.values()) + 1)
