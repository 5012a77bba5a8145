"""Pruning against BPE as it is defined, on alphabets so small that every short word can be tried."""

import random
from itertools import pairwise, product

import pytest

import dottok
from dottok.converter.passes.bpe_merges import live_merges, merges_by_splitting
from dottok.converter.spec import Bpe, Spec
from dottok.converter.writer import write

_WORDS = ["".join(letters) for size in range(1, 8) for letters in product("ab", repeat=size)]


def plain_bpe(word, tokens, merges, ranks):
    """The ids, and the indexes of the merges that were used."""
    index_of = {(left, right): index for index, (left, right, _) in enumerate(merges)}
    symbols, used = [tokens.index(char) for char in word], set()
    while found := [(ranks[index_of[pair]], at) for at, pair in enumerate(pairwise(symbols)) if pair in index_of]:
        at = min(found)[1]
        used.add(index := index_of[symbols[at], symbols[at + 1]])
        symbols[at : at + 2] = [merges[index][2]]
    return symbols, used


def random_model(seed):
    rng = random.Random(seed)
    tokens = ["a", "b", *rng.sample(_WORDS[2:62], 30)]
    token_ranks = {token_id: rng.randrange(rng.choice((4, 100))) for token_id in range(2, len(tokens))}
    merges, ranks = merges_by_splitting(dict(enumerate(tokens)), token_ranks)
    if seed % 2:
        rng.shuffle(merges)
        ranks = list(range(len(merges)))
    return tokens, merges, ranks


@pytest.mark.parametrize("seed", range(40))
def test_exactly_the_merges_that_some_word_uses_are_kept(seed):
    tokens, merges, ranks = random_model(seed)
    plain = [plain_bpe(word, tokens, merges, ranks) for word in _WORDS]
    kept = live_merges(merges, ranks, lambda token_id: map(tokens.index, tokens[token_id]), lambda share: None)
    assert kept == sorted(set().union(*(used for _, used in plain)))

    model = Bpe(tokens=dict(enumerate(tokens)), merges=merges, ranks=ranks)
    tokenizer = dottok.Tokenizer.from_bytes(write(Spec(source="test", model=model)))
    assert tokenizer.encode_batch(_WORDS) == [ids for ids, _ in plain]
