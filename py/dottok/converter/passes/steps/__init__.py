"""The steps of docs/format.md: one type for each kind, with all that the passes and the writer need to know of it."""

from dottok.converter.passes.steps.byte_chars import BytesToChars, CharsToBytes
from dottok.converter.passes.steps.char_map import Map
from dottok.converter.passes.steps.charsmap import Charsmap
from dottok.converter.passes.steps.decoding import ByteFallback, DropRepeats, Fuse, JoinWord
from dottok.converter.passes.steps.fixed_length import FixedLength
from dottok.converter.passes.steps.prepend import BEHIND, FIRST_ONLY, UNLESS_PRESENT, Prepend
from dottok.converter.passes.steps.replace import Replace
from dottok.converter.passes.steps.scan import SCAN_FEATURES, Scan
from dottok.converter.passes.steps.split import Split
from dottok.converter.passes.steps.split_classes import SplitClasses
from dottok.converter.passes.steps.step import Step
from dottok.converter.passes.steps.storing import write_argument, write_steps
from dottok.converter.passes.steps.strip import Strip
from dottok.converter.passes.steps.unicode_form import UnicodeForm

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
