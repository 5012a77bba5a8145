"""Tables for the `map` step: the normalizers that replace one character at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from dottok.converter.unicode.data import load_mapping, load_set
from dottok.converter.unicode.properties import whitespace
from dottok.format.tables import CharTable, CodePointSet, Strings

ITSELF = b"\xff"

# The reference's list, which leaves out U+2B820 to U+2B91F.
BERT_CHINESE = CodePointSet.from_ranges(
    [
        (0x3400, 0x4DBF),
        (0x4E00, 0x9FFF),
        (0xF900, 0xFAFF),
        (0x20000, 0x2A6DF),
        (0x2A700, 0x2B81F),
        (0x2B920, 0x2CEAF),
        (0x2F800, 0x2FA1F),
    ]
)


class CharMap(NamedTuple):
    table: CharTable
    strings: Strings

    @staticmethod
    def from_mapping(replacements: Mapping[int, str]) -> CharMap:
        keys = CharTable.from_mapping({point: point + 1 for point in replacements})
        return _number_strings(keys, lambda key: replacements[key - 1].encode() if key else ITSELF)

    @staticmethod
    def from_sets(rules: Sequence[tuple[CodePointSet, bytes]]) -> CharMap:
        """The first set that holds a character says what it becomes."""
        keys = CharTable.from_sets([(members, key) for key, (members, _) in enumerate(rules, 1)])
        return _number_strings(keys, lambda key: rules[key - 1][1] if key else ITSELF)

    def then(self, after: CharMap) -> CharMap:
        """One map that does the work of both."""

        def apply_after(text: bytes) -> bytes:
            return b"".join(after._string(after.table[ord(c)]).replace(ITSELF, c.encode()) for c in text.decode())

        def compose(key: int) -> bytes:
            first, second = divmod(key, 1 << 16)
            return after._string(second).join(map(apply_after, self._string(first).split(ITSELF)))

        return _number_strings(self.table.combined(after.table, lambda first, second: first << 16 | second), compose)

    def _string(self, value: int) -> bytes:
        return self.strings[value - 1] if value else ITSELF


def _number_strings(keys: CharTable, string_of: Callable[[int], bytes]) -> CharMap:
    """Stores each string once, in order of first use, so that the table's values mostly ascend."""
    values = {ITSELF: 0}
    table = keys.mapped(lambda key: values.setdefault(string_of(key), len(values)))
    return CharMap(table, tuple(values)[1:])


@cache
def lowercase() -> CharMap:
    return CharMap.from_mapping(load_mapping("steps", "lowercase"))


@cache
def strip_accents() -> CharMap:
    return CharMap.from_sets([(load_set("steps", "sets", "marks"), b"")])


@cache
def nmt() -> CharMap:
    removed = CodePointSet.of([*range(0x01, 0x09), 0x0B, *range(0x0E, 0x20), 0x7F, 0x8F, 0x9F])
    spaces = CodePointSet.of("\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd")
    return CharMap.from_sets([(removed, b""), (spaces, b" ")])


@cache
def bert_clean(clean_text: bool, chinese: bool) -> CharMap:
    """BertNormalizer's `clean_text` and `handle_chinese_chars`."""
    rules = []
    if clean_text:
        controls = load_set("steps", "sets", "bert_controls") - CodePointSet.of("\t\n\r")
        rules += [(controls | CodePointSet.of("\ufffd"), b""), (whitespace() - CodePointSet.of(" "), b" ")]
    if chinese:
        rules.append((BERT_CHINESE, b" " + ITSELF + b" "))
    return CharMap.from_sets(rules)


@cache
def bert_strip_marks() -> CharMap:
    """What BertNormalizer's `strip_accents` does after NFD."""
    return CharMap.from_sets([(load_set("steps", "sets", "bert_marks"), b"")])
