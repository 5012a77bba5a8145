"""The `strip` step."""

from __future__ import annotations

from dataclasses import dataclass, replace

from dottok.converter.passes.steps.cuts import Cuts, tried_where
from dottok.converter.passes.steps.matchers import (
    swap_table,
)
from dottok.converter.passes.steps.step import Step
from dottok.format import Op
from dottok.format.tables import CharTable


@dataclass(frozen=True)
class Strip(Step):
    op = Op.STRIP
    feature = "strip"
    only_cuts = True
    rewrites_all = True

    table: CharTable
    left: int
    right: int

    def does_nothing(self) -> bool:
        return not self.left and not self.right

    def swapped(self) -> Step:
        return replace(self, table=swap_table(self.table))

    def cuts_before(self, cuts: Cuts) -> Cuts:
        return {follower: before - tried_where(self.table, bool) for follower, before in cuts.items()}
