"""Shortens a list of steps without changing what it does."""

from __future__ import annotations

from collections.abc import Sequence

from dottok.convert.passes.steps import ALONE, BEHIND, DROPPED, JOINS_PREVIOUS, RUN, Step
from dottok.convert.unicode import CharMap
from dottok.format import Behavior, Op
from dottok.format.tables import CharTable

_IS_KEY = 256
_CUT_ONLY = (Op.STRIP, Op.SCAN, Op.SPLIT, Op.SPLIT_CLASSES, Op.FIXED_LENGTH)


def simplify(steps: Sequence[Step], *, earlier: Sequence[Step] = ()) -> list[Step]:
    """Drops no-ops and joins neighbours. `earlier` are the steps that the text has been through by then."""
    kept: list[Step] = []
    for step in steps:
        if does_nothing(step) or _never_matches(step, [*earlier, *kept]) or _cuts_only_at_start(step, kept, earlier):
            continue
        joined = _joined(kept[-1], step) if kept else None
        kept[len(kept) - bool(joined) :] = [joined or step]
    return kept


def does_nothing(step: Step) -> bool:
    if step.op == Op.REPLACE:
        return bool(step.args[0] == step.args[1])
    if step.op == Op.STRIP:
        return step.args[1:] == (0, 0)
    return step.op in (Op.PREPEND, Op.JOIN_WORD) and step.args[0] == ""


def _never_matches(step: Step, earlier: Sequence[Step]) -> bool:
    if step.op not in (Op.REPLACE, Op.SPLIT) or not isinstance(step.args[0], str):
        return False
    if step.op == Op.SPLIT and step.args[1:] == (Behavior.REMOVED, True):
        return False
    return not all(_can_occur(char, earlier) for char in step.args[0])


def _cuts_only_at_start(step: Step, kept: Sequence[Step], earlier: Sequence[Step]) -> bool:
    """Metaspace's split, when the only mark in a piece is the one just put in front of it."""
    if step.op != Op.SPLIT or step.args[1:] != (Behavior.MERGED_WITH_NEXT, False):
        return False
    if not kept or kept[-1].op != Op.PREPEND:
        return False
    text, flags = kept[-1].args
    if text != step.args[0] or len(text) != 1 or flags & BEHIND:
        return False
    return not _can_occur(text, [*earlier, *kept[:-1]])


def _can_occur(char: str, steps: Sequence[Step]) -> bool:
    """False only if no text has `char` in it after these steps."""
    for step in reversed(steps):
        if step.op == Op.REPLACE:
            if char in step.args[1] or step.args[0] == char:
                return char in step.args[1]
        elif step.op == Op.PREPEND:
            if char in step.args[0]:
                return True
        elif step.op == Op.CHARSMAP:
            table, _, strings, _ = step.args
            return char.encode() in b"".join(strings) or not table[ord(char)] & _IS_KEY
        elif step.op not in _CUT_ONLY:
            return True
        elif step.op == Op.SPLIT_CLASSES and step.args[0][ord(char)] == DROPPED:
            return False
    return True


def _joined(first: Step, second: Step) -> Step | None:
    if first.op == second.op == Op.MAP:
        return Step(Op.MAP, tuple(CharMap(*first.args).then(CharMap(*second.args))))
    if first.op == second.op == Op.SPLIT_CLASSES and JOINS_PREVIOUS not in first.args[0].values + second.args[0].values:
        return Step(Op.SPLIT_CLASSES, (_joined_classes(first.args[0], second.args[0]),))
    return None


def _joined_classes(first: CharTable, second: CharTable) -> CharTable:
    runs: dict[tuple[int, int], int] = {}

    def join(one: int, other: int) -> int:
        return min(one, other) if min(one, other) <= ALONE else runs.setdefault((one, other), RUN + len(runs))

    return first.combined(second, join)
