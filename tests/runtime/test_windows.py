"""Calls that encode a text in parts give what the reference gives for the whole."""

import json
import random
import warnings
from functools import partial

import pytest

from dottok import Tokenizer, TokError
from dottok.calls.pieces import encode_pieces
from dottok.format import Container, Kind
from runtime.test_chunks import check_cover
from support import texts
from support.documents import ERROR, PANIC, convert_document, load_reference, outcome
from support.pipelines import Pipeline
from support.samples import app_texts, opened, reference_of
from support.sweeps import models, sampled

SIDES = ("left", "right")
RECORDS = [{"id": 7 * index, "name": f"user{index}", "tags": ["a", "bc"], "at": [1.5, index]} for index in range(120)]
MINIFIED = json.dumps(RECORDS, separators=(",", ":"))


def joined_ids(tok, pieces, **options):
    return [id for ids in encode_pieces(tok, pieces, **options) for id in ids]


def long_text(name, rng):
    return "".join(text + rng.choice(["", " ", ", ", "\n"]) for text in rng.sample(app_texts(name), 150)) + MINIFIED


@pytest.mark.parametrize("name", models())
def test_offsets_and_word_ids_of_a_long_text(name, backend):
    tok, text = opened(name, backend), long_text(name, random.Random(name))
    expected = reference_of(name).encode(text)
    assert tok.encode_with_offsets(text) == (expected.ids, expected.offsets)
    inputs = tok(text, return_offsets_mapping=True, return_word_ids=True)
    assert list(map(tuple, inputs["offset_mapping"][0].tolist())) == expected.offsets
    assert inputs["word_ids"][0].tolist() == [-1 if word is None else word for word in expected.word_ids]


@pytest.mark.parametrize("name", models())
def test_a_text_may_arrive_in_any_pieces(name):
    rng = random.Random(name)
    text = long_text(name, rng)
    data, pieces = text.encode(), []
    while data:
        size = rng.choice([1, 3, 20, 60])
        pieces.append(data[:size])
        data = data[size:]
    assert joined_ids(opened(name, "native"), pieces) == reference_of(name).encode(text).ids


@pytest.mark.parametrize(
    "name", models(["gpt2", "deepseek-v3", "gemma3", "mistral-v1", "bert-uncased", "t5", "xlm-roberta"])
)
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


def converted_pipelines(seeds):
    for seed in seeds:
        pipeline = Pipeline(seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = outcome(partial(convert_document, pipeline.document))
        if isinstance(data, bytes):
            yield seed, pipeline, data


def check_restarts(seed, pipeline, data):
    """Given one character at a time, `encode_pieces` restarts wherever the file allows. Returns how often it did."""
    tok, reference = Tokenizer(data), load_reference(pipeline.document)
    restart_count = 0
    for text in (*pipeline.texts, '"'.join(pipeline.texts[1:6]), ":".join(pipeline.texts[6:11])):
        expected = outcome(partial(reference.encode, text))
        if expected in (PANIC, ERROR):
            continue
        parts = list(encode_pieces(tok, text))
        assert [id for ids in parts for id in ids] == expected.ids, (seed, text)
        words = [-1 if word is None else word for word in expected.word_ids]
        assert tok(text, return_word_ids=True)["word_ids"][0].tolist() == words, (seed, text)
        restart_count += max(len(parts) - 3, 0)
    return restart_count


def check_against_no_boundaries(seed, pipeline, data):
    """Returns whether it got as far as to compare chunks."""
    container = Container.from_bytes(data)
    container[Kind.BOUNDARIES] = []
    tok, plain, rng = Tokenizer(data), Tokenizer(container.to_bytes()), random.Random(seed)
    text = "".join(rng.choices(pipeline.texts, k=1200))
    if outcome(partial(plain.encode, text)) == ERROR:
        return False
    assert tok.encode_with_offsets(text) == plain.encode_with_offsets(text), seed
    for options in (
        {"return_word_ids": True},
        *({"truncation": True, "max_length": rng.randint(9, 40), "truncation_side": side} for side in SIDES * 3),
    ):
        part = text[: rng.randrange(len(text))]
        got, expected = (outcome(partial(one, part, return_offsets_mapping=True, **options)) for one in (tok, plain))
        assert (got == ERROR) == (expected == ERROR), (seed, options)
        assert expected == ERROR or all((got[name] == expected[name]).all() for name in expected), (seed, options)
    overlap = rng.choice([0, 5])
    spans, expected = (outcome(partial(one.chunks, text[:2000], 40, overlap=overlap)) for one in (tok, plain))
    assert (spans == ERROR) == (expected == ERROR), seed
    if spans == ERROR:
        return False
    check_cover(text[:2000], spans, plain.count, 40, overlap)
    return True


@pytest.mark.parametrize("first_seed", sampled([5000, 5040, 5080], 5000))
def test_random_pipelines(first_seed):
    cases = list(converted_pipelines(range(first_seed, first_seed + 40)))
    assert sum(check_restarts(*case) for case in cases) > 333
    assert sum(check_against_no_boundaries(*case) for case in cases) > 20


def test_offsets_that_outgrow_the_encoders_buffer(backend):
    line = reference_of("gpt2").encode("1 é\n")
    ids, spans = opened("gpt2", backend).encode_with_offsets("1 é\n" * 100_000)
    assert ids == line.ids * 100_000
    assert spans == [(at + start, at + end) for at in range(0, 400_000, 4) for start, end in line.offsets]
