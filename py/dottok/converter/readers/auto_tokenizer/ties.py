"""Looks for a text whose ids depend on how a Unigram model's scores are rounded.

`tokenizers` reads a score of its own file with an error in the last place, and a class that rebuilds the model reads it
exactly. That decides only between paths of the same pieces in another order, as in a run of one character.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dottok.converter.spec import Unigram
from dottok.format.alphabets import SPACE_MARK

_RUN_MAX = 12


def text_that_ties(model: Unigram, vocabulary: Sequence[Any]) -> str | None:
    """`vocabulary` has the file's pairs of a piece and its exact score."""
    ids = {name: id for id, name in model.tokens.items() if len(set(name.removeprefix(SPACE_MARK))) <= 1}
    read = {name: model.scores[id] for name, id in ids.items()}
    exact = {name: float(vocabulary[id][1]) for name, id in ids.items()}
    for char in sorted(
        {name[0] for name in ids if name[1:] and name[0] != SPACE_MARK and name[0] in ids}, key=_letters_first
    ):
        for size in range(2, _RUN_MAX + 1):
            if _best_path(SPACE_MARK + char * size, read) != _best_path(SPACE_MARK + char * size, exact):
                return char * size
    return None


def _letters_first(char: str) -> tuple[bool, str]:
    return not char.islower(), char


def _best_path(text: str, scores: Mapping[str, float]) -> tuple[int, ...]:
    """The places where its pieces start. On a tie the longer last piece wins."""
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
    for end in range(1, len(text) + 1):
        for start, (total, starts) in list(best.items()):
            if (score := scores.get(text[start:end])) is not None and (end not in best or total + score > best[end][0]):
                best[end] = total + score, (*starts, start)
    return best.get(len(text), (0.0, ()))[1]
