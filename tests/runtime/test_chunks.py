import random
import re
from itertools import pairwise

import pytest

from dottok import TokError
from support import texts
from support.samples import app_texts, opened, reference_of
from support.sweeps import models

WORDS = ("the", "of", "a", "tokenizer", "unbelievably", "1234", "naïve", "Привет", "語", "it's", "(x)", "re-do", "😀")
#: From the best kind of break to the worst. A chunk may end anywhere in the whitespace, or just before it.
BREAKS = (r"\n\n", r"(?<=\.)\s+", r"\s+")


def prose(rng, word_count):
    gaps = [" "] * rng.choice([5, 30, 200]) + [". ", ". ", ".\n\n"]
    return "".join(rng.choice(WORDS) + rng.choice(gaps) for _ in range(word_count))


def check_cover(text, spans, count, budget, overlap):
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(start < end and count(text[start:end]) <= budget for start, end in spans)
    for (start, end), (next_start, next_end) in pairwise(spans):
        assert start < next_start <= end < next_end
        assert count(text[next_start:end], add_special_tokens=False) <= overlap
        assert overlap or next_start == end


def counter(name):
    return lambda text, **options: len(reference_of(name).encode(text, **options).ids)


@pytest.mark.parametrize("name", models())
def test_chunks_cover_any_text_and_fit(name, backend):
    tok, rng = opened(name, backend), random.Random(name + backend)
    for _ in range(5):
        text = rng.choice(["", " ", "\n"]).join(rng.choices(app_texts(name), k=12))
        budget = rng.choice([20, 33, 64, 200])
        overlap = rng.choice([0, 0, 3, budget // 4, budget // 2 + 3])
        spans = tok.chunks(text, budget, overlap=overlap)
        check_cover(text, spans, counter(name), budget, overlap)
        in_bytes = [(len(text[:start].encode()), len(text[:end].encode())) for start, end in spans]
        assert tok.chunks(text.encode(), budget, overlap=overlap) == in_bytes


@pytest.mark.parametrize("name", models(["gpt2", "llama3", "gemma3", "mistral-v1", "bert-uncased", "t5"]))
def test_a_chunk_ends_at_the_best_break_in_the_last_half_of_its_budget(name):
    tok, count, rng = opened(name, "native"), counter(name), random.Random(name)
    for _ in range(12):
        text, budget = prose(rng, 200), rng.randint(30, 70)
        for start, end in tok.chunks(text, budget)[:-1]:
            rest = text[start:]
            assert 2 * count(text[start:end]) >= budget
            for pattern in BREAKS:
                gaps = [found.span() for found in re.finditer(pattern, rest[: 14 * budget])]
                if any(low <= end - start <= high for low, high in gaps):
                    break
                assert not any(budget / 2 <= count(rest[:high]) <= budget for _, high in gaps), (pattern, rest[:400])
            else:
                pytest.fail(f"a chunk ends inside a word: {text[start:end]!r}")


@pytest.mark.parametrize("name", models(["gpt2", "bert-uncased", "xlm-roberta"], rest=pytest.mark.slow))
def test_an_overlap_starts_at_a_word_and_uses_most_of_its_tokens(name):
    text, count = texts.udhr()["eng"][:4000], counter(name)
    spans = opened(name, "native").chunks(text, 80, overlap=20)
    for (_, end), (start, _) in pairwise(spans):
        assert text[start - 1].isspace() and 14 <= count(text[start:end], add_special_tokens=False) <= 20


@pytest.mark.slow
def test_chinese_is_cut_after_its_own_full_stops(backend):
    text = "这是一个很长的句子，它没有空格。他说：“好的！”" * 40
    spans = opened("qwen3", backend).chunks(text, 50)
    assert len(spans) > 5 and all(text[start:end].endswith(("。", "！”")) for start, end in spans)


@pytest.mark.parametrize("text", ["a" * 3000, " " * 3000 + "a", "😀" * 300, "\n" * 3000, "x" + "\u0301" * 500])
@pytest.mark.parametrize("name", ["gpt2", "bert-uncased", "mistral-v1"])
def test_a_text_without_breaks_is_still_cut(name, text):
    check_cover(text, opened(name, "native").chunks(text, 16, overlap=4), counter(name), 16, 4)


def test_short_texts_and_impossible_budgets(backend):
    tok, bert = opened("gpt2", backend), opened("bert-uncased", backend)
    assert tok.chunks("", 5) == []
    assert tok.chunks("a b", 10**30) == tok.chunks("a b", 2, overlap=1) == [(0, 3)]
    assert bert.chunks("a b", 1, add_special_tokens=False) == [(0, 2), (2, 3)]
    for call, cause in [
        (lambda: tok.chunks("a 𓀀", 3), "one character"),
        (lambda: bert.chunks("a", 2), "template"),
        (lambda: bert.chunks("a", 10, overlap=8), "overlap"),
        (lambda: tok.chunks("a", 10, overlap=-1), "overlap"),
        (lambda: tok.chunks(b"a b\xff", 1), "offset 3"),
    ]:
        with pytest.raises(TokError, match=cause):
            call()


def test_a_line_ending_stays_whole():
    assert opened("gpt2", "native").chunks("one\r\n\r\n  two", 4)[0] == (0, 5)


def markdown(rng):
    """A document, the spans of its headings with the whitespace after them, and those of its fenced blocks."""
    text, headings, blocks = "", [], []
    for _ in range(40):
        kind = rng.choice(["heading", "prose", "prose", "block"])
        if kind == "heading":
            part = f"{'#' * rng.randint(1, 4)} {rng.choice(WORDS)} {rng.choice(WORDS)}" + rng.choice(["\n", "\n\n"])
            headings.append((len(text), len(text) + len(part)))
        elif kind == "prose":
            part = prose(rng, rng.choice([3, 15, 60])).strip() + "\n\n"
        else:
            fence, indent = rng.choice(["```", "```", "~~~", "````"]), rng.choice(["", "", "  "])
            lines = ["x = f(1)", "", "    return x. y", "# a comment", "~~"]
            code = ["start()", *rng.choices(lines, k=rng.choice([1, 5, 12, 60])), "end()"]
            code[1:1] = ["```"] * (fence != "```" and len(code) == 3)
            part = "\n".join(indent + line for line in [fence + rng.choice(["", "python"]), *code, fence])
            blocks.append((len(text), len(text) + len(part)))
            part += "\n\n"
        text += part
    return text + "The end.", headings, blocks


@pytest.mark.parametrize("overlap", [0, 12])
@pytest.mark.parametrize("name", ["gpt2", "bert-uncased", "mistral-v1"])
def test_a_heading_stays_with_its_text_and_a_block_that_fits_stays_whole(name, overlap, backend):
    tok, count, rng = opened(name, backend), counter(name), random.Random(f"{name} {overlap} {backend}")
    for _ in range(8):
        (text, headings, blocks), budget = markdown(rng), rng.randint(60, 120)
        spans = tok.chunks(text, budget, overlap=overlap)
        check_cover(text, spans, count, budget, overlap)
        whole = [(low, high) for low, high in blocks if count(text[low:high]) <= budget]
        assert all(any(start <= low and high <= end for start, end in spans) for low, high in whole)
        for start, end in spans:
            if any(low < end <= high for low, high in headings):
                # Only where the headings and the block under them do not fit together.
                assert any(low == end and count(text[start:high]) > budget for low, high in whole), text[start:end]


def test_the_native_shortcut_over_prose_changes_no_chunk():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices(["#", "# ", "```", "`", "~~~", "\n", "\n", "\r\n", " ", "  ", "word", ". "], k=200))
        budget = rng.randint(5, 40)
        assert opened("gpt2", "native").chunks(text, budget) == opened("gpt2", "wasm").chunks(text, budget), text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_heading_wins_over_a_later_paragraph(line_end):
    first = f"{'one two. ' * 8}\n".replace("\n", line_end)
    text = first + f"## Next\n\nShort.\n\n{'three ' * 40}".replace("\n", line_end)
    assert opened("gpt2", "native").chunks(text, 40)[0] == (0, len(first))


@pytest.mark.parametrize("overlap", [0, 7])
@pytest.mark.parametrize(
    "cluster",
    [
        "👨‍👩‍👧",
        "👍🏽",
        "🇩🇪",
        "🏴\U000e0067\U000e0062\U000e007f",
        "1\ufe0f\u20e3",
        "e\u0301\u0323",
        "कि",
        "ที่",
        "بَ",
        "か\u3099",
        "ਪੰ",
        "སྐུ",
        "a\u1dc4\u1ab0",
        "б\u0483",
    ],
)
def test_the_last_resort_parts_no_cluster(cluster, overlap):
    for budget in range(20, 28):
        spans = opened("gpt2", "native").chunks(cluster * 40, budget, overlap=overlap)
        check_cover(cluster * 40, spans, counter("gpt2"), budget, overlap)
        assert [place for span in spans for place in span if place % len(cluster)] == []


def test_any_mix_of_what_joins_characters_is_covered(backend):
    rng = random.Random(0)
    mixes = ("".join(rng.choices("a \r\n\u200d\u0301🇺🇸🇺🇸👍", k=rng.randint(1, 16))) for _ in range(300))
    for text in ("a\r🇺🇸🇺🇸", "a\u200d🇺🇸 yes", *mixes):
        for budget in (5, 6, 13):
            check_cover(text, opened("gpt2", backend).chunks(text, budget), counter("gpt2"), budget, 0)
