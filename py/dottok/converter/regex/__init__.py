"""Compiles regexes to the automata of docs/format.md, and recognises those that have a scanner (docs/regex.md)."""

from dottok.converter.regex.compiler import char_class, compile_regex, compile_set, literal_text
from dottok.converter.regex.families import NAMED_PATTERNS, Scanner, recognize, recognize_deepseek, scanner_patterns
from dottok.converter.regex.syntax import Dialect

__all__ = [
    "NAMED_PATTERNS",
    "Dialect",
    "Scanner",
    "char_class",
    "compile_regex",
    "compile_set",
    "literal_text",
    "recognize",
    "recognize_deepseek",
    "scanner_patterns",
]
