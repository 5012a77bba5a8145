"""Extended grapheme clusters (UAX #29) as the state machine of the `charsmap` step."""

from functools import cache

from dottok.converter.unicode.data import load_sets
from dottok.format.tables import CharTable

_ROW_SIZE = 32
_CONTROLS = ("CR", "LF", "Control")
_EXTENDERS = ("Extend", "ConjunctExtend", "Linker")

# A state is named for the class of the last character, or for the sequence that it ends. Each lists the classes
# that continue its cluster, besides the marks that continue any.
_CONTINUES = {
    "Control": (),
    "CR": ("LF",),
    "Other": (),
    "Prepend": (),
    "L": ("L", "V", "LV", "LVT"),
    "V": ("V", "T"),
    "T": ("T",),
    "Regional_Indicator": ("Regional_Indicator",),
    "Pictographic": (),
    "Pictographic ZWJ": ("Pictographic",),
    "Consonant": (),
    "Consonant Linker": ("Consonant",),
}


def _continues(state: str, kind: str) -> bool:
    if kind in _CONTINUES[state]:
        return True
    if state in _CONTROLS or kind in _CONTROLS:
        return False
    return state == "Prepend" or kind in (*_EXTENDERS, "ZWJ", "SpacingMark")


def _next_state(state: str, kind: str) -> str:
    if state == "Pictographic" and kind in _EXTENDERS:
        return state
    if state == "Pictographic" and kind == "ZWJ":
        return "Pictographic ZWJ"
    if state.startswith("Consonant") and kind in ("ConjunctExtend", "ZWJ"):
        return state
    if state.startswith("Consonant") and kind == "Linker":
        return "Consonant Linker"
    if state == kind == "Regional_Indicator":
        return "Other"
    return kind if kind in _CONTINUES else {"LF": "Control", "LV": "V", "LVT": "T"}.get(kind, "Other")


@cache
def cluster_machine() -> tuple[CharTable, tuple[int, ...]]:
    """Each character's class, and the rows of transitions."""
    classes = load_sets("steps", "graphemes")
    kinds = ["Other", *classes]
    kinds += ["Other"] * (_ROW_SIZE - len(kinds))
    states = list(_CONTINUES)
    rows = tuple(
        2 * states.index(_next_state(state, kind)) + (not _continues(state, kind)) for state in states for kind in kinds
    )
    return CharTable.from_sets([(members, value) for value, members in enumerate(classes.values(), 1)]), rows
