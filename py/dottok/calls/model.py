"""The model inside a tokenizer, as `tokenizers` describes it."""

from __future__ import annotations

from typing import NamedTuple

from dottok.format import Container, Field, Kind, ModelKind


class Model(NamedTuple):
    #: "bpe", "unigram", "wordpiece", "wordlevel" or "length_max".
    type: str
    #: The number of its own tokens, without those that were only added.
    vocab_size: int
    continuing_subword_prefix: str | None


def read_model(data: bytes, vocab_size: int | None, added_ids: set[int]) -> Model:
    """In a file that doesn't record `vocab_size`, the added tokens with the highest ids count as only added."""
    container = Container.from_bytes(data)
    record = container[Kind.MODEL]
    if vocab_size is None:
        vocab_size = next((id + 1 for id in reversed(range(record[Field.VOCAB_SIZE])) if id not in added_ids), 0)
    prefix = bytes(container[Kind.PREFIX]).decode(errors="replace")
    return Model(ModelKind(record[Field.KIND]).name.lower(), vocab_size, prefix or None)
