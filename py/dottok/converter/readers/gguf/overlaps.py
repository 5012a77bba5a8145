"""llama.cpp looks for the longest added token first, in the whole text, and a .tok takes the leftmost.

The two differ only where a token ends with the start of a longer one. Runs of one character come out the same.
"""

from __future__ import annotations

from collections.abc import Iterator

from dottok.converter.spec import AddedToken, Spec
from dottok.errors import brief

_OVERLAP_CHARS_MAX = 64


def match_longest_first(spec: Spec) -> list[str]:
    """Moves the shorter tokens to the second round of matching, where that helps. Tells of what still overlaps."""
    tokens = [token for token in spec.added_tokens if token.pattern is None]
    size_max = max((len(shorter.encode()) for shorter, _ in _overlaps(tokens)), default=0)
    if not spec.normalizer:
        for token in tokens:
            token.normalized = len(token.name.encode()) <= size_max
    for is_second in (False, True):
        for _, text in _overlaps([token for token in tokens if token.normalized == is_second]):
            return [f"in {brief(text)} two added tokens overlap; llama.cpp takes the longer, dottok the first"]
    return []


def _overlaps(tokens: list[AddedToken]) -> Iterator[tuple[str, str]]:
    """Each token that loses to a longer one, with a text in which it does."""
    names = sorted((token.name for token in tokens), key=lambda name: len(name.encode()))
    starting = {name[:size]: name for name in names for size in range(1, min(len(name), _OVERLAP_CHARS_MAX))}
    for name in names:
        for size in range(1, min(len(name), _OVERLAP_CHARS_MAX)):
            longer = starting.get(name[-size:], "")
            if len(longer.encode()) > len(name.encode()) and len({*name, *longer}) > 1:
                yield name, name + longer[size:]
