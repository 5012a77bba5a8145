"""Tables for the `unicode_form` step: NFC, NFD, NFKC and NFKD."""

from functools import cache
from typing import NamedTuple

from dottok.converter.unicode.data import load_mapping, load_set, load_sets
from dottok.converter.unicode.maps import CharMap
from dottok.format.tables import CharTable, CodePointSet, Strings, Trie

_UNSTABLE = 256
_HANGUL_SYLLABLES = CodePointSet.from_ranges([(0xAC00, 0xD7A3)])
_HANGUL_VOWELS_AND_TAILS = CodePointSet.from_ranges([(0x1161, 0x1175), (0x11A8, 0x11C2)])


class UnicodeForm(NamedTuple):
    properties: CharTable
    decompositions: CharTable
    strings: Strings
    compositions: Trie | None


def _decompose_fully(steps: dict[int, str]) -> dict[int, str]:
    def expand(point: int) -> str:
        return "".join(expand(ord(char)) for char in steps[point]) if point in steps else chr(point)

    return {point: expand(point) for point in steps}


@cache
def unicode_form(name: str) -> UnicodeForm:
    assert name in ("NFC", "NFD", "NFKC", "NFKD")
    steps = load_mapping("normalization", "canonical")
    canonical = full = _decompose_fully(steps)
    if "K" in name:
        full = _decompose_fully(steps | load_mapping("normalization", "compatible"))

    compositions = None
    unstable = CodePointSet.of(full) | _HANGUL_SYLLABLES
    if name.endswith("C"):
        excluded = load_set("normalization", "sets", "composition_exclusions")
        pairs = {pair: point for point, pair in steps.items() if point not in excluded}
        compositions = Trie.from_mapping(pairs)
        never_recomposed = excluded | CodePointSet.of(point for point in full if full[point] != canonical.get(point))
        unstable = never_recomposed | CodePointSet.of(ord(pair[1]) for pair in pairs) | _HANGUL_VOWELS_AND_TAILS

    classes = load_sets("normalization", "combining_classes")
    properties = CharTable.from_sets(
        [*((members, _UNSTABLE | int(value)) for value, members in classes.items()), (unstable, _UNSTABLE)]
    )
    return UnicodeForm(properties, *CharMap.from_mapping(full), compositions)
