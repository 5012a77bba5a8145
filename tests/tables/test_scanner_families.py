"""Every spelling of a family gets its scanner, and no near match does."""

import json

import pytest

from dottok.converter.regex import Scanner, recognize, recognize_deepseek
from support import zoo

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
CONTRACTIONS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LLAMA3 = CONTRACTIONS + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
TIKTOKEN_GPT2 = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
TIKTOKEN_CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|"
    r"\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)


def split_patterns(name):
    steps = json.loads(zoo.source_path(name).read_bytes())["pre_tokenizer"]["pretokenizers"]
    return [step["pattern"]["Regex"] for step in steps if step["type"] == "Split"]


@pytest.mark.parametrize(
    ("pattern", "dialect", "scanner"),
    [
        (GPT2, "oniguruma", Scanner(0)),
        (TIKTOKEN_GPT2, "fancy_regex", Scanner(0)),
        (LLAMA3, "oniguruma", Scanner(1, 3)),
        (LLAMA3, "fancy_regex", Scanner(1, 3)),
        (LLAMA3.replace(r"\r\n", "\r\n"), "oniguruma", Scanner(1, 3)),
        (LLAMA3.replace(r"\p{L}", r"\p{Letter}").replace(r"\r\n", r"\x0a\x0d"), "oniguruma", Scanner(1, 3)),
        (LLAMA3.replace("{1,3}", ""), "oniguruma", Scanner(1, 1)),
        (LLAMA3.replace("{1,3}", "{1,7}"), "oniguruma", Scanner(1, 7)),
        (LLAMA3.replace("{1,3}", "{1,3}+"), "oniguruma", Scanner(1, 0)),
        (LLAMA3.replace("{1,3}", "{1,3}+"), "fancy_regex", Scanner(1, 3)),
        (LLAMA3.replace(CONTRACTIONS + "|", ""), "oniguruma", Scanner(1, 3, 1)),
        (TIKTOKEN_CL100K, "fancy_regex", Scanner(1, 3, 2)),
        (TIKTOKEN_CL100K, "oniguruma", Scanner(1, 0, 2)),
        # Near matches.
        (GPT2.removesuffix(r"|\s+"), "oniguruma", None),
        (GPT2.replace(r"\p{N}", r"\d"), "oniguruma", None),
        (LLAMA3.replace(CONTRACTIONS, "'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD]"), "oniguruma", None),
        (LLAMA3.replace(r"\p{L}+", r"[\p{L}\p{M}]+"), "oniguruma", None),
        (LLAMA3.replace(r"[\r\n]*", r"[\r\n/]*"), "oniguruma", None),
        (LLAMA3.replace("{1,3}", "{2,3}"), "oniguruma", None),
    ],
    ids=range(19),
)
def test_spellings(pattern, dialect, scanner):
    assert recognize(pattern, dialect) == scanner


@pytest.mark.slow
def test_published_patterns():
    assert recognize(*split_patterns("gpt-oss")) == Scanner(2, 3)
    tekken = json.loads(zoo.source_path("tekken").read_bytes())["config"]["pattern"]
    assert recognize(tekken, "fancy_regex") == Scanner(2, 1, 1)


@pytest.mark.slow
def test_deepseek():
    digits, cjk, words = split_patterns("deepseek-v4")
    assert recognize_deepseek([digits, cjk, words]) == Scanner(3, 3)
    assert recognize_deepseek([r"\p{N}", cjk, words.replace("\r\n", r"\r\n")]) == Scanner(3, 1)
    assert recognize_deepseek([cjk, digits, words]) is None
    assert recognize_deepseek([digits, cjk.replace("\u9fa5", "\u9fff"), words]) is None
    assert recognize_deepseek([digits, cjk]) is None
