"""The `fixed_length` step."""

from __future__ import annotations

from dataclasses import dataclass

from dottok.converter.passes.steps.cuts import NO_CUTS, Cuts
from dottok.converter.passes.steps.step import Step
from dottok.format import Op


@dataclass(frozen=True)
class FixedLength(Step):
    op = Op.FIXED_LENGTH
    feature = "fixed_length"
    only_cuts = True

    chars: int

    def swapped(self) -> Step:
        return self

    def cuts_before(self, cuts: Cuts) -> Cuts:
        return cuts

    def restarts_before(self, cuts: Cuts) -> Cuts:
        return NO_CUTS
