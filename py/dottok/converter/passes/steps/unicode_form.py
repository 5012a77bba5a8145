"""The `unicode_form` step."""

from __future__ import annotations

from dataclasses import dataclass

from dottok.converter.passes.steps.cuts import Cuts, tried_where
from dottok.converter.passes.steps.step import Step
from dottok.format import Op
from dottok.format.tables import CharTable, CodePointSet, Strings, Trie

_MAY_CHANGE = 256


@dataclass(frozen=True)
class UnicodeForm(Step):
    op = Op.UNICODE_FORM
    feature = "unicode_forms"
    rewrites_all = True

    properties: CharTable
    decompositions: CharTable
    strings: Strings
    compositions: Trie | None

    def features(self) -> set[str]:
        return super().features() | ({"compose"} if self.compositions else set())

    def cuts_before(self, cuts: Cuts) -> Cuts:
        """Nothing moves or composes across a stable starter. No follower is the first of a pair that composes."""
        stable = tried_where(self.properties, lambda value: not value & _MAY_CHANGE)
        return {
            follower: CodePointSet() if self.properties[ord(follower)] & _MAY_CHANGE else before & stable
            for follower, before in cuts.items()
        }
