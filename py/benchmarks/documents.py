"""Cuts texts into the documents that workers read, and makes the inputs that could take more than linear time."""

import functools
import json
import random
from collections.abc import Iterable
from pathlib import Path

from .cache import cached_file
from .vocabularies import source_path

RUNS = {"letter": "a", "spaces": " ", "newlines": "\n", "digits": "7", "marks": "\u0301\u0316"}
HOSTILE_INPUTS = (*RUNS, "cjk", "token-prefixes")
FILLER_BYTES = 500_000
_FILLER_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz",) * 3 + ("абвгдежзиклмнопрстуя", "的一是不了人我在有他", "0123456789")


def read_texts(folder: Path) -> dict[str, bytes]:
    """NUL ends a document in the workers' files, so a text loses any that it has."""
    return {path.stem: path.read_bytes().replace(b"\0", b"") for path in sorted(folder.glob("*.txt"))}


def cut(text: bytes, size_bytes: int) -> list[bytes]:
    """Pieces of at most `size_bytes`, cut between characters."""
    pieces, start = [], 0
    while start < len(text):
        end = start + size_bytes
        while end < len(text) and text[end] & 0xC0 == 0x80:
            end -= 1
        pieces.append(text[start:end])
        start = end
    return pieces


def spread(documents: list[bytes], count: int) -> list[bytes]:
    return documents[:: max(1, len(documents) // count)][:count]


def save(documents: Iterable[bytes]) -> Path:
    """The file is named for its content, so its name is a key for whatever is derived from it."""
    data = b"".join(document + b"\0" for document in documents)
    return cached_file("documents", data, lambda path: path.write_bytes(data))


def load(path: Path) -> list[bytes]:
    return path.read_bytes().split(b"\0")[:-1]


@functools.cache
def filler(document_bytes: int) -> Path:
    """Made-up words. They let a library finish setting up, but are too few to fill its cache, or to teach it a text."""
    rng = random.Random(0)
    words = ["".join(rng.choices(rng.choice(_FILLER_ALPHABETS), k=rng.randint(2, 9))) for _ in range(2000)]
    gaps = (*[" "] * 12, ", ", ". ", ".\n")
    text = "".join(word + rng.choice(gaps) for word in rng.choices(words, k=FILLER_BYTES // 4))
    return save(cut(cut(text.encode(), FILLER_BYTES)[0], document_bytes))


def hostile_input(name: str, model: str, size_bytes: int) -> bytes:
    if name == "cjk":
        rng = random.Random(0)
        unit = "".join(chr(rng.randrange(0x4E00, 0x9FA6)) for _ in range(100_000))
    elif name == "token-prefixes":
        added = json.loads(source_path(model).read_bytes())["added_tokens"]
        unit = max((token["content"] for token in added if token["special"]), key=len)[:-1]
    else:
        unit = RUNS[name]
    return (unit.encode() * (size_bytes // len(unit.encode()) + 1))[:size_bytes].decode(errors="ignore").encode()
