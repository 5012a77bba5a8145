"""Calls that encode a text in parts give what the reference gives for the whole."""

import json
import random
import warnings

import pytest

from dottok import Tokenizer, TokError
from dottok.calls.pieces import encode_pieces
from support import texts, zoo
from support.documents import convert_document, load_reference, outcome
from support.pipelines import Pipeline
from support.samples import app_texts, opened, reference_of

RECORDS = [{"id": 7 * index, "name": f"user{index}", "tags": ["a", "bc"], "at": [1.5, index]} for index in range(120)]
MINIFIED = json.dumps(RECORDS, separators=(",", ":"))


def joined_ids(tok, pieces, **options):
    return [id for ids in encode_pieces(tok, pieces, **options) for id in ids]


def long_text(name, rng):
    return "".join(text + rng.choice(["", " ", ", ", "\n"]) for text in rng.sample(app_texts(name), 150)) + MINIFIED


@pytest.mark.parametrize("name", zoo.JSON_NAMES)
def test_offsets_and_word_ids_of_a_long_text(name, backend):
    tok, text = opened(name, backend), long_text(name, random.Random(name))
    expected = reference_of(name).encode(text)
    assert tok.encode_with_offsets(text) == (expected.ids, expected.offsets)
    inputs = tok(text, return_offsets_mapping=True, return_word_ids=True)
    assert list(map(tuple, inputs["offset_mapping"][0].tolist())) == expected.offsets
    assert inputs["word_ids"][0].tolist() == [-1 if word is None else word for word in expected.word_ids]


@pytest.mark.parametrize("name", zoo.JSON_NAMES)
def test_a_text_may_arrive_in_any_pieces(name):
    rng = random.Random(name)
    text = long_text(name, rng)
    data, pieces = text.encode(), []
    while data:
        size = rng.choice([1, 3, 20, 60])
        pieces.append(data[:size])
        data = data[size:]
    assert joined_ids(opened(name, "native"), pieces) == reference_of(name).encode(text).ids


@pytest.mark.parametrize("name", ["gpt2", "deepseek-v3", "gemma3", "mistral-v1", "bert-uncased", "t5", "xlm-roberta"])
def test_ordinary_texts_have_frequent_restarts(name):
    tok = opened(name, "native")
    # Unigram restarts only where a piece does.
    minified = [] if name in ("t5", "xlm-roberta") else [MINIFIED, json.dumps(list(range(2000)), separators=(",", ":"))]
    for text in [*(text for code, text in texts.udhr().items() if code not in ("chr_cased", "fuf_adlm")), *minified]:
        pieces = [text[start : start + 1000] for start in range(0, len(text), 1000)]
        assert len(list(encode_pieces(tok, pieces))) > len(pieces) // 2 + 3, text[:20]


def test_a_bad_byte_in_a_later_piece_has_its_offset_in_the_whole():
    with pytest.raises(TokError, match="offset 501"):
        joined_ids(opened("gpt2", "native"), [b"word "] * 100 + [b"a\xff b"])


def restart_failures(seeds):
    """Given one character at a time, `encode_pieces` restarts wherever the file allows."""
    failures, restart_count = [], 0
    for seed in seeds:
        pipeline = Pipeline(seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = outcome(lambda: convert_document(pipeline.document))  # noqa: B023
        if not isinstance(data, bytes):
            continue
        tok, reference = Tokenizer(data), load_reference(pipeline.document)
        for text in (*pipeline.texts, '"'.join(pipeline.texts[1:6]), ":".join(pipeline.texts[6:11])):
            expected = outcome(lambda: reference.encode(text))  # noqa: B023
            if isinstance(expected, str):
                continue
            parts = list(encode_pieces(tok, text))
            restart_count += max(len(parts) - 3, 0)
            words = [-1 if word is None else word for word in expected.word_ids]
            got = [id for ids in parts for id in ids], tok(text, return_word_ids=True)["word_ids"][0].tolist()
            failures += [(seed, text, got, expected.ids, words)] * (got != (expected.ids, words))
    return failures, restart_count


def test_restarts_and_word_ids_in_random_pipelines():
    failures, restart_count = restart_failures(range(5000, 5150))
    assert failures == [] and restart_count > 1000


def test_offsets_that_outgrow_the_encoders_buffer(backend):
    line = reference_of("gpt2").encode("1 é\n")
    ids, spans = opened("gpt2", backend).encode_with_offsets("1 é\n" * 100_000)
    assert ids == line.ids * 100_000
    assert spans == [(at + start, at + end) for at in range(0, 400_000, 4) for start, end in line.offsets]
