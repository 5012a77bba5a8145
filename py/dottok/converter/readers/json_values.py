"""JSON whose every value is checked as it is taken, with errors that say where it stands."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

from dottok.errors import TokError, brief
from dottok.format import U32_MAX

T = TypeVar("T")
_TYPE_NAMES = {str: "a string", bool: "true or false", int: "a whole number", list: "a list", dict: "an object"}
_NUMBER = re.compile(r"(-?)(\d+)(?:\.(\d+))?(?:[eE]([-+]?\d+))?")
_U64_MAX = 2**64 - 1


class JsonFloat(float):
    """A number that remembers its digits."""

    __slots__ = ("text",)
    text: str

    def __init__(self, text: str) -> None:
        self.text = text

    def as_serde_reads_it(self) -> float:
        """The reference takes the digits that fit 64 bits as one integer and then scales it, which rounds twice."""
        match = _NUMBER.fullmatch(self.text)
        if match is None or not 1e-200 < abs(self) < 1e200:
            return float(self)
        sign, whole, fraction, power = match.groups("")
        digits = (whole + fraction).lstrip("0")
        kept = digits[:20] if int(digits[:20]) <= _U64_MAX else digits[:19]
        exponent = int(power or 0) - len(fraction) + len(digits) - len(kept)
        scale = float(10 ** abs(exponent))
        size = float(int(kept)) * scale if exponent >= 0 else float(int(kept)) / scale
        return -size if sign else size


class Node:
    """A value and its path in the document. A missing field and a null one are the same."""

    def __init__(self, value: Any, path: str = "") -> None:
        self.value = value
        self.path = path

    def fail(self, problem: str) -> NoReturn:
        raise TokError(f"{self.path or 'the tokenizer'}: {problem}")

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> Node:
        return Node(self.as_type(dict).get(key), f"{self.path}.{key}" if self.path else key)

    def as_type(self, kind: type[T], default: T | None = None) -> T:
        value = default if self.value is None else self.value
        if type(value) is not kind:
            self.fail(f"expected {_TYPE_NAMES[kind]}, found {brief(value)}; export the tokenizer again")
        return value

    def items(self) -> list[Node]:
        return [Node(item, f"{self.path}[{index}]") for index, item in enumerate(self.as_type(list))]

    def text(self, default: str | None = None) -> str:
        return self.as_type(str, default)

    def char(self) -> str:
        if len(self.text()) != 1:
            self.fail(f"expected one character, found {brief(self.value)}; export the tokenizer again")
        return self.text()

    def flag(self, default: bool | None = None) -> bool:
        return self.as_type(bool, default)

    def count(self, default: int | None = None) -> int:
        """A number from 0 up. No text or vocabulary reaches 32 bits, so larger ones are all the same."""
        number = self.as_type(int, default)
        if number < 0:
            self.fail(f"expected 0 or more, found {brief(number)}; export the tokenizer again")
        return min(number, U32_MAX - 1)

    def choice(self, options: Mapping[str, T], default: str | None = None) -> T:
        name = self.text(default)
        if name not in options:
            self.fail(f"{brief(name)} is not supported; known: {', '.join(options)}")
        return options[name]
