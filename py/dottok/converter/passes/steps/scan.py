"""The `scan` step."""

from __future__ import annotations

from dataclasses import dataclass

from dottok.converter.passes.steps.cuts import Cuts, tried_where
from dottok.converter.passes.steps.step import Step
from dottok.converter.regex.families import ASCII_CASE
from dottok.format import Op
from dottok.format.tables import CharTable

SCAN_FEATURES = ("scan_gpt2", "scan_cl100k", "scan_o200k", "scan_deepseek")

_LETTER, _NUMBER, _SPACE = 1, 2, 4


@dataclass(frozen=True)
class Scan(Step):
    op = Op.SCAN
    only_cuts = True

    family: int
    table: CharTable
    digits: int
    options: int

    def features(self) -> set[str]:
        return {SCAN_FEATURES[self.family], *(["scan_ascii_case"] if self.options & ASCII_CASE else [])}

    def cuts_before(self, cuts: Cuts) -> Cuts:
        """A match ends before a space unless it is whitespace, and after a letter or a digit before any follower."""
        letters = tried_where(self.table, lambda value: value & (_LETTER | _NUMBER))
        return dict.fromkeys(cuts, letters) | {" ": tried_where(self.table, lambda value: not value & _SPACE)}
