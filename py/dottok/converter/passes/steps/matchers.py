"""What `replace` and `split` look for, and what can be known of its matches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dottok.converter.passes.steps.cuts import tried_where
from dottok.format.alphabets import SPACE_MARK, swap
from dottok.format.tables import Automaton, CharTable, CodePointSet

Matcher = str | Automaton

STATE_MASK = 0xFFFF


def swap_table(table: CharTable) -> CharTable:
    return table.swapped(ord(" "), ord(SPACE_MARK))


def swap_matcher(matcher: Matcher) -> Matcher:
    return swap(matcher) if isinstance(matcher, str) else replace(matcher, classes=swap_table(matcher.classes))


def matches_nothing_at_start(automaton: Automaton) -> bool:
    """Whether a text that is not empty may start with an empty match."""
    return any(move >> 16 for move in _row(automaton, automaton.starts[automaton.class_count])[1:])


def never_matched(automaton: Automaton) -> CodePointSet:
    """The characters that end every attempt. None, if a match may be empty."""
    if may_match_empty(automaton):
        return CodePointSet()
    count, moves = automaton.class_count, automaton.transitions
    return tried_where(automaton.classes, lambda kind: not any(move & STATE_MASK for move in moves[kind::count]))


def _row(automaton: Automaton, state: int) -> Sequence[int]:
    return automaton.transitions[state * automaton.class_count : (state + 1) * automaton.class_count]


def may_match_empty(automaton: Automaton) -> bool:
    """Also true of any match that is reported late, whose length this cannot tell."""
    at_start = any(move >> 16 for state in set(automaton.starts) for move in _row(automaton, state))
    return (
        at_start
        or max(automaton.transitions) >> 16 > 2
        or any(
            move >> 16 == 2
            for start in set(automaton.starts)
            for state in {move & STATE_MASK for move in _row(automaton, start)}
            for move in _row(automaton, state)
        )
    )


def _first_states(automaton: Automaton, kind: int) -> set[int]:
    return {_row(automaton, state)[kind] & STATE_MASK for state in set(automaton.starts)}


def may_start_match(automaton: Automaton, char: str) -> bool:
    return any(_first_states(automaton, automaton.classes[ord(char)]))


def always_starts_match(automaton: Automaton, kind: int) -> bool:
    return all(move >> 16 for state in _first_states(automaton, kind) for move in _row(automaton, state))
