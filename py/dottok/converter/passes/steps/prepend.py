"""The `prepend` step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dottok.converter.passes.steps.cuts import NO_CUTS, Cuts
from dottok.converter.passes.steps.step import Argument, Step
from dottok.format import Op
from dottok.format.alphabets import swap
from dottok.format.tables import CodePointSet

UNLESS_PRESENT, FIRST_ONLY, BEHIND = 1, 2, 4


@dataclass(frozen=True)
class Prepend(Step):
    op = Op.PREPEND
    feature = "prepend"

    text: str
    unless_present: bool = False
    first_only: bool = False
    behind: bool = False

    def arguments(self) -> Sequence[Argument]:
        return self.text, self.unless_present * UNLESS_PRESENT | self.first_only * FIRST_ONLY | self.behind * BEHIND

    def does_nothing(self) -> bool:
        return not self.text

    def leaves(self, char: str) -> bool | None:
        return char in self.text or None

    def swapped(self) -> Step:
        return replace(self, text=swap(self.text))

    def cuts_before(self, cuts: Cuts) -> Cuts:
        if self.behind:
            return NO_CUTS
        return {follower: before - CodePointSet.of(self.text) for follower, before in cuts.items()}
