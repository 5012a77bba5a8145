"""Characters as llama.cpp sees them: by Unicode 15.1, and with normalization that maps one to one."""

from __future__ import annotations

import string
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dottok.converter import spec, unicode
from dottok.converter.passes import steps
from dottok.converter.passes.lowering import lower_encoder
from dottok.converter.unicode.classes import ALONE, DROPPED, O200K, RUN
from dottok.converter.unicode.data import load_mapping
from dottok.converter.unicode.maps import BERT_CHINESE
from dottok.converter.unicode.properties import category
from dottok.format.tables import Automaton, CharTable, CodePointSet

#: What Unicode 16, the version of our classes, added.
_NEWER = """
    897 1B4E-1B4F 1B7F 1C89-1C8A 2427-2429 31E4-31E5 A7CB-A7CD A7DA-A7DC 105C0-105F3 10D40-10D65 10D69-10D85
    10D8E-10D8F 10EC2-10EC4 10EFC 11380-11389 1138B 1138E 11390-113B5 113B7-113C0 113C2 113C5 113C7-113CA 113CC-113D5
    113D7-113D8 113E1-113E2 116D0-116E3 11BC0-11BE1 11BF0-11BF9 11F5A 13460-143FA 16100-16139 16D40-16D79 18CFF
    1CC00-1CCF9 1CD00-1CEB3 1E5D0-1E5FA 1E5FF 1F8B2-1F8BB 1F8C0-1F8C1 1FA89 1FA8F 1FABE 1FAC6 1FADC 1FADF 1FAE9
    1FBCB-1FBEF
"""
_LETTER, _NUMBER, _SPACE, _BOTH_CASES = 1, 2, 4, 8 | 16
_NEVER_ASSIGNED = 0x10FFFF
#: The only canonical decomposition between Unicode 9, the version of ours, and 15.1.
_LATER_DECOMPOSITIONS = {0x11938: "\U00011935\U00011930"}
_HANGUL_FIRST, _HANGUL_COUNT, _SYLLABLES_PER_LEAD, _LEAD_FIRST = 0xAC00, 11172, 588, 0x1100


@cache
def newer_characters() -> CodePointSet:
    runs = [[int(point, 16) for point in run.split("-")] for run in _NEWER.split()]
    return CodePointSet.from_ranges((run[0], run[-1]) for run in runs)


def known(*categories: str) -> CodePointSet:
    return category(*categories) - newer_characters()


def with_older_classes(splits: Sequence[spec.Split]) -> list[spec.PreTokenizer]:
    """For regexes that name Unicode categories: the newer characters belong to none."""

    def older(table: CharTable) -> CharTable:
        newer = CharTable.from_bits([(newer_characters(), 1)])
        return table.combined(newer, lambda value, is_newer: table[_NEVER_ASSIGNED] if is_newer else value)

    def change(step: steps.Step) -> steps.Step:
        match step:
            case steps.Scan() | steps.SplitClasses():
                return replace(step, table=older(step.table))
            case steps.Split(matcher=Automaton() as automaton):
                return replace(step, matcher=replace(automaton, classes=older(automaton.classes)))
        return step

    return [change(step) for step in lower_encoder(splits)]


def scan(family: int, digits: int, options: int) -> steps.Scan:
    """For o200k every letter or mark outside ASCII has both cases. A scanner takes ASCII's classes from no table."""
    bits = [(known("L"), _LETTER), (known("N"), _NUMBER), (unicode.whitespace(), _SPACE)]
    if family == O200K:
        bits.append((known("L", "M"), _BOTH_CASES))
    return steps.Scan(family, CharTable.from_bits(bits), digits, options)


def lowercase() -> steps.Map:
    assigned = ~category("Cn") - newer_characters()
    pairs = {point: text[0] for point, text in load_mapping("steps", "lowercase").items()}
    both_known = {point: char for point, char in pairs.items() if point in assigned and ord(char) in assigned}
    return steps.Map(*unicode.CharMap.from_mapping(both_known))


def base_letters() -> steps.Map:
    """Its NFD, which keeps only the first character of each decomposition: of a Hangul syllable, too."""
    decompositions = load_mapping("normalization", "canonical") | _LATER_DECOMPOSITIONS

    def first(point: int) -> int:
        return first(ord(decompositions[point][0])) if point in decompositions else point

    leads = {_HANGUL_FIRST + index: chr(_LEAD_FIRST + index // _SYLLABLES_PER_LEAD) for index in range(_HANGUL_COUNT)}
    return steps.Map(*unicode.CharMap.from_mapping({point: chr(first(point)) for point in decompositions} | leads))


def without_controls(*, and_marks: bool) -> steps.Map:
    dropped = known("Cc", "Cf", "Co", *["M"] * and_marks) | CodePointSet.of("\ufffd")
    return steps.Map(*unicode.CharMap.from_sets([(dropped - unicode.whitespace(), b"")]))


def bert_words() -> steps.SplitClasses:
    alone = known("P") | CodePointSet.of(string.punctuation) | BERT_CHINESE
    return steps.SplitClasses(CharTable.from_sets([(unicode.whitespace(), DROPPED), (alone, ALONE)], RUN))


def only(chars: CodePointSet) -> steps.SplitClasses:
    """Cuts the text at every other character, and drops that."""
    return steps.SplitClasses(CharTable.from_sets([(chars, RUN)], DROPPED))
