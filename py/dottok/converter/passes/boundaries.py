"""Proves where a text may be cut short: between which two characters the ids so far no longer depend on what follows.

The proof runs backwards from the model to the added tokens. Its state, `Cuts`, says for each of a few following
characters which characters may stand before it. Each stage turns the cuts that are safe in its output into those that
are safe in its input: the ones that it passes on untouched, and the ones where it ends a piece itself.

The same proof, with narrower rules, gives the restarts: the boundaries after which the ids depend on only one character
of what came before.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from dottok.converter.passes.step_lists import StepLists
from dottok.converter.passes.steps.cuts import BEFORE, FOLLOWER_GROUPS, FOLLOWERS, NO_CUTS, Cuts, safe_for_all
from dottok.converter.passes.vocabulary import Vocabulary
from dottok.format import AddedFlag, Alphabet, Container, Kind, ModelFlag, ModelKind
from dottok.format.added_tokens import Entry
from dottok.format.tables import CharTable, CodePointSet

_FOLLOWER_SHIFT = 8
_ASCII = CodePointSet.from_ranges([(0, 0x7F)])


class Boundaries(NamedTuple):
    table: CharTable
    #: The table's bits that mark restarts.
    restart_bits: int


def find_boundaries(lists: StepLists, vocabulary: Vocabulary, entries: list[Entry]) -> Boundaries | None:
    model_cuts = _model_cuts(vocabulary)
    cuts = _text_cuts(lists, entries, model_cuts, restarting=False)
    restarts = NO_CUTS
    # Without an unknown token, the character before a restart might not encode by itself.
    if vocabulary.kind == ModelKind.BPE or vocabulary.unknown_id is not None:
        # Unigram's sums round differently after another start, and that can break a tie the other way.
        in_piece = NO_CUTS if vocabulary.kind == ModelKind.UNIGRAM else model_cuts
        restarts = _text_cuts(lists, entries, in_piece, restarting=True)
    sets: list[tuple[CodePointSet, int]] = []
    restart_bits = 0
    for bit, group in enumerate(FOLLOWER_GROUPS):
        followers = "".join(follower for follower in group if cuts[follower]) or group
        before, restarting = safe_for_all(cuts, followers), safe_for_all(restarts, followers)
        # A bit marks one kind, so a few boundaries are given up for the sake of the restarts.
        if restarting and 2 * len(restarting & _ASCII) >= len(before & _ASCII):
            before, restart_bits = restarting, restart_bits | 1 << bit
        if before:
            sets += ((before, 1 << bit), (CodePointSet.of(followers), 1 << bit + _FOLLOWER_SHIFT))
    return Boundaries(CharTable.from_bits(sets), restart_bits) if sets else None


def _text_cuts(lists: StepLists, entries: list[Entry], cuts: Cuts, *, restarting: bool) -> Cuts:
    for steps, normalized in ((lists.pre_tokenizer, True), (lists.normalizer, False)):
        for step in reversed(steps):
            cuts = step.restarts_before(cuts) if restarting else step.cuts_before(cuts)
        patterns = [entry.pattern for entry in entries if bool(entry.flags & AddedFlag.NORMALIZED) == normalized]
        cuts = _outside(patterns, cuts)
        if restarting:
            # After an added token a new text begins, and one character doesn't show whether that token was there.
            ends = CodePointSet.of("".join({pattern.decode(errors="replace")[-1:] for pattern in patterns}))
            cuts = {follower: before - ends for follower, before in cuts.items()}
        if any(entry.flags & AddedFlag.LSTRIP and entry.flags & AddedFlag.NORMALIZED for entry in entries):
            cuts = _without_spaces(cuts)
    return _without_spaces(cuts)


def narrow_boundaries(container: Container, patterns: Iterable[bytes]) -> None:
    """Removes the boundaries inside and after these patterns, of new tokens that are matched before the normalizer."""
    if not container[Kind.BOUNDARIES]:
        return
    reference, *rest = container[Kind.BOUNDARIES]
    table = CharTable(tuple(container.table(reference)), tuple(container.table(reference + 1)))
    lost: dict[int, int] = {}
    for pattern in patterns:
        points = [ord(char) for char in pattern.decode()]
        for before, after in pairwise(points):
            lost[before] = lost.get(before, 0) | table[after] >> _FOLLOWER_SHIFT
        lost |= dict.fromkeys(points[-1:], (1 << _FOLLOWER_SHIFT) - 1)
    narrowed = table.combined(CharTable.from_mapping(lost), lambda value, bits: value & ~bits)
    container[Kind.BOUNDARIES] = [container.add_tables(narrowed.lengths, narrowed.values), *rest]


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
