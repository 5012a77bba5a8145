"""Proves where a text may be cut short: between which two characters the ids so far no longer depend on what follows.

The proof runs backwards from the model to the added tokens. Its state, `Cuts`, says for each of a few following
characters which characters may stand before it. Each stage turns the cuts that are safe in its output into those that
are safe in its input: the ones that it passes on untouched, and the ones where it ends a piece itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise

from dottok.convert.passes.step_lists import StepLists
from dottok.convert.passes.steps.cuts import BEFORE, FOLLOWERS, NO_CUTS, Cuts
from dottok.convert.passes.vocabulary import Vocabulary
from dottok.format import AddedFlag, Alphabet, Container, Kind, ModelFlag, ModelKind
from dottok.format.added_tokens import Entry
from dottok.format.tables import CharTable, CodePointSet

_FOLLOWER_SHIFT = 8


def find_boundaries(lists: StepLists, vocabulary: Vocabulary, entries: list[Entry]) -> CharTable | None:
    cuts = _model_cuts(vocabulary)
    for steps, normalized in ((lists.pre_tokenizer, True), (lists.normalizer, False)):
        for step in reversed(steps):
            cuts = step.cuts_before(cuts)
        patterns = [entry.pattern for entry in entries if bool(entry.flags & AddedFlag.NORMALIZED) == normalized]
        cuts = _outside(patterns, cuts)
        if any(entry.flags & AddedFlag.LSTRIP and entry.flags & AddedFlag.NORMALIZED for entry in entries):
            cuts = _without_spaces(cuts)
    return _table(_without_spaces(cuts))


def narrow_boundaries(container: Container, patterns: Iterable[bytes]) -> None:
    """Removes the boundaries that lie inside these patterns, of new tokens that are matched before the normalizer."""
    if not container[Kind.BOUNDARIES]:
        return
    reference = container[Kind.BOUNDARIES][0]
    table = CharTable(tuple(container.table(reference)), tuple(container.table(reference + 1)))
    lost: dict[int, int] = {}
    for pattern in patterns:
        points = [ord(char) for char in pattern.decode()]
        for before, after in pairwise(points):
            lost[before] = lost.get(before, 0) | table[after] >> _FOLLOWER_SHIFT
    narrowed = table.combined(CharTable.from_mapping(lost), lambda value, bits: value & ~bits)
    container[Kind.BOUNDARIES] = [container.add_tables(narrowed.lengths, narrowed.values)]


def _without_spaces(cuts: Cuts) -> Cuts:
    """A token that strips its left side takes in the whitespace before it."""
    return {follower: before - CodePointSet.of(" ") for follower, before in cuts.items()}


def _outside(texts: Iterable[bytes], cuts: Cuts) -> Cuts:
    """The cuts that lie inside none of the texts."""
    joined = b"\0".join(texts).decode(errors="replace")
    return {follower: before - _preceding(follower, joined) for follower, before in cuts.items()}


def _preceding(char: str, text: str) -> CodePointSet:
    return CodePointSet.of("".join({part[-1:] or char for part in text.split(char)[:-1]}))


def _model_cuts(vocabulary: Vocabulary) -> Cuts:
    """Inside a piece, BPE and Unigram decide from the left wherever no token spans the cut."""
    has_symbol = _symbol_test(vocabulary)
    if has_symbol is None:
        return NO_CUTS
    cuts = {follower: BEFORE if has_symbol(follower) else CodePointSet() for follower in FOLLOWERS}
    return _outside(vocabulary.texts.values(), cuts)


def _symbol_test(vocabulary: Vocabulary) -> Callable[[str], bool] | None:
    """Tells the characters that are never dropped or fused with an unknown one; None if the model has no safe cut."""
    if vocabulary.kind == ModelKind.UNIGRAM:
        ids = {text: token_id for token_id, text in vocabulary.texts.items()}
        return lambda char: ids.get(char.encode(), vocabulary.unknown_id) != vocabulary.unknown_id
    merge_flags = vocabulary.flags & (ModelFlag.LIVE_MERGES | ModelFlag.IGNORE_MERGES)
    if merge_flags != ModelFlag.LIVE_MERGES or vocabulary.alphabet == Alphabet.BYTES:
        return None
    if vocabulary.falls_back_on_every_byte():
        return lambda char: True
    texts = set(vocabulary.texts.values())
    return None if vocabulary.unknown_id is None else lambda char: char.encode() in texts


def _table(cuts: Cuts) -> CharTable | None:
    sets: list[tuple[CodePointSet, int]] = []
    for bit, (follower, before) in enumerate(cuts.items()):
        if before:
            sets += ((before, 1 << bit), (CodePointSet.of(follower), 1 << bit + _FOLLOWER_SHIFT))
    return CharTable.from_bits(sets) if sets else None
