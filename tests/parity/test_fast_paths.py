"""Texts that reach the edges of caches, batches and windows. The build without fast paths must agree too."""

import random
from functools import cache

import pytest

from dottok import Tokenizer
from dottok.building import zig
from support import texts, zoo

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


@pytest.mark.parametrize("name", MODELS)
def test_every_build_gives_the_reference_ids_cold_and_warm(name):
    reference, samples = zoo.reference(name), [*runs(), *long_texts(random.Random(name))]
    expected = [encoding.ids for encoding in reference.encode_batch_fast(samples)]
    decoded = reference.decode_batch(expected, skip_special_tokens=False)
    for options in ({}, {"backend": "wasm"}, {"module": plain_module()}):
        tokenizer = Tokenizer.from_file(zoo.tok_path(name), **options)
        for text, ids, back in [*zip(samples, expected, decoded, strict=True)] * 2:
            assert tokenizer.encode(text) == ids, text[:200]
            assert tokenizer.decode(ids) == back, text[:200]


@pytest.mark.parametrize("name", ["bert-uncased", "gemma3", "xlm-roberta"])
def test_a_remembered_special_token_is_still_skipped(name, backend):
    tokenizer, reference = zoo.tokenizer(name, backend), zoo.reference(name)
    ids = reference.encode("one two").ids * 3
    for skip in (False, True, False):
        assert tokenizer.decode(ids, skip_special_tokens=skip) == reference.decode(ids, skip_special_tokens=skip)
