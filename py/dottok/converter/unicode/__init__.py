"""Ready-made Unicode tables for steps, each at the Unicode version that the reference library uses for it."""

from dottok.converter.unicode.classes import (
    edge_classes,
    numeric,
    punctuation,
    scan_classes,
    script_classes,
    whitespace_classes,
)
from dottok.converter.unicode.forms import UnicodeForm, unicode_form
from dottok.converter.unicode.maps import CharMap, bert_clean, bert_strip_marks, lowercase, nmt, strip_accents
from dottok.converter.unicode.precompiled import Charsmap, charsmap
from dottok.converter.unicode.properties import whitespace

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
