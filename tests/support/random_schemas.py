"""Seeded schemas of every keyword that a matcher enforces, and values to try on them."""

KEYS = ("a", "b", "ab", "é", 'q"', "")
PATTERNS = (
    "^[ab]$",
    "^a",
    "b$",
    "^[a-z]{2,3}$",
    "^(ab)+$",
    "[0-9]",
    "^[^a]*$",
    "^é|日本",
    "^.{3}$",
    "^a?b?$",
    "😀",
    r"^\S+$",
)
FORMATS = ("date", "date-time", "time", "uuid", "ipv4", "ipv6", "email", "uri", "uri-reference", "hostname", "duration")
NUMBERS = (0, 1, -1, 2, 3, 10, 25, -7, 100, 0.5, 1.5, -0.25, 0.001, 12.75)
TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")


def value(rng, depth=2):
    kind = rng.randrange(6 if depth else 4)
    if kind == 4:
        return [value(rng, depth - 1) for _ in range(rng.randrange(4))]
    if kind == 5:
        return {key: value(rng, depth - 1) for key in rng.sample(KEYS, rng.randrange(4))}
    return rng.choice([(None, True, False), NUMBERS, (*KEYS, "abab", "\n", "日本", "a😀1"), NUMBERS[:4]][kind])


def schema(rng, depth=3, *, negates=True):
    """Without `negates`, a matcher must also allow every valid value."""
    root = _schema(rng, depth, negates, refers=False)
    return root if isinstance(root, bool) else {**root, "$defs": {"d": _schema(rng, 2, negates, refers=False)}}


def _schema(rng, depth, negates, refers):
    if rng.random() < 0.06:
        return rng.random() < 0.7

    def inner():
        return _schema(rng, depth - 1, negates, refers=True) if depth else {"type": rng.choice(TYPES)}

    def beside():
        return _schema(rng, depth - 1, negates, refers) if depth else {}

    def several(make, most=3):
        return [make() for _ in range(rng.randint(1, most))]

    def count():
        return rng.randrange(4)

    def names():
        return rng.sample(KEYS, rng.randint(1, 2))

    def pattern():
        return rng.choice(PATTERNS)

    def bound():
        return rng.choice(NUMBERS)

    numeric = dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), bound)
    numeric["multipleOf"] = lambda: rng.choice([2, 3, 0.5, 0.25, 7])
    by_type = {
        "integer": numeric,
        "number": numeric,
        "string": {"minLength": count, "maxLength": count, "pattern": pattern},
        "array": {"items": inner, "prefixItems": lambda: several(inner, 2), "minItems": count, "maxItems": count},
        "object": {
            "properties": lambda: {key: inner() for key in rng.sample(KEYS, 3)},
            "required": names,
            "additionalProperties": lambda: rng.choice([False, inner()]),
            "patternProperties": lambda: {pattern(): inner()},
            "maxProperties": count,
            "propertyNames": lambda: rng.choice([{"pattern": pattern()}, {"maxLength": 1}, {"type": "string"}]),
            "dependentRequired": lambda: {rng.choice(KEYS): names()},
        },
    }
    general = {
        "enum": lambda: several(lambda: value(rng), 5),
        "const": lambda: value(rng),
        "anyOf": lambda: several(beside),
        "allOf": lambda: several(beside, 2),
    }
    if refers:
        general["$ref"] = lambda: rng.choice(["#", "#/$defs/d"])
    if negates:
        general |= {"oneOf": lambda: several(beside), "not": beside, "if": beside}
        by_type["object"] |= {"minProperties": count, "dependentSchemas": lambda: {rng.choice(KEYS): beside()}}
    kind = rng.choice([*TYPES, "object", "object", "array", "string"])
    makers = by_type.get(kind, {})
    made = {"type": rng.choice([kind, kind, [kind, "null"][: 1 + (kind != "null")]])} if rng.random() < 0.7 else {}
    made |= {name: makers[name]() for name in rng.sample(list(makers), min(len(makers), rng.randint(0, 3)))}
    if rng.random() < 0.45:
        name = rng.choice(list(general))
        made[name] = general[name]()
    if "if" in made:
        made |= {"then": beside(), "else": beside()}
    return made
