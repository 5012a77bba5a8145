"""Seeded random regexes, and texts that reach into them."""

from dottok.converter.regex import compile_regex

LETTERS = "aaabbcsSkKtfi1 \n_-éß\u017f\u212a\ufb01中²\u0301"
_SETS = [*(f"\\{letter}" for letter in "dDsSwWh"), r"\p{L}", r"\p{Lu}", r"\P{Ll}", r"\p{^N}", r"\p{Han}", r"\p{Latin}"]
_ANCHORS = ["^", "$", r"\A", r"\z", r"\Z", r"\b", r"\B", r"\G"]
_REPEATS = ["?", "*", "+", "?", "*", "+", "{2}", "{1}", "{1,2}", "{0,3}", "{2,}", "{,2}"]
_GROUPS = ["(", "(?:", "(?:", "(?>", "(?i:", "(?i:", "(?-i:", "(?m:", "(?=", "(?!"]


def random_pattern(rng, depth=2):
    flags = "(?i)" if rng.random() < 0.05 else ""
    branches = ("".join(_item(rng, depth) for _ in range(rng.randint(1, 3))) for _ in range(rng.choice([1, 1, 2, 3])))
    return flags + "|".join(branches)


def _item(rng, depth):
    roll = rng.random()
    if roll < 0.08:
        return rng.choice(_ANCHORS)
    if roll < 0.13:
        return f"{rng.choice(['(?<=', '(?<!'])}{_one_char(rng)}{rng.choice(['', '', '|^', '|a'])})"
    atom = f"{rng.choice(_GROUPS)}{random_pattern(rng, depth - 1)})" if depth and roll < 0.38 else _one_char(rng)
    if atom.startswith(("(?=", "(?!")) or rng.random() < 0.6:
        return atom
    return atom + rng.choice(_REPEATS) + rng.choice(["", "", "", "?", "+"])


def _one_char(rng):
    return rng.choice([*(rng.choice(LETTERS) for _ in range(6)), rng.choice(_SETS), _brackets(rng), rng.choice(".a")])


def _brackets(rng, nested=False):
    def members():
        options = [rng.choice(LETTERS.replace("-", "")), rng.choice(_SETS), "a-c", "A-Z", "[:alpha:]", r"\n"]
        return "".join(rng.sample(options if nested else [*options, _brackets(rng, True)], rng.randint(1, 2)))

    return f"[{rng.choice(['', '', '^'])}{members()}{'&&' + members() if rng.random() < 0.15 else ''}]"


def probing_texts(rng, pattern, dialect, count):
    """Half are noise; the others mostly follow the automaton's living transitions, to get deep into the pattern."""
    automaton = compile_regex(pattern, dialect)
    samples = {kind: [] for kind in range(1, automaton.class_count)}
    for start, length in zip(automaton.classes.starts, automaton.classes.lengths, strict=True):
        samples[automaton.classes[start]] += {chr(p) for p in (start, start + length - 1) if not 0xD800 <= p < 0xE000}
    samples = {kind: sorted(chars) for kind, chars in samples.items()}

    def walk():
        text, state = "", 0
        for _ in range(rng.randint(1, 24)):
            state = state or automaton.starts[automaton.class_count]
            row = automaton.transitions[state * automaton.class_count :][: automaton.class_count]
            living = [kind for kind in samples if row[kind] & 0xFFFF]
            kind = rng.choice(living if living and rng.random() < 0.85 else list(samples))
            text += rng.choice(samples[kind][: rng.choice([3, None])])
            state = row[kind] & 0xFFFF
        return text

    noise = LETTERS + pattern
    return [walk() if index % 2 else "".join(rng.choices(noise, k=rng.randint(1, 12))) for index in range(count)]
