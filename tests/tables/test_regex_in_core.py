"""Regexes from end to end: converted, run by the core, and compared with the reference."""

import random

from check_regex import compare
from dottok.converter.regex import Scanner, scanner_patterns
from support.random_regex import random_pattern

SCANNERS = [Scanner(0), *(Scanner(family, 2, options) for family in (1, 2) for options in range(4)), Scanner(1, 0)]
PATTERNS = [r"\d{1,3}(?=(?:\d{3})*\b)", r"(?=(\d{3})+(?!\d))", r"\G\d{2}", "a+(?=b{16})", r"\S+@\S+", "^", ""]


def test_the_core_runs_what_the_compiler_means(backend):
    rng = random.Random(backend)
    patterns = [*PATTERNS, *(scanner_patterns(scanner)[0] for scanner in SCANNERS)]
    texts = ["1234567 12 中123456", "aa" + "b" * 16, "x@ é@中 @", "It'S  we'll\r\n \n  "]
    assert {compare(pattern, "oniguruma", rng, texts, backend=backend) for pattern in patterns} == {"equal"}
    outcomes = [compare(random_pattern(rng, depth=1), "oniguruma", rng, count=12, backend=backend) for _ in range(40)]
    assert [outcome for outcome in outcomes if outcome.startswith("differs")] == []
    assert outcomes.count("equal") >= 35
