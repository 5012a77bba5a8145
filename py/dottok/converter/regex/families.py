"""Recognises the regexes that the core has hand-written scanners for.

A pattern belongs to a family when both compile to the same automaton. So every spelling counts, and no near match does.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dottok.converter.regex.compiler import compile_regex
from dottok.converter.regex.syntax import Dialect
from dottok.converter.unicode.classes import CL100K, DEEPSEEK, GPT2, O200K
from dottok.format.tables import Automaton

NO_CONTRACTIONS, WHOLE_FINAL_SPACE = 1, 2
#: No regex is recognised as having this option, which the oldest runtimes lack. A reader may ask for it.
ASCII_CASE = 4
_DIGITS_MAX = 255


class Scanner(NamedTuple):
    """The arguments of a `scan` step, apart from its table."""

    family: int
    digits: int = 0
    options: int = 0


_CONTRACTIONS = "'s|'t|'re|'ve|'m|'ll|'d"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_DEEPSEEK_CJK = r"[\u4e00-\u9fa5\u3040-\u30ff]+"
_DEEPSEEK_WORDS = r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|" + _SPACES


def _digits_pattern(digits: int) -> str:
    return rf"\p{{N}}{{1,{digits}}}" if digits else r"\p{N}+"


def scanner_patterns(scanner: Scanner) -> list[str]:
    """The regexes, one split after another, that a scanner stands for. They mean the same in both dialects."""
    digits = _digits_pattern(scanner.digits)
    if scanner.family == GPT2:
        return [_CONTRACTIONS + r"| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"]
    if scanner.family == DEEPSEEK:
        return [digits, _DEEPSEEK_CJK, _DEEPSEEK_WORDS]
    contractions = [] if scanner.options & NO_CONTRACTIONS else [f"(?i:{_CONTRACTIONS})"]
    if scanner.family == CL100K:
        branches = [*contractions, _LEAD + r"\p{L}+", digits, r" ?[^\s\p{L}\p{N}]+[\r\n]*"]
    else:
        tail = "".join(contraction + "?" for contraction in contractions)
        words = [f"{_LEAD}{_UPPER}*{_LOWER}+{tail}", f"{_LEAD}{_UPPER}+{_LOWER}*{tail}"]
        branches = [*words, digits, r" ?[^\s\p{L}\p{N}]+[\r\n/]*"]
    if scanner.options & WHOLE_FINAL_SPACE:
        branches.append(r"\s++\z")
    return ["|".join([*branches, _SPACES])]


#: The patterns that a rank file's `--pattern` may name.
NAMED_PATTERNS = {
    name: scanner_patterns(scanner)[0]
    for name, scanner in {
        "gpt2": Scanner(GPT2),
        "r50k": Scanner(GPT2),
        "p50k": Scanner(GPT2),
        "cl100k": Scanner(CL100K, 3, WHOLE_FINAL_SPACE),
        "llama3": Scanner(CL100K, 3),
        "qwen": Scanner(CL100K, 1),
        "o200k": Scanner(O200K, 3),
        "llama4": Scanner(O200K, 3),
        "tekken": Scanner(O200K, 1, NO_CONTRACTIONS),
    }.items()
}


def recognize(pattern: str, dialect: Dialect = "oniguruma") -> Scanner | None:
    """The scanner that gives exactly this regex's matches. Those leave no gaps."""
    automaton = compile_regex(pattern, dialect)
    return next((scanner for scanner in _candidates(automaton) if _is_scanner([automaton], scanner)), None)


def recognize_deepseek(patterns: Sequence[str], dialect: Dialect = "oniguruma") -> Scanner | None:
    """The scanner that does the work of three isolating splits in a row."""
    automata = [compile_regex(pattern, dialect) for pattern in patterns]
    scanner = Scanner(DEEPSEEK, _digit_group_size(automata[0])) if automata else None
    return scanner if scanner and _is_scanner(automata, scanner) else None


def _is_scanner(automata: list[Automaton], scanner: Scanner) -> bool:
    return automata == [compile_regex(pattern) for pattern in scanner_patterns(scanner)]


def _candidates(automaton: Automaton) -> Iterator[Scanner]:
    # Every family tells letters, digits and spaces from the rest, which spares most patterns the comparisons.
    if len({automaton.classes[ord(char)] for char in "x1 !"}) == 4:
        yield Scanner(GPT2)
        family = CL100K if automaton.classes[ord("x")] == automaton.classes[ord("X")] else O200K
        for options in range((NO_CONTRACTIONS | WHOLE_FINAL_SPACE) + 1):
            yield Scanner(family, _digit_group_size(automaton), options)


def _digit_group_size(automaton: Automaton) -> int:
    """How many digits an attempt reads before it stops; 0 if it doesn't."""
    state = automaton.starts[automaton.class_count]
    for count in range(_DIGITS_MAX + 1):
        state = automaton.transitions[state * automaton.class_count + automaton.classes[ord("1")]] & 0xFFFF
        if state == 0:
            return count
    return 0
