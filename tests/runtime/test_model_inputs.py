import json
import random

import numpy as np
import pytest

from dottok import Tokenizer, TokError
from dottok.format import Container, Kind, Setting
from support import zoo
from support.samples import app_texts, opened, reference_of, with_pad_token
from support.sweeps import models

FIELDS = {
    "input_ids": "ids",
    "token_type_ids": "type_ids",
    "attention_mask": "attention_mask",
    "offset_mapping": "offsets",
    "word_ids": "word_ids",
    "sequence_ids": "sequence_ids",
    "special_tokens_mask": "special_tokens_mask",
}
RETURNS = ("token_type_ids", "offsets_mapping", "word_ids", "sequence_ids", "special_tokens_mask")


def numbers(values):
    return np.array([-1 if value is None else value for value in values]).tolist()


def reference_inputs(reference, batch, options, pad_id):
    """What the reference gives, with overflow windows as further rows."""
    try:
        if options["truncation"]:
            reference.enable_truncation(
                options["max_length"],
                stride=options["stride"],
                strategy=options["truncation"],
                direction=options["truncation_side"],
            )
        reference.enable_padding(
            direction=options["padding_side"],
            pad_id=pad_id,
            length=options["max_length"] if options["padding"] == "max_length" else None,
            pad_to_multiple_of=options["pad_to_multiple_of"],
        )
        encodings = reference.encode_batch(
            batch, is_pretokenized=options["is_split_into_words"], add_special_tokens=options["add_special_tokens"]
        )
    finally:
        reference.no_truncation()
        reference.no_padding()

    overflow = options["return_overflowing_tokens"]
    rows = [(n, row) for n, first in enumerate(encodings) for row in [first, *(first.overflowing if overflow else [])]]
    inputs = {key: [numbers(getattr(row, field)) for _, row in rows] for key, field in FIELDS.items()}
    return inputs | ({"overflow_to_sample_mapping": [n for n, _ in rows]} if overflow else {})


def random_options(rng, pairs):
    truncation = rng.choice([False, "longest_first", "longest_first", "only_first", *["only_second"] * pairs])
    return {
        "truncation": truncation,
        "padding": rng.choice(["longest", "max_length"]) if truncation else "longest",
        "max_length": rng.randint(14, 40),
        "stride": rng.choice([0, 0, 1, 3]),
        "truncation_side": rng.choice(["left", "right"]),
        "padding_side": rng.choice(["left", "right"]),
        "pad_to_multiple_of": rng.choice([None, None, 8]),
        "return_overflowing_tokens": rng.random() < 0.6,
        "add_special_tokens": rng.random() < 0.8,
        "is_split_into_words": rng.random() < 0.3,
    }


@pytest.mark.parametrize("name", models())
def test_truncation_overflow_and_padding_equal_the_references(name, backend):
    tok, reference = with_pad_token(name, backend), reference_of(name)
    texts = [text[:60] for text in app_texts(name)]
    rng = random.Random(name)
    word_lists = [[], ["", "a"], *([text[:12] for text in rng.sample(texts, rng.randint(1, 5))] for _ in range(20))]
    compared = 0
    for _ in range(40):
        pairs = rng.random() < 0.5
        options = random_options(rng, pairs)
        choices = word_lists if options["is_split_into_words"] else texts
        batch = [tuple(rng.sample(choices, 2)) if pairs else rng.choice(choices) for _ in range(rng.randint(1, 3))]
        try:
            expected = reference_inputs(reference, batch, options, tok.pad_token_id)
        except BaseException as error:
            # A stride as long as the window is a panic there, which is not an Exception.
            assert "too short" in str(error) or "stride" in str(error)
            if "too short" in str(error) or options["return_overflowing_tokens"]:
                with pytest.raises(TokError):
                    tok(batch, **options)
            continue
        got = tok(batch, **{f"return_{name}": True for name in RETURNS}, **options)
        assert {key: array.tolist() for key, array in got.items()} == expected, (ascii(batch), options)
        alone = rng.choice(RETURNS[2:])
        assert tok(batch, **{f"return_{alone}": True}, **options)[alone].tolist() == expected[alone]
        compared += 1
    assert compared >= 20


def test_one_text_gives_one_row_of_int64(backend):
    inputs = opened("bert-uncased", backend)("Hello", "there")
    assert {key: array.tolist() for key, array in inputs.items()} == {
        "input_ids": [reference_of("bert-uncased").encode("Hello", "there").ids],
        "token_type_ids": [[0, 0, 0, 1, 1]],
        "attention_mask": [[1] * 5],
    }
    assert all(
        array.dtype == np.int64 and array.flags.c_contiguous and array.flags.writeable for array in inputs.values()
    )


def test_one_list_of_words_gives_one_row(backend):
    tok, words = opened("bert-uncased", backend), ["New York", "unbelievably"]
    for texts in ([words], [words, words]):
        expected = reference_of("bert-uncased").encode(*texts, is_pretokenized=True)
        assert tok(*texts, is_split_into_words=True, return_word_ids=True)["word_ids"].tolist() == [
            numbers(expected.word_ids)
        ]
    with pytest.raises(TypeError, match="list"):
        tok("New York", is_split_into_words=True)


def test_type_ids_come_by_default_only_where_the_model_takes_them(backend):
    assert list(opened("roberta", backend)("Hello")) == ["input_ids", "attention_mask"]
    assert "token_type_ids" not in opened("bert-uncased", backend)("Hello", return_token_type_ids=False)


def test_two_lists_are_pairs(backend):
    tok = opened("bert-uncased", backend)
    expected = [reference_of("bert-uncased").encode(*pair).ids for pair in [("a", "c"), ("b", "d")]]
    assert tok(["a", "b"], ["c", "d"])["input_ids"].tolist() == expected


@pytest.mark.parametrize("name", ["gpt2", "bert-uncased"])
def test_a_pad_id_may_be_given(name, backend):
    short, long = (reference_of(name).encode(text).ids for text in ("a", "a b c"))
    inputs = opened(name, backend)(["a", "a b c"], padding=True, pad_token_id=7)
    assert inputs["input_ids"].tolist() == [[*short, 7, 7], long]


def test_empty_inputs_keep_two_dimensions(backend):
    assert opened("gpt2", backend)([])["input_ids"].shape == (0, 0)
    assert opened("gpt2", backend)(["", ""])["input_ids"].shape == (2, 0)


#: Lengths are those of transformers 5.27, for MiniLM with its model_max_length of 512.
CALLS = [
    (["word " * 600], {}, (1, 602)),
    (["word " * 600, "Hi"], {"padding": True, "truncation": True}, (2, 512)),
    (["Hi"], {"padding": True}, (1, 3)),
    (["Hi"], {"padding": "max_length"}, (1, 512)),
    (["word " * 8, "Hi"], {"padding": True, "max_length": 3}, (2, 10)),
    (["word " * 8], {"max_length": 3}, (1, 3)),
    (["word " * 8], {"max_length": 3, "truncation": False}, (1, 10)),
    ([("word " * 2, "word " * 8)], {"max_length": 7, "truncation": True}, (1, 7)),
    (["word " * 8], {"max_length": 6, "truncation": True, "return_overflowing_tokens": True}, (2, 6)),
]


@pytest.mark.parametrize("version", ["now", "2"])
def test_what_training_left_in_the_file_shapes_no_call(backend, version):
    assert json.loads(zoo.source_path("minilm").read_bytes())["truncation"]["max_length"] == 128
    file = Container.from_bytes(zoo.tok_path("minilm").read_bytes())
    left = {"PAD_TYPE_ID": 1, "PAD_LENGTH": 128, "PAD_MULTIPLE": 8, "TRUNCATE_LENGTH": 128, "TRUNCATE_STRATEGY": 1}
    settings = list(file[Kind.SETTINGS])
    for name, value in (left | {"STRIDE": 2}).items() if version == "2" else ():
        settings[Setting[name]] = value + 1
    file[Kind.SETTINGS] = settings
    tok = Tokenizer(file.to_bytes(), backend=backend)
    assert [tok(texts, **options)["input_ids"].shape for texts, options, _ in CALLS] == [call[2] for call in CALLS]
    assert not tok(["a b", "a"], padding=True)["token_type_ids"].any()


@pytest.mark.parametrize(
    ("name", "arguments", "options", "cause"),
    [
        ("bert-uncased", [["a", "b c"]], {}, "pad"),
        ("gpt2", [["a", "b c"]], {"padding": True}, "pad"),
        ("bert-uncased", ["a b c"], {"truncation": True, "max_length": 1}, "template"),
        ("bert-uncased", ["a b c"], {"truncation": "only_second", "max_length": 3}, "truncat"),
        ("bert-uncased", ["a"], {"padding": "yes"}, "padding must be one of"),
        ("bert-uncased", ["a"], {"padding_side": "top"}, "padding_side must be one of"),
        ("bert-uncased", ["a"], {"max_length": 0}, "max_length"),
        ("bert-uncased", ["a"], {"pad_token_id": 30522}, "out of range"),
        ("bert-uncased", ["a"], {"stride": -1}, "stride"),
        ("bert-uncased", [["a"], ["b", "c"]], {}, "one pair for each"),
        ("bert-uncased", [[b"a", b"b\xff"]], {}, "text 1 .* offset 1"),
        ("bert-uncased", [["a"] * 9999], {"padding": "max_length", "max_length": 2**32 - 1}, "limit|memory|large"),
    ],
)
def test_impossible_requests_name_their_cause(name, arguments, options, cause, backend):
    with pytest.raises(TokError, match=cause):
        opened(name, backend)(*arguments, **options)
