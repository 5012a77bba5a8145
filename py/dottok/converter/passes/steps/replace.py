"""The `replace` step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dottok.converter.passes.steps.cuts import Cuts, safe_for_all
from dottok.converter.passes.steps.matchers import (
    Matcher,
    matches_nothing_at_start,
    may_start_match,
    never_matched,
    swap_matcher,
)
from dottok.converter.passes.steps.step import Argument, Step
from dottok.format import Op
from dottok.format.alphabets import swap
from dottok.format.tables import Automaton, CodePointSet


@dataclass(frozen=True)
class Replace(Step):
    op = Op.REPLACE
    feature = "replace"

    matcher: Matcher
    content: str

    def arguments(self) -> Sequence[Argument]:
        return isinstance(self.matcher, Automaton), self.matcher, self.content

    def does_nothing(self) -> bool:
        return self.matcher == self.content

    def needed_text(self) -> str:
        return self.matcher if isinstance(self.matcher, str) else ""

    def leaves(self, char: str) -> bool | None:
        return char in self.content if char in self.content or self.matcher == char else None

    def inserts_at_start(self) -> bool:
        return bool(self.content) and isinstance(self.matcher, Automaton) and matches_nothing_at_start(self.matcher)

    def swapped(self) -> Step:
        return replace(self, matcher=swap_matcher(self.matcher), content=swap(self.content))

    def cuts_before(self, cuts: Cuts) -> Cuts:
        matcher, content = self.matcher, self.content
        if isinstance(matcher, str):
            untouched = ~CodePointSet.of(matcher)
            images = {matcher[0]: [content] if len(matcher) == 1 else [content, matcher]}
        else:
            untouched = never_matched(matcher)
            images = {follower: [content, follower] for follower in cuts if may_start_match(matcher, follower)}
        return {follower: safe_for_all(cuts, images.get(follower, [follower])) & untouched for follower in cuts}
