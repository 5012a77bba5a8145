"""The Unicode tables that a program reads. They are frozen, so that a template compiles alike under every Python."""

from __future__ import annotations

import json
from collections.abc import Collection
from functools import cache
from importlib import resources

from dottok.converter.chat.instructions import TABLES, varint

#: Table `n` covers the numbers from `n` times this on.
_TABLE_SIZE = 2**21


@cache
def _runs() -> dict[str, list[int]]:
    """For each table, a length and a value by turns, as scripts/generate_chat_unicode.py wrote them."""
    tables: dict[str, list[int]] = json.loads((resources.files(__package__) / "unicode.json").read_bytes())["tables"]
    return tables


def unicode_section(used: Collection[str]) -> bytes:
    names = {name for name in TABLES if name.rstrip("23") in used} | ({"casing"} if "lower" in used else set())
    values = {0: 0}
    for index, name in enumerate(TABLES):
        if name in names:
            start = index * _TABLE_SIZE
            for length, value in zip(_runs()[name][::2], _runs()[name][1::2], strict=True):
                values[start] = value
                start += length
            values[start] = 0
    starts = sorted(values)
    numbers = [
        number
        for before, start in zip([0, *starts], starts, strict=False)
        for number in (start - before, values[start])
    ]
    return b"".join(map(varint, numbers[1:])) if names else b""
