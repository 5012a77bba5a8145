"""Changes that break a small .tok, and the checks that it opens before and is refused after."""

import pytest

from dottok import Tokenizer, TokError
from dottok.format import (
    Field,
    Kind,
)
from support.small_files import ADDED, REWRITES, SPLITS, set_added_tokens

MALFORMED, UPGRADE = "is malformed", "upgrade dottok"
STEPS = REWRITES | SPLITS
MODEL, NORMALIZER, PRE_TOKENIZER, DECODER = Kind.MODEL, Kind.NORMALIZER, Kind.PRE_TOKENIZER, Kind.DECODER
MERGE_LISTS = (Kind.MERGE_LEFTS, Kind.MERGE_RIGHTS)


def refused(data, backend, cause=MALFORMED):
    with pytest.raises(TokError, match=cause):
        Tokenizer.from_bytes(data if isinstance(data, bytes) else data.to_bytes(), backend=backend)


def opens(file, backend):
    assert Tokenizer.from_bytes(file.to_bytes(), backend=backend).vocab_size == file[MODEL][Field.VOCAB_SIZE]
    return file


def cases(rules):
    return pytest.mark.parametrize("case", rules.values(), ids=rules)


# ---- Changes. `where` is a kind, or a function that finds a table ----


def section(file, where):
    return where(file) if callable(where) else next(found for found in file.sections if found.kind == where)


def edit(where, change):
    def apply(file):
        found = section(file, where)
        found.numbers = change(list(found.numbers), file)

    return apply


def put(where, index, value):
    """`value` may be a function of the file."""

    def change(numbers, file):
        numbers[index] = value(file) if callable(value) else value
        return numbers

    return edit(where, change)


def add(where, index, amount):
    return put(where, index, lambda file: section(file, where).numbers[index] + amount)


def append(where, *more):
    return edit(where, lambda numbers, _: [*numbers, *more])


def drop(where, count=1):
    return edit(where, lambda numbers, _: numbers[:-count])


def empty(where):
    return edit(where, lambda *_: [])


def flag(where, flags):
    return lambda file: setattr(section(file, where), "flags", flags)


def together(*changes):
    return lambda file: [change(file) for change in changes]


def argument(index, part=0):
    """A section of the table that the first pre-tokenizer step refers to."""
    return lambda file: file.sections[file[PRE_TOKENIZER][2 + index] - 1 + part]


def edges(part):
    return lambda file: file.sections[file[MODEL][Field.EDGE_CLASSES] - 1 + part]


def vocab_size(plus=0):
    return lambda file: file[MODEL][Field.VOCAB_SIZE] + plus


def gap(plus=0):
    return vocab_size(plus - len(ADDED) - 1)


def added(*tokens):
    return lambda file: set_added_tokens(file, [*tokens, *ADDED[len(tokens) :]])
