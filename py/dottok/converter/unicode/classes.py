"""Character classes for the `scan` and `split_classes` steps, and for the edges of added tokens."""

import string
from functools import cache

from dottok.converter.unicode.data import load_set, load_sets
from dottok.converter.unicode.properties import category, rust_word, whitespace
from dottok.format.tables import CharTable, CodePointSet

GPT2, CL100K, O200K, DEEPSEEK = range(4)
DEEPSEEK_CJK = CodePointSet.from_ranges([(0x3040, 0x30FF), (0x4E00, 0x9FA5)])

# The values of a `split_classes` table. Each value from RUN up is a kind of run of its own.
DROPPED, ALONE, JOINS, RUN = range(4)


@cache
def scan_classes(family: int) -> CharTable:
    """Only the bits that this family's scanner reads."""
    bits = [(category("L"), 1), (category("N"), 2), (whitespace(), 4)]
    if family == O200K:
        bits += [(category("Lu", "Lt", "Lm", "Lo", "M"), 8), (category("Ll", "Lm", "Lo", "M"), 16)]
    if family == DEEPSEEK:
        bits += [(category("L", "M"), 32), (category("P", "S"), 64), (DEEPSEEK_CJK, 128)]
    return CharTable.from_bits(bits)


@cache
def edge_classes(ascii_spaces: bool = False) -> CharTable:
    """What `lstrip`, `rstrip` and `single_word` look at."""
    spaces = CodePointSet.of(string.whitespace) if ascii_spaces else whitespace()
    return CharTable.from_bits([(spaces, 1), (rust_word(), 2)])


@cache
def punctuation() -> CodePointSet:
    """For the Punctuation and Bert pre-tokenizers, which count ASCII symbols too."""
    return load_set("steps", "sets", "punctuation") | CodePointSet.of(string.punctuation)


def numeric() -> CodePointSet:
    """For the Digits pre-tokenizer."""
    return load_set("steps", "sets", "numeric")


@cache
def whitespace_classes() -> CharTable:
    r"""The Whitespace pre-tokenizer: `\w+|[^\w\s]+`."""
    return CharTable.from_sets([(whitespace(), DROPPED), (rust_word(), RUN + 1)], RUN)


@cache
def script_classes() -> CharTable:
    """The UnicodeScripts pre-tokenizer. Japanese is one script; the space and unassigned characters fit any."""
    scripts = load_sets("steps", "scripts")
    japanese = scripts.pop("Han") | scripts.pop("Hiragana") | scripts.pop("Katakana") | CodePointSet.of("\u30fc")
    runs = [(members, value) for value, members in enumerate([japanese, *scripts.values()], RUN)]
    return CharTable.from_sets([(CodePointSet.of(" "), JOINS), *runs], JOINS)
