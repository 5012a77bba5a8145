"""Ready-made Unicode tables for steps, each at the Unicode version that the reference library uses for it."""

from dottok.convert.unicode.classes import (
    edge_classes,
    numeric,
    punctuation,
    scan_classes,
    script_classes,
    whitespace_classes,
)
from dottok.convert.unicode.forms import UnicodeForm, unicode_form
from dottok.convert.unicode.maps import CharMap, bert_clean, bert_strip_marks, lowercase, nmt, strip_accents
from dottok.convert.unicode.precompiled import Charsmap, charsmap
from dottok.convert.unicode.properties import whitespace

__all__ = [
    "CharMap",
    "Charsmap",
    "UnicodeForm",
    "bert_clean",
    "bert_strip_marks",
    "charsmap",
    "edge_classes",
    "lowercase",
    "nmt",
    "numeric",
    "punctuation",
    "scan_classes",
    "script_classes",
    "strip_accents",
    "unicode_form",
    "whitespace",
    "whitespace_classes",
]
