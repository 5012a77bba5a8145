"""Texts that reach the edges of caches, batches and windows. The build without fast paths must agree too."""

import random
import string
from functools import cache

import pytest
import tokenizers
from tokenizers import pre_tokenizers

from dottok import Tokenizer, convert
from dottok.building import zig
from support import texts, zoo
from support.sweeps import models, sampled

MODELS = ["gpt2", "llama3", "gpt-oss", "deepseek-v4", "gemma3", "mistral-v1", "bert-uncased", "albert", "xlm-roberta"]


@cache
def plain_module():
    return zig.compile_core(set(zig.all_features()) - {"simd", "fast"})


def runs():
    """Of every ASCII character, and of some others, around the sizes of a cache entry and of a lane."""
    units = [*map(chr, range(128)), "ab", "я", "中", "😀", "▁", "\u0301", "한"]
    return [f"x\n{unit * count}" for unit in units for count in (14, 15, 22, 23, 30, 31, 32, 33, 65, 130)]


def long_texts(rng):
    """Longer than a batch, with words that come again both within one batch and in later ones."""
    words = [*texts.random_texts(rng, 150), *(rng.choice(text.split())[:40] for text in texts.udhr_texts() * 20)]
    gaps = [" ", " ", " ", "", "\n", "\n\n", "\n" + " " * 16, "，"]
    plain_words = [word for word in words if "▁" not in word]
    return [
        "".join(rng.choice(pool) + rng.choice(gaps) for _ in range(rng.randint(300, 3000)))
        for pool in (words, plain_words, plain_words[-40:], [word for word in words if word.isascii()])
    ]


@pytest.mark.parametrize("name", sampled(MODELS, "llama3", "mistral-v1", "bert-uncased", "albert"))
@pytest.mark.slow
def test_every_build_gives_the_reference_ids_cold_and_warm(name):
    reference, samples = zoo.reference(name), [*runs(), *long_texts(random.Random(name))]
    expected = [encoding.ids for encoding in reference.encode_batch_fast(samples)]
    decoded = reference.decode_batch(expected, skip_special_tokens=False)
    for options in ({}, {"backend": "wasm"}, {"module": plain_module()}):
        tokenizer = Tokenizer.from_file(zoo.tok_path(name), **options)
        for text, ids, back in [*zip(samples, expected, decoded, strict=True)] * 2:
            assert tokenizer.encode(text) == ids, text[:200]
            assert tokenizer.decode(ids) == back, text[:200]


@pytest.mark.parametrize("name", models(["bert-uncased", "gemma3", "xlm-roberta"], rest=pytest.mark.slow))
def test_a_remembered_special_token_is_still_skipped(name, backend):
    tokenizer, reference = zoo.tokenizer(name, backend), zoo.reference(name)
    ids = reference.encode("one two").ids * 3
    for skip in (False, True, False):
        assert tokenizer.decode(ids, skip_special_tokens=skip) == reference.decode(ids, skip_special_tokens=skip)


def assert_every_build_agrees(reference, samples, folder):
    reference.save(str(folder / "tokenizer.json"))
    convert(folder / "tokenizer.json", folder / "model.tok")
    expected = [encoding.ids for encoding in reference.encode_batch_fast(samples)]
    for options in ({}, {"backend": "wasm"}, {"module": plain_module()}):
        tokenizer = Tokenizer.from_file(folder / "model.tok", **options)
        assert [tokenizer.encode(text) for text in samples * 2] == expected * 2


@pytest.mark.parametrize("has_words", [False, True])
@pytest.mark.slow
def test_unigram_with_more_candidates_than_there_is_room_for(has_words, tmp_path):
    rng = random.Random(1)
    tokens = ["<unk>", "b", " ", *(unit * count for unit in "aя" for count in range(1, 200))]
    reference = tokenizers.Tokenizer(
        tokenizers.models.Unigram([(token, -rng.randint(1, 40) / 4) for token in tokens], 0)
    )
    if has_words:
        reference.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    units = ["a", "a", "я", "b", " ", "?"]
    samples = ["".join(rng.choice(units) * rng.choice([1, 2, 9, 60, 700]) for _ in range(40)) for _ in range(20)]
    assert_every_build_agrees(reference, samples, tmp_path)


@pytest.mark.slow
def test_bpe_with_more_ids_than_a_batch_has_places_for(tmp_path):
    rng = random.Random(2)
    names = [*pre_tokenizers.ByteLevel.alphabet(), "ab", "Ġab"]
    reference = tokenizers.Tokenizer(
        tokenizers.models.BPE({name: id for id, name in enumerate(names)}, [("a", "b"), ("Ġ", "ab")])
    )
    reference.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(26, 33))) for _ in range(4000)]
    samples = [" ".join(words), " ".join(rng.choices(words[:50], k=4000)), words[0]]
    assert_every_build_agrees(reference, samples, tmp_path)
