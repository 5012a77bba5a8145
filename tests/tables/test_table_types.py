"""The converter's table types, against Python's own sets and dicts."""

import random

from dottok.format.tables import CODE_POINT_COUNT, CharTable, CodePointSet, Trie

POINTS = [*range(24), *range(CODE_POINT_COUNT - 4, CODE_POINT_COUNT)]


def test_set_operations():
    rng = random.Random(1)
    for _ in range(200):
        first, second = (set(rng.sample(POINTS, rng.randrange(len(POINTS)))) for _ in range(2))
        left, right = CodePointSet.of(first), CodePointSet.of(second)
        assert list(left | right) == sorted(first | second)
        assert left & right == CodePointSet.of(first & second)
        assert left - right == CodePointSet.of(first - second)
        assert len(~left) == CODE_POINT_COUNT - len(first)
        assert {point for point in POINTS if point in ~left} == set(POINTS) - first


def test_char_tables():
    rng = random.Random(2)
    for _ in range(200):
        values = {point: rng.randrange(3) for point in POINTS}
        table = CharTable.from_mapping(values)
        assert sum(table.lengths) == CODE_POINT_COUNT
        assert {point: table[point] for point in POINTS} == values
        assert table == CharTable.from_sets([(table.where((2).__eq__), 2), (table.where(), 1)])
        first, second = rng.sample(POINTS, 2)
        exchanged = values | {first: values[second], second: values[first]}
        assert table.swapped(first, second) == CharTable.from_mapping(exchanged)


def test_a_trie_keeps_its_entries():
    rng = random.Random(3)
    entries = {"".join(rng.choices("abé中", k=rng.randint(1, 5))): rng.randint(1, 3) for _ in range(300)}
    assert dict(Trie.from_mapping(entries).items()) == entries


def test_a_trie_shares_suffixes():
    assert len(Trie.from_mapping({first + "ing": 1 for first in "abcdef"}).values) == 5
