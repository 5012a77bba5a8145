"""Fuzzes the regex compiler with damaged patterns. Whatever it accepts has to match as the engine itself does."""

import random

from check_regex import compare
from dottok.converter.regex import NAMED_PATTERNS, char_class, literal_text, recognize
from dottok.errors import TokError
from support.random_regex import random_pattern

_DEBRIS = [
    *"()[]{}|*+?^$.\\-&:,<>=!#'019 \n\0é\ud800",
    *r"(? (?< (?<n> \k<n> (?x) (?i) (?# [^ [: :] && \p{ \x \x{ \u \c \1 \0 \G \R {0} {2,} {99999999999}".split(),  # noqa: SIM905
]


def make_case(number):
    rng = random.Random(number)
    pattern = (
        rng.choice(list(NAMED_PATTERNS.values())) if rng.random() < 0.03 else random_pattern(rng, rng.randrange(2))
    )
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(pattern))
        pattern = pattern[:start] + rng.choice(["", *_DEBRIS]) + pattern[start + rng.choice([0, 0, 1, 2]) :]
    return pattern, rng.choice(["oniguruma", "fancy_regex"])


def run_case(number, build):
    pattern, dialect = make_case(number)
    try:
        for analyse in (literal_text, char_class, recognize):
            analyse(pattern, dialect)
    except TokError as error:
        assert str(error).isprintable(), "the message is not one printable line"
        return "refused"
    outcome = compare(pattern, dialect, random.Random(number), count=12)
    assert not outcome.startswith("differs"), outcome
    return "compiled"
