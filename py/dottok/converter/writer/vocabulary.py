"""The sections that hold a model: its tokens, merges and scores."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from dottok.converter import spec
from dottok.converter.passes.vocabulary import Vocabulary
from dottok.errors import TokError
from dottok.format import Container, Kind
from dottok.format.layouts import runs_of


def write_vocabulary(container: Container, vocabulary: Vocabulary) -> None:
    texts, merges = vocabulary.texts, vocabulary.merges
    spelled = _spelled_by_merges(vocabulary)
    stored = [token_id for token_id in texts if token_id not in spelled]
    container[Kind.TOKEN_RUNS] = runs_of(stored)
    container[Kind.TOKEN_SIZES] = [len(texts[token_id]) for token_id in stored]
    container[Kind.TOKEN_BYTES] = b"".join(texts[token_id] for token_id in stored)
    container[Kind.MERGE_RUNS] = runs_of(result for _, _, result in merges)
    container[Kind.MERGE_LEFTS] = [left for left, _, _ in merges]
    container[Kind.MERGE_RIGHTS] = [right for _, right, _ in merges]
    container[Kind.MERGE_RANKS] = vocabulary.ranks
    if vocabulary.byte_ids:
        container[Kind.BYTE_IDS] = [vocabulary.byte_ids.get(byte, -1) + 1 for byte in range(256)]
    container[Kind.PREFIX] = vocabulary.prefix
    container[Kind.SUFFIX] = vocabulary.suffix


def _spelled_by_merges(vocabulary: Vocabulary) -> set[int]:
    """The tokens whose first mention is a merge that joins exactly their text."""
    texts = vocabulary.texts
    mentioned: set[int] = set()
    spelled: set[int] = set()
    for merge in vocabulary.merges:
        left, right, result = merge
        if result not in mentioned and texts[left] + texts[right] == texts[result]:
            spelled.add(result)
        mentioned.update(merge)
    return spelled


def write_scores(container: Container, model: spec.Unigram, vocab_size: int) -> None:
    scores = [*(model.scores.get(token_id, 0.0) for token_id in range(vocab_size)), model.unknown_score]
    count = len(scores)
    try:
        narrow = struct.pack(f"<{count}f", *scores)
    except OverflowError:
        raise TokError("a Unigram score is too large for 32 bits; scale the scores down") from None
    container[Kind.SCORES] = struct.unpack(f"<{count}I", narrow)
    rounded = struct.unpack(f"<{count}f", narrow)
    corrections = [exact - near for exact, near in zip(_bits(scores), _bits(rounded), strict=True)]
    if max(map(abs, corrections)) >= 1 << 31:
        raise TokError("a Unigram score is too close to 0 for 32 bits; round it to 0")
    if any(corrections) and not model.sentencepiece:
        container[Kind.SCORE_CORRECTIONS] = corrections


def _bits(numbers: Sequence[float]) -> tuple[int, ...]:
    return struct.unpack(f"<{len(numbers)}Q", struct.pack(f"<{len(numbers)}d", *numbers))
