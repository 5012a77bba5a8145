"""Shortens a list of steps without changing what it does."""

from __future__ import annotations

from collections.abc import Sequence

from dottok.converter.passes.steps import Prepend, Split, Step
from dottok.format import Behavior


def simplify(steps: Sequence[Step], *, earlier: Sequence[Step] = ()) -> list[Step]:
    """Drops no-ops and joins neighbours. `earlier` are the steps that the text has been through by then."""
    kept: list[Step] = []
    for step in steps:
        never_matches = not all(_can_occur(char, [*earlier, *kept]) for char in step.needed_text())
        if step.does_nothing() or never_matches or _cuts_only_at_start(step, kept, earlier):
            continue
        joined = kept[-1].joined(step) if kept else None
        kept[len(kept) - bool(joined) :] = [joined or step]
    return kept


def _cuts_only_at_start(step: Step, kept: Sequence[Step], earlier: Sequence[Step]) -> bool:
    """Metaspace's split, when the only mark in a piece is the one just put in front of it."""
    match kept:
        case [*before, Prepend(text=mark, behind=False)] if len(mark) == 1:
            return step == Split(mark, Behavior.MERGED_WITH_NEXT) and not _can_occur(mark, [*earlier, *before])
    return False


def _can_occur(char: str, steps: Sequence[Step]) -> bool:
    """False only if no text has `char` in it after these steps."""
    return next((answer for step in reversed(steps) if (answer := step.leaves(char)) is not None), True)
