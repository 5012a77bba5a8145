import random
from unicodedata import category

import pytest

from dottok import TokError
from dottok.engine import values
from support import zoo
from support.samples import app_texts, opened, reference_of


@pytest.mark.parametrize("name", zoo.JSON_NAMES)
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


@pytest.mark.parametrize("name", zoo.JSON_NAMES)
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


@pytest.mark.parametrize("name", ["gpt2", "llama3", "gemma3", "qwen3", "bert-uncased", "xlm-roberta"])
@pytest.mark.parametrize("phrase", ["Many small words, and more. ", "这是一个很长的句子，没有空格。"])
def test_a_small_budget_converts_only_the_start_of_a_long_text(name, phrase, backend, monkeypatch):
    tok, reference = opened(name, backend), reference_of(name)
    converted = []
    utf8 = values.utf8
    monkeypatch.setattr(values, "utf8", lambda text: converted.append(len(text)) or utf8(text))
    text = phrase * 100_000

    assert tok.count(text, limit=50) == 51
    prefix = tok.truncate(text, 50)

    assert 0 < sum(converted) < 20_000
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
