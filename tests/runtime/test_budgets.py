import random
from itertools import pairwise
from unicodedata import category

import pytest

from dottok import Tokenizer, TokError
from dottok.format import Container, Kind, Setting
from support.samples import app_texts, opened, reference_of
from support.sweeps import models


@pytest.mark.parametrize("name", models())
def test_count_is_the_number_of_ids_up_to_the_limit(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    rng = random.Random(name)
    for _ in range(25):
        text = "".join(rng.choices(app_texts(name), k=rng.choice([1, 2, 30])))
        special = rng.random() < 0.7
        size = len(reference.encode(text, add_special_tokens=special).ids)
        assert tok.count(text, add_special_tokens=special) == size
        for limit in (0, rng.randint(0, 40), max(size - 1, 0), size):
            given = text.encode() if limit % 2 else text
            assert tok.count(given, limit=limit, add_special_tokens=special) == min(size, limit + 1), ascii(text)


def token_boundaries(reference, text):
    """The ends of tokens that don't share a character with the next."""
    offsets = reference.encode(text, add_special_tokens=False).offsets
    return [end for (_, end), (start, _) in zip(offsets, [*offsets[1:], (len(text), 0)], strict=False) if end <= start]


@pytest.mark.parametrize("name", models())
def test_truncate_gives_the_longest_prefix_that_fits(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    rng = random.Random(name)
    least = len(reference.encode("").ids)
    for text in rng.sample(app_texts(name), 40):
        text = text[:100]
        sizes = {
            end: len(reference.encode(text[:end]).ids) for end in [0, *token_boundaries(reference, text), len(text)]
        }
        for budget in (least, rng.randint(least, sizes[len(text)]), sizes[len(text)]):
            longest = text[: max(end for end, size in sizes.items() if size <= budget)]
            got = tok.truncate(text, budget)
            assert text.startswith(got) and len(reference.encode(got).ids) <= budget, (ascii(text), budget)
            # The reference's offsets can leave out a token's whitespace, and marks that were composed into it.
            assert got.startswith(longest), (ascii(text), budget)
            assert all(char.isspace() or category(char)[0] == "M" for char in got[len(longest) :]), ascii(text)


@pytest.mark.parametrize("name", models(["gpt2", "llama3", "gemma3", "qwen3", "bert-uncased", "xlm-roberta"]))
@pytest.mark.parametrize(
    "phrase", ["Many small words, and more. ", "这是一个很长的句子，没有空格。", '{"id":12,"name":"x"},']
)
def test_a_small_budget_converts_only_the_start_of_a_long_text(name, phrase, backend, monkeypatch):
    tok, reference = opened(name, backend), reference_of(name)
    sizes, call = [], tok._core.call
    monkeypatch.setattr(tok._core, "call", lambda *a, **r: sizes.append(len(r.get("text", b""))) or call(*a, **r))
    text = phrase * 100_000

    assert tok.count(text, limit=50) == 51
    prefix = tok.truncate(text, 50)

    assert tok.truncate(text, 50, side="left")
    assert tok.encode(text, max_length=50) == tok(text, truncation=True, max_length=50)["input_ids"][0].tolist()

    assert 0 < sum(sizes) < 20_000 * len(phrase[0].encode())
    ends = token_boundaries(reference, text[:1000])[:60]
    assert prefix == text[: max(end for end in ends if len(reference.encode(text[:end]).ids) <= 50)]


def test_a_text_with_no_early_boundary_is_read_further(backend):
    text = " " * 5000 + "a b c"
    assert opened("bert-uncased", backend).count(text, limit=10) == 5
    assert opened("bert-uncased", backend).truncate(text, 4) == text[:-2]


def test_truncate_returns_the_type_and_the_characters_that_it_was_given(backend):
    tok = opened("gpt2", backend)
    assert tok.truncate("é b c".encode(), 2) == "é b".encode()
    assert tok.truncate("\ud800 b c", 2) == "\ud800 b"
    assert tok.truncate("a b", 10**30) == "a b"


def test_a_budget_below_the_templates_size_is_an_error(backend):
    tok = opened("bert-uncased", backend)
    with pytest.raises(TokError, match="template"):
        tok.truncate("", 1)
    assert tok.truncate("a b", 1, add_special_tokens=False) == "a"
    assert tok.truncate("a b", 1, side="left", add_special_tokens=False) == "b"


@pytest.mark.parametrize("name", models())
def test_truncating_from_the_left_gives_the_longest_suffix_that_fits(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    rng = random.Random(name)
    for _ in range(12):
        text = " ".join(rng.choices(app_texts(name), k=rng.choice([1, 3, 40])))
        budget = len(reference.encode("").ids) + rng.randint(0, 30)
        offsets = reference.encode(text, add_special_tokens=False).offsets
        starts = [start for (_, end), (start, _) in pairwise(offsets) if end <= start][-budget - 4 :]
        longest = text[min(at for at in [0, *starts, len(text)] if len(reference.encode(text[at:]).ids) <= budget) :]
        got = tok.truncate(text, budget, side="left")
        assert text.endswith(got) and len(reference.encode(got).ids) <= budget, (ascii(text), budget)
        # The reference's offsets can leave out a token's whitespace, and that may be a token in the suffix alone.
        assert got.strip() == longest.strip() or got.endswith(longest), (ascii(text[-200:]), budget)
        assert tok.truncate(text.encode(), budget, side="left") == got.encode()


@pytest.mark.parametrize("name", models())
def test_max_length_cuts_as_the_reference_does(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    rng = random.Random(name)
    for _ in range(6):
        first, second = ("".join(rng.choices(app_texts(name), k=rng.choice([1, 8, 12]))) for _ in range(2))
        length, side = rng.randint(6, 25), rng.choice(["right", "left"])
        try:
            reference.enable_truncation(length, direction=side)
            one, other, both = (reference.encode(*texts).ids for texts in ([first], [second], [first, second]))
        finally:
            reference.no_truncation()
        options = {"truncation": "longest_first", "max_length": length, "truncation_side": side}
        assert tok(first.encode(), **options)["input_ids"].tolist() == [one]
        assert tok(first, second, **options)["input_ids"].tolist() == [both]
        if side == tok.truncation_side:
            assert tok.encode(first, max_length=length) == one
            assert tok.encode_to_numpy(first, second, max_length=length).tolist() == both
            assert tok.encode_batch([first, second], max_length=length) == [one, other]
            ids, starts = tok.encode_batch_to_numpy([first, second], max_length=length)
            assert (ids.tolist(), starts.tolist()) == (one + other, [0, len(one), len(one + other)])


def test_max_length_keeps_the_stored_side(backend):
    container = Container.from_bytes(opened("gpt2", backend).to_bytes())
    container[Kind.SETTINGS] = [0] * Setting.TRUNCATE_SIDE + [2]
    tok = Tokenizer(container.to_bytes(), backend=backend)
    assert tok.encode("word " * 9999 + "the end", max_length=2) == reference_of("gpt2").encode(" the end").ids


def test_bad_budgets_name_their_cause(backend):
    tok = opened("bert-uncased", backend)
    for call, cause in [
        (lambda: tok.encode("a", max_length=0), "max_length"),
        (lambda: tok.encode("a", max_length=1), "template"),
        (lambda: tok.truncate("a", 5, side="end"), "side must be"),
        (lambda: tok.truncate(b"a " * 9999 + b"\xff", 5, side="left"), "offset 19998"),
    ]:
        with pytest.raises(TokError, match=cause):
            call()


@pytest.mark.parametrize(
    ("name", "start", "rest"),
    [
        *((name, "Hello", " big world") for name in ("gpt2", "bert-uncased")),
        pytest.param("llama3", "Hello", " big world", marks=pytest.mark.slow),
        *(
            (name, "Hello", rest)
            for name in ("mistral-v1", "t5", "flan-t5", "albert")
            for rest in (" a b", ", a</s> b")
        ),
    ],
)
def test_a_continuation_is_encoded_as_in_the_middle_of_a_text(name, start, rest, backend):
    tok, reference = opened(name, backend), reference_of(name)
    before, whole = (reference.encode(text, add_special_tokens=False).ids for text in (start, start + rest))
    # The cache must neither serve nor keep the first piece.
    for _ in range(2):
        assert tok.encode(rest) == reference.encode(rest).ids
        assert before + tok.encode(rest, continuation=True) == whole
    assert tok.encode_batch([rest, rest], continuation=True, max_length=2) == [whole[len(before) :][:2]] * 2
