"""Compiled regexes against Oniguruma and fancy_regex themselves."""

import random
from collections import Counter

import pytest

from check_regex import compare
from dottok.converter.regex import NAMED_PATTERNS, char_class, compile_regex, literal_text
from dottok.errors import TokError
from dottok.format.tables import CodePointSet
from support.random_regex import random_pattern
from support.sweeps import sampled

# Many of these mean something else in each dialect.
BOTH = [
    *dict.fromkeys(NAMED_PATTERNS.values()),
    *["", "a*", "a|ab|abc", "(?:a|ab)(?:c|bcd)", "<.+?>", "a{2}?b", "a{1,2}+a", "a{,2}b", "a++a|a", "a+?+b"],
    *["(?>a|ab)c", "(?>(?:a++b|a)*)a?b", r"\R", r"\N\O", "(?m).", "(?x) a b #c\n [ ]", "a(?#x)+", "a{ 1}", "{"],
    *["^", "$", "^ ", r"\s+$", r"a\Z", r"\Aa|a\z", r"\b", r"\Ba", r"\w\b", r"\Ga", r"\<a\>"],
    *[
        r"(?<!\n)^",
        r"(?<=^|\s)a",
        "(?<![a-z])[0-9]+",
        r"(?=http)\S+",
        r"(?:\r?\n)+(?!\r?\n)",
        "a(?=b(?!c))",
        "a(?!b*c)b*.",
    ],
    *[r"\d{1,3}(?=(?:\d{3})*\b)", r"(?=(\d{3})+(?!\d))", r"\d{1,2}(?=(?:\d\d)*\z)|[a-z]+(?=..)", "a+(?=b{16})"],
    *[r"([!?.])\1*", r"(?<q>['\"])[a-z]*\k<q>", r"([ab])([cd])\2\1"],
    *[r"[\p{L}&&[^\p{Han}]]+", "[a-w&&[^c-g]z]", "[]a]", "[^]a]", "[a-]", "[a-c-e]", "[a~~b]", "[[:alpha:][:^digit:]]"],
    *[r"\x41\x{e9}\u00e9", r"[\b\e\a\v]", r"\h+", r"\w+", r"[\w]+", r"\p{^L}\P{^N}"],
    *["(?i)ß", "(?i)sss", "(?i)s(?:s)", "(?i)ffi", "(?i)ﬅ", "(?i)İ", "(?i)[ß]", "(?i)[^ß]", "(?i)k", "a(?i)b|c"],
    *[r"(?i)\p{Lu}", r"(?i)[\P{Lu}]", "(?i)[[^k]]", "(?i)[a-z]+", "(?i:a(?-i:b))"],
]
ONIGURUMA = [r"\xc3\xa9\101\0\cA\q", r"\Ga*", "a{,}", "a{1}{2}", "(?:|a)+b?", r"(?:[\w.]*)*/", r"\p{InBasicLatin}"]
FANCY_REGEX = ["(?s).", "(?m)^a$", "[a-z--k]", r"\p{Script=Greek}", r"\u{e9}\U000000e9", "(?P<n>a)", r"\pL"]
TEXTS = ["ß ss SS ẞ ſs sß ßs", "ﬃ ﬀi fﬁ FFI ﬅ ﬆ st", "iIİı i̇ kK\u212a", "a\n\na\r\n", "1234567 12 123456x", "a²b aC"]


@pytest.mark.parametrize(
    ("dialect", "patterns"), [("oniguruma", BOTH + ONIGURUMA), ("fancy_regex", BOTH + FANCY_REGEX)]
)
def test_constructs(dialect, patterns):
    outcomes = {pattern: compare(pattern, dialect, random.Random(pattern), TEXTS) for pattern in patterns}
    assert {pattern: outcome for pattern, outcome in outcomes.items() if outcome != "equal"} == {}


@pytest.mark.parametrize("dialect", sampled(["oniguruma", "fancy_regex"], "oniguruma", rest=pytest.mark.slow))
def test_random_patterns(dialect):
    rng = random.Random(1)
    outcomes = [compare(random_pattern(rng, depth=1), dialect, rng, count=20) for _ in range(300)]
    assert [outcome for outcome in outcomes if outcome.startswith("differs")] == []
    assert Counter(outcomes)["equal"] >= 270


@pytest.mark.parametrize(
    ("pattern", "construct"),
    [
        ("(?<=ab)c", "look-behind of more than one character"),
        (r"(.)\1", "backreference"),
        (r"(a+)\1", "backreference"),
        (r"(?i)(a)\1", "case-insensitive backreference"),
        ("a+(?=b*c)", "look-ahead of more than 16 characters"),
        ("a+(?=b{17})", "look-ahead of more than 16 characters"),
        ("(?:a?){3}", "can match nothing"),
        ("(a)(?(1)b|c)", "conditional group"),
        ("(?~a)", "absent group"),
        (r"(a\g<1>?)", r"escape \g"),
        (r"a\Kb", r"escape \K"),
        (r"\X", r"escape \X"),
        (r"\x{d800}", "no character"),
        (r"\p{Klingon}", r"unknown property \p{Klingon}"),
        ("(?W)a", "flag W"),
        ("(a", "never closed"),
        ("[a", "never closed"),
        ("a)", "closes nothing"),
        ("*\n", "nothing before it"),
        ("[z-a]", "range"),
        ("a{2,1}", "backward interval"),
        ("a{999999}", "repeat count"),
        ("\ud800", "surrogate"),
        ("(" * 60 + ")" * 60, "nesting"),
        ("a?" * 2000, "too long a chain"),
        ("(?:a{1000}){1000}", "repeats that spell out"),
        ("a{70000}", "65,536 states"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_refusal_names_the_construct_on_one_line(pattern, construct):
    with pytest.raises(TokError) as refusal:
        compile_regex(pattern)
    assert construct in str(refusal.value)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("pattern", "construct"),
    [("(?x)a{0 }", "under the x flag"), (r"(?i)\é", "under the i flag"), (r"[[\:alpha:]]", "POSIX")],
)
def test_quirks_of_fancy_regex_are_refused(pattern, construct):
    with pytest.raises(TokError, match=construct):
        compile_regex(pattern, "fancy_regex")


def test_simple_patterns_need_no_automaton():
    assert [literal_text(pattern) for pattern in (r"a\.(b)\n", "", "a+", "(?i)a", "a$")] == ["a.b\n", *[None] * 4]
    assert char_class("([ab])") == (CodePointSet.of("ab"), False)
    assert char_class("[ab]+") == (CodePointSet.of("ab"), True)
    assert [char_class(pattern) for pattern in ("[ab]+?", "[ab]*", "[ab]{2,}", "ab")] == [None] * 4
