"""A tokenizer opens lean and completes its tables after some text, and a cache grows. No answer depends on either."""

import random
import threading
from functools import cache

import pytest
import tokenizers
from tokenizers import models, pre_tokenizers

from dottok import Tokenizer, convert
from dottok.format import Container, Kind
from support import texts, zoo
from support.sweeps import sampled

MODELS = sampled(zoo.JSON_NAMES, "llama3", "gemma3", "bert-uncased", "t5")
#: Less text than completes a real model's tables, and more.
LEAN_BYTES, COMPLETE_BYTES = 12_000, 24_000


@cache
def samples():
    rng = random.Random(25)
    return rng.sample([*texts.random_texts(rng, 400), *(text[:200] for text in texts.udhr_texts())], 400)


def in_lots(items, size_bytes):
    lots, size = [[]], 0
    for item in items:
        if (size := size + len(item.encode())) > size_bytes:
            lots.append([])
            size = len(item.encode())
        lots[-1].append(item)
    return lots


def completed(name, backend="native"):
    tokenizer = zoo.tokenizer(name, backend)
    tokenizer.encode("a " * COMPLETE_BYTES)
    return tokenizer


@pytest.mark.parametrize("name", MODELS)
def test_each_stage_and_the_switch_give_the_references_ids(name, backend):
    expected = dict(zip(samples(), zoo.reference(name).encode_batch_fast(samples()), strict=True))
    for lot in in_lots(samples(), LEAN_BYTES):
        tokenizer = zoo.tokenizer(name, backend)
        # What the lean model has cached is found by the complete one.
        for _ in range(1 + 2 * COMPLETE_BYTES // LEAN_BYTES):
            assert [tokenizer.encode(text) for text in lot] == [expected[text].ids for text in lot]


@pytest.mark.parametrize("name", MODELS)
def test_a_lean_tokenizer_answers_every_call_as_a_complete_one_does(name):
    complete, rng = completed(name), random.Random(name)
    ids = [id for id in rng.sample(range(complete.vocab_size), 150) if complete.id_to_token(id) is not None]
    names = [complete.id_to_token(id) for id in ids]
    names += [name[1:] for name in names] + [name + "e" for name in names]
    lot = in_lots(samples(), 3000)[0]
    for ask in (
        lambda tokenizer: [tokenizer.encode_with_offsets(text) for text in lot],
        lambda tokenizer: [tokenizer.id_to_token(id) for id in ids],
        lambda tokenizer: [tokenizer.token_to_id(name) for name in names],
        lambda tokenizer: [tokenizer.decode(ids), *map(tokenizer.decode_stream().step, ids)],
    ):
        assert ask(zoo.tokenizer(name)) == ask(complete)


@pytest.mark.parametrize("name", ["llama3", "t5"])
def test_threads_go_on_while_one_completes_the_tables(name):
    lots = in_lots(samples(), 2000)[:12]
    expected = [[row.ids for row in zoo.reference(name).encode_batch_fast(lot)] for lot in lots]
    decoded = [zoo.reference(name).decode_batch(rows, skip_special_tokens=False) for rows in expected]

    def work(tokenizer, start, seed, results):
        start.wait()
        for index in random.Random(seed).choices(range(len(lots)), k=8):
            rows = tokenizer.encode_batch(lots[index], threads=1)
            results.append(rows == expected[index] and list(map(tokenizer.decode, rows)) == decoded[index])

    for round in range(5):
        shared, results = (zoo.tokenizer(name), threading.Barrier(4)), []
        threads = [threading.Thread(target=work, args=(*shared, 4 * round + seed, results)) for seed in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert results == [True] * 32


@pytest.mark.parametrize(
    ("name", "cache_size"),
    [
        *(("gpt2", 0), ("gpt2", None), ("llama3", 700_001), ("gemma3", 700_001)),
        *(("bert-uncased", None), ("t5", None), ("t5", 0), ("xlm-roberta", 700_001)),
    ],
)
def test_no_id_and_no_text_depends_on_how_far_the_cache_grows(name, cache_size):
    rng = random.Random(cache_size)
    words = ["".join(rng.choices("etaoinsh=я中", k=rng.choice([3, 5, 8, 40]))) for _ in range(12_000)]
    documents = [" ".join(rng.choices(words[: 300 * step], k=1000)) for step in range(1, 41)]
    rows = [row.ids for row in zoo.reference(name).encode_batch_fast(documents)]
    expected = list(zip(rows, zoo.reference(name).decode_batch(rows, skip_special_tokens=False), strict=True))
    tokenizer = Tokenizer.from_file(zoo.tok_path(name), cache_size=cache_size)
    assert [(ids := tokenizer.encode(text), tokenizer.decode(ids)) for text in documents * 2] == expected * 2


@pytest.mark.parametrize(("stored_id", "winner"), [(256, 257), (258, 258)])
def test_of_a_stored_and_a_merged_token_with_one_text_the_higher_id_is_used(stored_id, winner, tmp_path):
    names = {name: id for id, name in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    source = tokenizers.Tokenizer(models.BPE(names | {"ab": 257, "zz": stored_id}, [("a", "b")], ignore_merges=True))
    source.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    source.save(str(tmp_path / "tokenizer.json"))
    container = Container.from_bytes(convert(tmp_path / "tokenizer.json"))
    container[Kind.TOKEN_BYTES] = bytes(container[Kind.TOKEN_BYTES]).replace(b"zz", b"ab")
    tokenizer = Tokenizer.from_bytes(container.to_bytes())
    for _ in range(100):
        assert (tokenizer.encode("ab"), tokenizer.token_to_id("ab")) == ([winner], winner)
