"""The steps between bytes and GPT-2's characters for them."""

from __future__ import annotations

from dataclasses import dataclass

from dottok.converter.passes.steps.step import Step
from dottok.format import Op


@dataclass(frozen=True)
class BytesToChars(Step):
    op = Op.BYTES_TO_CHARS
    feature = "byte_chars"
    rewrites_all = True


@dataclass(frozen=True)
class CharsToBytes(Step):
    op = Op.CHARS_TO_BYTES
    feature = "byte_chars"
