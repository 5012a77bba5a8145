"""`as_tiktoken()` beside tiktoken itself, on Llama 3's rank file with three special tokens."""

import base64
import pickle
import random

import pytest
import tiktoken

import dottok
from support import samples, texts, zoo

RANK_COUNT = 6000
SPECIAL = {"<|endoftext|>": 6001, "<|start|>": 6002, "<|end|>": 6005}
PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
TEXTS = [
    *(text[:300] for text in texts.hard_texts()),
    *texts.random_texts(random.Random(3), 150, [*SPECIAL, " ", "<|", "word"]),
    "a pair \ud83d\ude00 and a lone \ud83d",
]


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    lines = zoo.source_path("llama3-ranks").read_bytes().splitlines(keepends=True)[:RANK_COUNT]
    path = tmp_path_factory.mktemp("ranks") / "small.tiktoken"
    path.write_bytes(b"".join(lines))
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    theirs = tiktoken.Encoding("small", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens=SPECIAL)
    return dottok.Tokenizer(dottok.convert(path, pattern=PATTERN, special_tokens=SPECIAL)).as_tiktoken(), theirs


def outcome(call, *arguments, **options):
    try:
        result = call(*arguments, **options)
    except KeyError:
        return KeyError
    except ValueError as error:
        return ValueError, str(error).partition(".")[0]
    return result.tolist() if hasattr(result, "tolist") else result


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"allowed_special": "all"},
        {"disallowed_special": ()},
        {"allowed_special": {"<|start|>"}},
        {"allowed_special": {"<|start|>", "no token"}, "disallowed_special": ()},
        {"allowed_special": {"<|end|>"}, "disallowed_special": ["<|start|>", "word"]},
    ],
)
def test_encoding(pair, options):
    ours, theirs = pair
    expected = [outcome(theirs.encode, text, **options) for text in TEXTS]
    assert [outcome(ours.encode, text, **options) for text in TEXTS] == expected
    assert [outcome(ours.encode_to_numpy, text, **options) for text in TEXTS] == expected
    accepted = [text for text, ids in zip(TEXTS, expected, strict=True) if isinstance(ids, list)]
    assert ours.encode_batch(accepted, num_threads=2, **options) == theirs.encode_batch(accepted, **options)
    assert outcome(ours.encode_batch, TEXTS, **options) == outcome(theirs.encode_batch, TEXTS, **options)


def test_ordinary_encoding(pair):
    ours, theirs = pair
    assert list(map(ours.encode_ordinary, TEXTS)) == ours.encode_ordinary_batch(TEXTS)
    assert ours.encode_ordinary_batch(TEXTS) == theirs.encode_ordinary_batch(TEXTS)


def test_decoding(pair):
    ours, theirs = pair
    rng = random.Random(4)
    whole = theirs.encode_batch(TEXTS, allowed_special="all")
    rows = [*whole, *(ids[rng.randrange(3) : rng.randrange(9)] for ids in whole), [6000], [1, 10**6]]
    for name in ("decode", "decode_bytes", "decode_tokens_bytes", "decode_with_offsets"):
        assert [outcome(getattr(ours, name), ids) for ids in rows] == [
            outcome(getattr(theirs, name), ids) for ids in rows
        ]
    for errors in ("strict", "ignore"):
        assert [outcome(ours.decode, ids, errors) for ids in rows] == [
            outcome(theirs.decode, ids, errors) for ids in rows
        ]
    assert ours.decode_batch(whole) == theirs.decode_batch(whole)
    assert ours.decode_bytes_batch(whole) == theirs.decode_bytes_batch(whole)


def test_the_vocabulary(pair):
    ours, theirs = pair
    for name in ("n_vocab", "max_token_value", "eot_token", "special_tokens_set"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.token_byte_values() == theirs.token_byte_values()
    for token in ("the", b"\xff", "<|end|>", "no such token"):
        assert outcome(ours.encode_single_token, token) == outcome(theirs.encode_single_token, token)
    for id in (0, 5999, 6000, 6002):
        assert outcome(ours.decode_single_token_bytes, id) == outcome(theirs.decode_single_token_bytes, id)
        assert ours.is_special_token(id) == (id in SPECIAL.values())
    assert pickle.loads(pickle.dumps(ours)).encode("Hello") == theirs.encode("Hello")


def test_what_it_lacks_raises_by_name(pair):
    ours, theirs = pair
    assert [name for name in dir(theirs) if name[0] != "_" and not hasattr(ours, name)] == ["encode_with_unstable"]
    with pytest.raises(AttributeError, match="has no 'encode_with_unstable'"):
        ours.encode_with_unstable("a")


def test_no_template_is_added():
    encoding = samples.opened("bert-uncased", "native").as_tiktoken()
    assert encoding.encode("[MASK] hello", allowed_special="all") == [103, 7592]
