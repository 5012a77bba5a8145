"""The places where a text may be cut short, as each step passes them on (see boundaries.py)."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from dottok.format.tables import CharTable, CodePointSet

#: For each follower, the characters that may stand before it.
Cuts = dict[str, CodePointSet]

#: One group for each of the table's eight bits. No follower is a word character, an apostrophe or a digit, or the first
#: of a pair that composes.
FOLLOWER_GROUPS = (" ", "\n\r", ",", ".", '"', ":;\t\u1361", "\u3001\u3002", "\uff0c")
FOLLOWERS = "".join(FOLLOWER_GROUPS)
#: The characters that are tried before a cut: ASCII, and the main letters and full stops of common scripts. A few wide
#: ranges keep the table small, and most words end in one of them. The only whitespace is the space.
BEFORE = CodePointSet.from_ranges(
    [
        (0x20, 0x7E),
        (0x3B1, 0x3C9),  # Greek
        (0x430, 0x44F),  # Cyrillic
        (0x561, 0x586),  # Armenian
        (0x5D0, 0x5EA),  # Hebrew
        (0x627, 0x64A),  # Arabic
        *((block + 0x15, block + 0x39) for block in range(0x900, 0xD80, 0x80)),  # Devanagari to Malayalam
        (0x964, 0x964),  # Their full stop
        (0xD9A, 0xDC6),  # Sinhala
        (0xE01, 0xE2E),  # Thai
        (0xE81, 0xEAE),  # Lao
        (0xF0D, 0xF0D),  # Tibetan's full stop
        (0x104A, 0x104B),  # Burmese stops
        (0x10D0, 0x10F0),  # Georgian
        (0x1200, 0x135A),  # Ethiopic
        (0x1362, 0x1364),  # Its stops
        (0x1780, 0x17A2),  # Khmer
        (0x17D4, 0x17D4),  # Its full stop
        (0x3002, 0x3002),  # The CJK full stop
        (0x3041, 0x3096),  # Hiragana
        (0x4E00, 0x9FA5),  # Han
        (0xAC00, 0xD7A3),  # Hangul
    ]
)
NO_CUTS: Cuts = dict.fromkeys(FOLLOWERS, CodePointSet())


@lru_cache(maxsize=32)
def runs_by_value(table: CharTable) -> dict[int, CodePointSet]:
    """The characters of BEFORE by their value."""
    ranges: dict[int, list[tuple[int, int]]] = {}
    joined = table.combined(CharTable.from_bits([(BEFORE, 1)]), lambda value, tried: value + 1 if tried else 0)
    for start, length, value in zip(joined.starts, joined.lengths, joined.values, strict=True):
        if value:
            ranges.setdefault(value - 1, []).append((start, start + length - 1))
    return {value: CodePointSet.from_ranges(spans) for value, spans in ranges.items()}


def tried_where(table: CharTable, wanted: Callable[[int], object]) -> CodePointSet:
    return CodePointSet.from_ranges(
        span for value, run in runs_by_value(table).items() if wanted(value) for span in run.ranges()
    )


def safe_for_all(cuts: Cuts, images: Iterable[str]) -> CodePointSet:
    """What may stand before a follower that becomes any of these texts. An empty one leaves the follower unknown."""
    safe = BEFORE
    for image in set(images):
        safe &= cuts.get(image[:1], CodePointSet())
    return safe
