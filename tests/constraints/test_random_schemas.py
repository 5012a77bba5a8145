"""Random schemas and random walks, against `jsonschema`."""

import json
import random

import pytest

from dottok import TokError
from support import masks, random_schemas
from support.sweeps import sampled

BLOCKS = sampled(range(40), 0)


def oracle(schema):
    """Python's `$` also matches before a last line break. That of a schema's patterns, as in ECMAScript, does not."""
    return masks.validator(json.loads(json.dumps(schema).replace('$"', r'\\Z"')))


def matchers(tok, block, count, **options):
    for seed in range(block * 1000, block * 1000 + count):
        rng = random.Random(seed)
        schema = random_schemas.schema(rng, **options)
        try:
            yield (
                rng,
                schema,
                tok.matcher(json_schema=schema, any_order=seed % 2 == 1 or not options.get("negates", True)),
            )
        except TokError as error:
            assert "no output" in str(error) or "too large" in str(error) or "levels deep" in str(error), schema
            yield rng, schema, None if "no output" in str(error) else False


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("kind", masks.KINDS)
def test_a_walk_never_meets_a_dead_end_and_its_result_is_valid(kind, block):
    tok, walked = masks.tokenizer(kind), 0
    for rng, schema, matcher in matchers(tok, block, 150):
        for _ in range(3 if matcher else 0):
            if text := masks.walk(tok, matcher, rng):
                assert oracle(schema).is_valid(masks.load(text)), (json.dumps(schema), text)
                walked += 1
    assert walked > 250


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("negates", [True, False])
def test_a_matcher_takes_no_invalid_value_and_without_negations_every_valid_one(negates, block):
    tok, valid_count = masks.tokenizer(), 0
    for rng, schema, matcher in matchers(tok, block, 150, negates=negates):
        validator = oracle(schema)
        for value in [random_schemas.value(rng) for _ in range(0 if matcher is False else 25)]:
            is_valid, text = validator.is_valid(value), json.dumps(value, ensure_ascii=False)
            is_taken = bool(matcher) and masks.takes(tok, matcher, text)
            assert is_taken == is_valid or (negates and is_valid), (json.dumps(schema), text)
            valid_count += is_taken
    assert valid_count > 500


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("kind", masks.KINDS)
def test_a_mask_has_exactly_the_tokens_that_are_accepted(kind, block):
    tok = masks.tokenizer(kind)
    for rng, schema, matcher in matchers(tok, block + 100, 12):

        def check(options, matcher=matcher, rng=rng, schema=schema):
            if rng.random() < 0.5:
                assert options.tolist() == masks.allowed_one_by_one(tok, matcher), json.dumps(schema)

        if matcher:
            masks.walk(tok, matcher, rng, 8, check)


@pytest.mark.parametrize("name", random_schemas.FORMATS)
def test_every_string_of_a_format_passes_its_checker(name):
    tok, schema, rng = masks.tokenizer(), {"type": "string", "format": name}, random.Random(1)
    validator, matcher = masks.validator(schema), tok.matcher(json_schema=schema)
    assert name in validator.format_checker.checkers
    for _ in range(6):
        validator.validate(masks.load(masks.walk(tok, matcher, rng)))
