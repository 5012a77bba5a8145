"""A matcher's calls, refusals and limits."""

import copy
import json
import random
import re
from typing import Literal

import numpy as np
import pydantic
import pytest

from dottok import LogitsProcessor, TokError
from support import masks

PERSON = {"properties": {"name": {"type": "string"}, "age": {"type": "integer"}}, "type": "object"}


@pytest.fixture(params=["native", "wasm"])
def tok(request):
    return masks.tokenizer(backend=request.param)


def takes(text, **options):
    tok = masks.tokenizer()
    return masks.takes(tok, tok.matcher(**options), text)


def feed(tok, matcher, text):
    ids = tok.encode(text, add_special_tokens=False)
    assert all(map(matcher.accept, ids))
    return ids


def test_logits_and_words_agree_and_may_be_wider(tok):
    matcher = tok.matcher(json_schema=PERSON)
    for text in ("", '{"name": "', '"}'):
        feed(tok, matcher, text)
        logits, words = np.arange(tok.vocab_size + 77, dtype=np.float32), np.full(tok.vocab_size, 7, np.uint32)
        matcher.mask_logits(logits)
        matcher.fill_mask(words)
        ids = masks.allowed_one_by_one(tok, matcher)
        assert logits[logits != -np.inf].tolist() == ids
        assert np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")).tolist() == ids
    assert ids == tok.stop_token_ids and matcher.is_complete


def test_bad_buffers_are_refused(tok):
    matcher = tok.matcher(choices=["a"])
    for call in (lambda: matcher.mask_logits(np.zeros(9, "f4")), lambda: matcher.fill_mask(np.zeros(2, "i4"))):
        with pytest.raises(TokError, match="pass"):
            call()
    for logits in (np.zeros(999), np.zeros((2, 999), "f4"), np.zeros(1998, "f4")[::2], [0.0] * 999):
        with pytest.raises(TypeError, match="float32"):
            matcher.mask_logits(logits)


def test_control_tokens_are_never_text(tok):
    matcher = tok.matcher(json_schema={"type": "string"})
    feed(tok, matcher, '"')
    assert not any(map(matcher.accept, [*map(tok.token_to_id, ("<unk>", "</s>", "<|tool|>")), tok.vocab_size + 5]))
    other_stop = tok.token_to_id("<|tool|>")
    assert masks.allowed(tok, tok.matcher(regex="", stop_ids=[other_stop])).tolist() == [other_stop]


def test_rollback_and_copy_hold_after_a_long_output(tok):
    """It makes enough states for several collections."""
    matcher = tok.matcher(json_schema={"type": "string", "minLength": 14_000})
    ids = feed(tok, matcher, '"' + "日本" * 7_000)
    twin = copy.copy(matcher)
    assert masks.takes(tok, twin, '"')
    matcher.rollback(len(ids) - 1)
    assert not masks.takes(tok, matcher, '"') and masks.takes(tok, twin, '"')
    with pytest.raises(TokError, match="1 were accepted"):
        matcher.rollback(2)


@pytest.mark.parametrize("kind", masks.KINDS)
def test_forced_ids_spell_what_must_come(kind):
    tok = masks.tokenizer(kind)
    matcher = tok.matcher(choices=["a name: 日本", "b"])
    assert matcher.forced_ids() == []
    first = tok.token_to_id("a")
    assert matcher.accept(first)
    forced = matcher.forced_ids()
    assert all(map(matcher.accept, forced)) and matcher.is_complete
    assert tok.decode([first, *forced]) == "a name: 日本"


def test_the_last_forced_id_is_held_back_if_more_follows(tok):
    text = '{"name": "ab", "b": '
    assert tok.matcher(regex=re.escape(text) + r"\d").forced_ids() == tok.encode(text)[:-1]


@pytest.mark.parametrize("kind", masks.KINDS)
@pytest.mark.parametrize("pattern", [r" ?[a-c]{2,4}(-\d+)?", r"(é|日本|\s)+b", r"[^a]{3}", r'\w+ "\S+"'])
def test_a_walk_under_a_pattern_matches_it_whole(kind, pattern):
    tok, rng = masks.tokenizer(kind), random.Random(0)
    matcher = tok.matcher(regex=pattern)

    def check(options):
        assert options.tolist() == masks.allowed_one_by_one(tok, matcher)

    for _ in range(3):
        assert re.fullmatch(pattern, masks.walk(tok, matcher, rng, 6, check))


def test_keys_come_in_order_and_once():
    assert takes('{"name": "a", "age": 1, "x": 2}', json_schema=PERSON)
    assert not takes('{"age": 1, "name": "a"}', json_schema=PERSON)
    assert takes('{"x": 2, "age": 1, "name": "a"}', json_schema=PERSON, any_order=True)
    for text in ('{"age": 1, "age": 1}', '{"x": 1, "x": 1}', '{"\\u0061ge": "a"}', '{"x": 1, "\\u0078": 1}'):
        assert not takes(text, json_schema=PERSON, any_order=True)


def test_whitespace_is_bounded():
    assert takes("[" + " " * 40 + "]", json_schema={}) and not takes("[" + " " * 41 + "]", json_schema={})
    assert takes("[1,2]", json_schema={}, max_whitespace=0) and not takes("[1, 2]", json_schema={}, max_whitespace=0)


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"maximum": 1e30}, "123456789.5", "9e99"),
        ({"exclusiveMinimum": 0, "maximum": 1}, "0.00000000000000000001", "0.0"),
        ({"exclusiveMaximum": 0.1}, "0.0999999999999999", "0.09999999999999999999"),
        ({"minimum": -180, "maximum": 180}, "-122.4194155123456", "-180.0001"),
        ({"multipleOf": 0.01}, "19.99", "19.991"),
        ({"type": "integer", "minimum": 0}, "18446744073709551615", "-1"),
        ({"type": "integer", "const": 2**63 + 1}, str(2**63 + 1), str(2**63)),
        ({"oneOf": [{"multipleOf": 5}, {"multipleOf": 3}]}, "9", "15"),
        ({"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 1, "exclusiveMinimum": True}, "1.5", "1"),
        ({"not": {"enum": [None, True]}}, "false", "true"),
        ({"format": "date"}, '"2024-02-29"', '"2023-02-29"'),
        ({"maxLength": 1}, '"\\u00e9"', '"\\ud83d"'),
        ({"maxItems": 1, "uniqueItems": True}, '["a"]', '["a", "a"]'),
        ({"title": "t", "x-own": {"type": "null"}, "format": "own", "type": "string"}, '""', "null"),
    ],
)
def test_edges(schema, good, bad):
    assert takes(good, json_schema=schema) and not takes(bad, json_schema=schema)


def test_a_pydantic_model_or_a_text_is_a_schema():
    class Pet(pydantic.BaseModel):
        kind: Literal["cat", "dog"]
        age: int = pydantic.Field(ge=0, le=30)
        friend: "Pet | None" = None

    tok, rng = masks.tokenizer(), random.Random(0)
    for schema in (Pet, "\ufeff" + json.dumps(Pet.model_json_schema())):
        for _ in range(5):
            Pet.model_validate_json(masks.walk(tok, tok.matcher(json_schema=schema), rng))


def nested(make, depth):
    schema = {"type": "integer"}
    for _ in range(depth):
        schema = make(schema)
    return schema


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"regex": "a", "choices": ["a"]}, "exactly one"),
        ({"choices": []}, "choices: no output"),
        ({"choices": ["a", 1]}, "choices/1: this has the wrong type"),
        ({"regex": "a", "max_whitespace": -1}, "max_whitespace: this has the wrong type"),
        ({"regex": "a", "stop_ids": [10**6]}, "stop_ids: this has the wrong type"),
        ({"regex": "(a"}, "regex: this is not a valid pattern"),
        ({"json_schema": "{"}, "not JSON"),
        (
            {"json_schema": {"properties": {"a": {"pattern": "(?=a)"}}}},
            "json_schema/properties/a/pattern: this lookaround",
        ),
        ({"json_schema": {"anyOf": [{}, {"contains": {}}]}}, "json_schema/anyOf/1/contains: this can't be enforced"),
        ({"json_schema": {"items": {"$ref": "other.json"}}}, r"json_schema/items/\$ref: this is no pointer"),
        ({"json_schema": {"type": "text"}}, "json_schema/type: this is not valid"),
        ({"json_schema": {"type": "array", "items": {"$ref": "#"}, "minItems": 1}}, "no output"),
        ({"json_schema": {"$ref": "#"}}, "levels deep"),
        ({"json_schema": nested(lambda inner: {"allOf": [inner]}, 60)}, "levels deep"),
        ({"regex": "[ab]*a[ab]{30}"}, "too large"),
        ({"regex": "1" * 1_000_000}, "too large"),
        ({"regex": "a{30000}|(a(){30000})*"}, "too large"),
        ({"regex": "a", "stop_ids": [1] * 2000}, "stop_ids: this has the wrong type"),
        ({"regex": "((a{100}){100}){100}"}, "too large"),
        (
            {"json_schema": {"allOf": [{"anyOf": [{"required": [f"{n}{k}"]} for k in "ab"]} for n in range(40)]}},
            "too large",
        ),
    ],
)
def test_refusals_name_their_place(options, message):
    with pytest.raises(TokError, match=message):
        masks.tokenizer().matcher(**options)


class Tensor(np.ndarray):
    """What the processor uses of PyTorch's."""

    def new_tensor(self, values):
        return np.asarray(values, self.dtype)


def test_the_logits_processor_follows_rows_that_swap_end_and_start_anew(tok):
    processor = LogitsProcessor(tok.matcher(regex="ax|by"))
    a, b, x, y, stop = map(tok.token_to_id, ("a", "b", "x", "y", "</s>"))

    def allowed(*rows):
        scores = processor(np.array(rows), np.ones((len(rows), tok.vocab_size + 3), np.float16).view(Tensor))
        assert scores.dtype == np.float16
        return [np.flatnonzero(row == 1).tolist() for row in scores]

    assert allowed([5], [6]) == [[a, b]] * 2
    assert allowed([5, a], [6, b]) == [[x], [y]]
    assert allowed([5, b, y], [6, a, x]) == [[stop]] * 2
    assert allowed([5, b, y, stop], [6, a, x, 0]) == [[stop]] * 2
    assert allowed([5, b]) == [[y]]
    assert allowed([7, b]) == [[a, b]]
