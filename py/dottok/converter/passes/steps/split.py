"""The `split` step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dottok.converter.passes.steps.cuts import BEFORE, NO_CUTS, Cuts, runs_by_value, tried_where
from dottok.converter.passes.steps.matchers import (
    STATE_MASK,
    Matcher,
    always_starts_match,
    may_match_empty,
    never_matched,
    swap_matcher,
)
from dottok.converter.passes.steps.step import Argument, Step
from dottok.format import Behavior, Op
from dottok.format.tables import Automaton, CodePointSet


@dataclass(frozen=True)
class Split(Step):
    op = Op.SPLIT
    feature = "split"
    only_cuts = True

    matcher: Matcher
    behavior: Behavior
    invert: bool = False

    def arguments(self) -> Sequence[Argument]:
        return isinstance(self.matcher, Automaton), self.matcher, self.behavior, self.invert

    def needed_text(self) -> str:
        drops_the_rest = self.behavior == Behavior.REMOVED and self.invert
        return self.matcher if isinstance(self.matcher, str) and not drops_the_rest else ""

    def swapped(self) -> Step:
        return replace(self, matcher=swap_matcher(self.matcher))

    def cuts_before(self, cuts: Cuts) -> Cuts:
        if isinstance(self.matcher, Automaton):
            return _split_regex(cuts, self.matcher, self.behavior)
        outside = BEFORE - CodePointSet.of(self.matcher)
        joins_previous = Behavior.MERGED_WITH_NEXT if self.invert else Behavior.MERGED_WITH_PREVIOUS
        ends_piece = self.matcher if self.behavior != joins_previous else None
        return {follower: outside if follower == ends_piece else before & outside for follower, before in cuts.items()}

    def restarts_before(self, cuts: Cuts) -> Cuts:
        """Whether a piece ends at the cut must not depend on where the last match or search began."""
        automaton, safe = self.matcher, self.cuts_before(cuts)
        if isinstance(automaton, str):
            return safe
        if automaton.starts[: automaton.class_count] != automaton.starts[automaton.class_count :]:
            return NO_CUTS
        unmatched = never_matched(automaton)
        return {
            follower: before if always_starts_match(automaton, automaton.classes[ord(follower)]) else before & unmatched
            for follower, before in safe.items()
        }


def _split_regex(cuts: Cuts, automaton: Automaton, behavior: Behavior) -> Cuts:
    """A cut is safe if every attempt that reaches it ends there just as it would at the end of the text."""
    if may_match_empty(automaton):
        return NO_CUTS
    if behavior not in (Behavior.ISOLATED, Behavior.REMOVED):
        return {follower: before & never_matched(automaton) for follower, before in cuts.items()}
    count, moves = automaton.class_count, automaton.transitions
    reached = {kind: {move & STATE_MASK for move in moves[kind::count]} for kind in runs_by_value(automaton.classes)}
    result = {}
    for follower, before in cuts.items():
        own = automaton.classes[ord(follower)]
        ends = {
            kind
            for kind, states in reached.items()
            if all(moves[state * count + own] == moves[state * count] & ~STATE_MASK for state in states)
        }
        safe = tried_where(automaton.classes, ends.__contains__)
        result[follower] = safe if always_starts_match(automaton, own) else safe & before
    return result
