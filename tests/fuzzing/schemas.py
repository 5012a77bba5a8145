"""Fuzzes the readers of schemas and patterns. What they accept must lead to no dead end, and to valid output."""

import json
import random
from functools import cache
from itertools import chain

import jsonschema
from referencing.exceptions import Unresolvable

from dottok import TokError
from dottok.calls import constraints
from dottok.engine.core import Core
from support import masks, random_schemas

_DEBRIS = [
    *"()[]{}|*+?^$.\\-,09é😀\n",
    *r"(?: (?<n> (?= [^ \d \S \u \u{ \ud83d \x \c \1 \0 {0} {2,} {70000} {99999999999}".split(),  # noqa: SIM905
]
_KEYWORDS = ("$ref", "$id", "$schema", "type", "items", "enum", "required", "minLength", "multipleOf", "uniqueItems")
_VALUES = (None, True, -1, 2**70, 1e308, 5e-324, "#", "#/", "#/$defs/d/0", "%", "draft-04", [], [[]], {}, {"": {}})


@cache
def _core(build):
    return Core(masks.tokenizer_bytes("byte-level"), module=str(next(build.glob("lib/libdottok.*"))))


def _pattern(rng):
    pattern = rng.choice(random_schemas.PATTERNS)
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(pattern))
        pattern = pattern[:at] + rng.choice(_DEBRIS) + pattern[at + rng.randrange(2) :]
    return pattern


def _dicts(value):
    items = [*value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return [value] * isinstance(value, dict) + [*chain.from_iterable(map(_dicts, items))]


def _schema(rng):
    schema = {"allOf": [random_schemas.schema(rng)]} if rng.random() < 0.2 else random_schemas.schema(rng) or {}
    for _ in range(rng.randint(1, 2) if isinstance(schema, dict) else 0):
        place = rng.choice(_dicts(schema))
        place[rng.choice([*place, *_KEYWORDS])] = json.loads(json.dumps(rng.choice(_VALUES)))
    return schema


def run_case(number, build):
    rng = random.Random(number)
    schema, pattern = (_schema(rng), None) if number % 2 else (None, _pattern(rng))
    try:
        matcher = constraints.matcher(_core(build), schema, pattern, None, None, any_order=number % 4 == 1)
    except TokError:
        return "refused"
    text = masks.walk(masks.tokenizer(), matcher, rng, 6, lambda _: matcher.forced_ids() if rng.random() < 0.1 else 0)
    if text and schema is not None:
        value = masks.load(text)
        try:
            jsonschema.Draft202012Validator.check_schema(schema)
            is_valid = "$schema" in str(schema) or masks.validator(schema).is_valid(value)
        except (jsonschema.SchemaError, Unresolvable, RecursionError, AttributeError):
            return "compiled"  # The reference has no verdict on it.
        assert is_valid, (json.dumps(schema), text)
    return "compiled"
