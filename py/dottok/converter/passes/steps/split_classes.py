"""The `split_classes` step."""

from __future__ import annotations

from dataclasses import dataclass, replace

from dottok.converter.passes.steps.cuts import BEFORE, NO_CUTS, Cuts, tried_where
from dottok.converter.passes.steps.matchers import (
    swap_table,
)
from dottok.converter.passes.steps.step import Step
from dottok.converter.unicode.classes import ALONE, DROPPED, JOINS, RUN
from dottok.format import Op
from dottok.format.tables import CharTable


@dataclass(frozen=True)
class SplitClasses(Step):
    op = Op.SPLIT_CLASSES
    feature = "split_classes"
    only_cuts = True

    table: CharTable

    def leaves(self, char: str) -> bool | None:
        return False if self.table[ord(char)] == DROPPED else None

    def joined(self, following: Step) -> Step | None:
        if not isinstance(following, SplitClasses) or JOINS in self.table.values + following.table.values:
            return None
        runs: dict[tuple[int, int], int] = {}

        def join(one: int, other: int) -> int:
            return min(one, other) if min(one, other) <= ALONE else runs.setdefault((one, other), RUN + len(runs))

        return SplitClasses(self.table.combined(following.table, join))

    def swapped(self) -> Step:
        return replace(self, table=swap_table(self.table))

    def cuts_before(self, cuts: Cuts) -> Cuts:
        """It decides from the left, so every cut is passed on."""
        if JOINS in self.table.values:
            return cuts
        result = {}
        for follower, before in cuts.items():
            own = self.table[ord(follower)]
            result[follower] = BEFORE if own <= ALONE else before | tried_where(self.table, own.__ne__)
        return result

    def restarts_before(self, cuts: Cuts) -> Cuts:
        return NO_CUTS if JOINS in self.table.values else self.cuts_before(cuts)
