"""The steps of docs/format.md: one type for each kind, with all that the passes and the writer need to know of it."""

from dottok.convert.passes.steps.byte_chars import BytesToChars, CharsToBytes
from dottok.convert.passes.steps.char_map import Map
from dottok.convert.passes.steps.charsmap import Charsmap
from dottok.convert.passes.steps.decoding import ByteFallback, DropRepeats, Fuse, JoinWord
from dottok.convert.passes.steps.fixed_length import FixedLength
from dottok.convert.passes.steps.prepend import BEHIND, FIRST_ONLY, UNLESS_PRESENT, Prepend
from dottok.convert.passes.steps.replace import Replace
from dottok.convert.passes.steps.scan import SCAN_FEATURES, Scan
from dottok.convert.passes.steps.split import Split
from dottok.convert.passes.steps.split_classes import SplitClasses
from dottok.convert.passes.steps.step import Step
from dottok.convert.passes.steps.storing import write_argument, write_steps
from dottok.convert.passes.steps.strip import Strip
from dottok.convert.passes.steps.unicode_form import UnicodeForm

__all__ = [
    "BEHIND",
    "FIRST_ONLY",
    "SCAN_FEATURES",
    "UNLESS_PRESENT",
    "ByteFallback",
    "BytesToChars",
    "CharsToBytes",
    "Charsmap",
    "DropRepeats",
    "FixedLength",
    "Fuse",
    "JoinWord",
    "Map",
    "Prepend",
    "Replace",
    "Scan",
    "Split",
    "SplitClasses",
    "Step",
    "Strip",
    "UnicodeForm",
    "write_argument",
    "write_steps",
]
