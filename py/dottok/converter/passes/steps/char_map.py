"""The `map` step."""

from __future__ import annotations

from dataclasses import dataclass

from dottok.converter.passes.steps.cuts import Cuts, runs_by_value, safe_for_all
from dottok.converter.passes.steps.step import Step
from dottok.converter.unicode import CharMap
from dottok.converter.unicode.maps import ITSELF
from dottok.format import Op
from dottok.format.tables import CharTable, CodePointSet, Strings


@dataclass(frozen=True)
class Map(Step):
    op = Op.MAP
    feature = "char_map"
    rewrites_all = True

    table: CharTable
    strings: Strings

    def joined(self, following: Step) -> Step | None:
        if not isinstance(following, Map):
            return None
        return Map(*CharMap(self.table, self.strings).then(CharMap(following.table, following.strings)))

    def cuts_before(self, cuts: Cuts) -> Cuts:
        result = {}
        for follower in cuts:
            value = self.table[ord(follower)]
            image = self.strings[value - 1].replace(ITSELF, follower.encode()).decode() if value else follower
            safe = safe_for_all(cuts, [image])
            ranges: list[tuple[int, int]] = []
            for value, run in runs_by_value(self.table).items():
                string = self.strings[value - 1] if value else ITSELF
                if string.endswith(ITSELF):
                    ranges += (run & safe).ranges()
                elif string and ord(string.decode(errors="ignore")[-1]) in safe:
                    ranges += run.ranges()
            result[follower] = CodePointSet.from_ranges(ranges)
        return result
