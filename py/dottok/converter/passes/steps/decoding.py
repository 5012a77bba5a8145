"""The steps that only a decoder has."""

from __future__ import annotations

from dataclasses import dataclass

from dottok.converter.passes.steps.step import Step
from dottok.format import Op


@dataclass(frozen=True)
class JoinWord(Step):
    op = Op.JOIN_WORD

    prefix: str | None

    def does_nothing(self) -> bool:
        return self.prefix == ""


@dataclass(frozen=True)
class DropRepeats(Step):
    op = Op.DROP_REPEATS

    def swapped(self) -> Step:
        return self


@dataclass(frozen=True)
class ByteFallback(Step):
    op = Op.BYTE_FALLBACK
    feature = "byte_fallback"

    keep_valid: bool


@dataclass(frozen=True)
class Fuse(Step):
    op = Op.FUSE

    def swapped(self) -> Step:
        return self
