"""Length-max equals a plain greedy matcher."""

import random

import pytest

from dottok import Tokenizer, TokError, convert
from dottok.cli.references import load_reference
from support import texts
from support.small_sources import length_max_document, write_files

SPECIAL = ("<|im_start|>", "<|im_start|>user", "<｜end▁of▁text｜>")


def assert_exact(path, document, backend="native"):
    tokenizer = Tokenizer.from_bytes(convert(path), backend=backend)
    greedy = load_reference(str(path), None, None)
    rng = random.Random(1)
    keys = [key.encode("latin-1", "ignore").decode(errors="ignore") for key in rng.sample(list(document["vocab"]), 500)]
    vocabulary = [*keys, *[*SPECIAL, "<pad>", "<eos>", "<bos"] * 20]
    assert tokenizer.vocab_size == document["vocab_size"]
    for text in [*texts.hard_texts(), *texts.udhr_texts(1000), *texts.random_texts(rng, 400, vocabulary)]:
        ids = greedy.encode(text)
        assert tokenizer.encode(text) == ids, repr(text)
        assert tokenizer.decode(ids) == text
    return tokenizer


def test_generated_vocabulary(tmp_path, backend):
    document = length_max_document(16_384, SPECIAL)
    tokenizer = assert_exact(write_files(tmp_path, {"tokenizer.json": document}), document, backend)
    assert (tokenizer.pad_token_id, tokenizer.unk_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id) == (
        0,
        1,
        2,
        3,
    )


def test_tokens_are_named_by_their_keys(tmp_path, backend):
    document = length_max_document(2000) | {"max_token_len": 5}
    tokenizer = Tokenizer.from_bytes(convert(write_files(tmp_path, {"tokenizer.json": document})), backend=backend)
    for key, id in document["vocab"].items():
        assert (tokenizer.token_to_id(key), tokenizer.id_to_token(id)) == (id, key)
    assert tokenizer.token_to_id("Ġ") is None


def test_the_longest_match_is_taken_with_no_look_ahead(tmp_path):
    document = length_max_document(260)
    document["vocab"] |= {"ab": 260, "bcd": 261, "é".encode().decode("latin-1") + "\xc3": 262}
    tokenizer = Tokenizer.from_bytes(convert(write_files(tmp_path, {"x": document | {"vocab_size": 263}})))
    assert tokenizer.encode("abcd<bos>éé") == [260, 4 + ord("c"), 4 + ord("d"), 2, 262, 4 + 0xA9]


def test_keys_over_max_token_len_decode_but_never_match(tmp_path):
    document = length_max_document(2000) | {"max_token_len": 5}
    tokenizer = assert_exact(write_files(tmp_path, {"tokenizer.json": document}), document)
    keys = list(document["vocab"])[260:]
    assert tokenizer.decode(range(260, 2000)) == "".join(keys).encode("latin-1").decode(errors="replace")


@pytest.mark.parametrize(
    ("changes", "keys", "message"),
    [
        ({"special_tokens": ["<x>"]}, {}, "lacks the special token '<x>'"),
        ({"vocab_size": 301}, {"中": 300}, "Latin-1"),
        ({}, {"zz": 7}, "duplicate id 7"),
        ({"vocab_size": 500}, {}, "vocab_size"),
        ({"max_token_len": "24"}, {}, "max_token_len"),
    ],
)
def test_refusals(tmp_path, changes, keys, message):
    document = length_max_document(300) | changes
    document["vocab"] |= keys
    with pytest.raises(TokError, match=message):
        convert(write_files(tmp_path, {"tokenizer.json": document}))
