"""The structures that a `.tok` reaches by reference (docs/format.md, "Tables"), as immutable, hashable values."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

CODE_POINT_COUNT = 0x110000
SURROGATES = range(0xD800, 0xE000)

Strings = tuple[bytes, ...]


@dataclass(frozen=True)
class CodePointSet:
    """A set of code points. `bounds` ascends and alternates between a range's start and its exclusive end."""

    bounds: tuple[int, ...] = ()

    @staticmethod
    def from_ranges(ranges: Iterable[tuple[int, int]]) -> CodePointSet:
        """The union of inclusive (first, last) ranges, in any order."""
        bounds: list[int] = []
        for first, last in sorted(ranges):
            if bounds and first <= bounds[-1]:
                bounds[-1] = max(bounds[-1], last + 1)
            else:
                bounds += (first, last + 1)
        return CodePointSet(tuple(bounds))

    @staticmethod
    def of(members: str | Iterable[int]) -> CodePointSet:
        points = map(ord, members) if isinstance(members, str) else members
        return CodePointSet.from_ranges((point, point) for point in points)

    def ranges(self) -> Iterator[tuple[int, int]]:
        """The inclusive (first, last) ranges, ascending."""
        return ((start, end - 1) for start, end in zip(self.bounds[::2], self.bounds[1::2], strict=True))

    def __contains__(self, point: int) -> bool:
        return bisect_right(self.bounds, point) % 2 == 1

    def __iter__(self) -> Iterator[int]:
        return (point for first, last in self.ranges() for point in range(first, last + 1))

    def __len__(self) -> int:
        return sum(self.bounds[1::2]) - sum(self.bounds[::2])

    def __invert__(self) -> CodePointSet:
        return CodePointSet(tuple(sorted({0, CODE_POINT_COUNT}.symmetric_difference(self.bounds))))

    def __or__(self, other: CodePointSet) -> CodePointSet:
        return CodePointSet.from_ranges([*self.ranges(), *other.ranges()])

    def __and__(self, other: CodePointSet) -> CodePointSet:
        return ~(~self | ~other)

    def __sub__(self, other: CodePointSet) -> CodePointSet:
        return ~(~self | other)


@dataclass(frozen=True)
class CharTable:
    """A value for every code point, as runs from U+0000. The constructors never give two adjacent equal runs."""

    lengths: tuple[int, ...]
    values: tuple[int, ...]

    @staticmethod
    def from_starts(runs: Iterable[tuple[int, int]]) -> CharTable:
        """From (first code point, value) pairs that ascend from U+0000."""
        starts: list[int] = []
        values: list[int] = []
        for start, value in runs:
            if start < CODE_POINT_COUNT and (not values or values[-1] != value):
                starts.append(start)
                values.append(value)
        ends = [*starts[1:], CODE_POINT_COUNT]
        return CharTable(tuple(end - start for start, end in zip(starts, ends, strict=True)), tuple(values))

    @staticmethod
    def from_mapping(values: Mapping[int, int]) -> CharTable:
        """The given code points' values, and 0 elsewhere."""
        starts = sorted({0, *values, *(point + 1 for point in values)})
        return CharTable.from_starts((start, values.get(start, 0)) for start in starts)

    @staticmethod
    def from_bits(sets: Iterable[tuple[CodePointSet, int]]) -> CharTable:
        """Each code point gets the bits of every set that holds it. No two sets may share a bit."""
        flips = {0: 0}
        for members, bits in sets:
            for bound in members.bounds:
                flips[bound] = flips.get(bound, 0) ^ bits
        starts = sorted(flips)
        return CharTable.from_starts(zip(starts, accumulate((flips[s] for s in starts), int.__xor__), strict=True))

    @staticmethod
    def from_sets(sets: Sequence[tuple[CodePointSet, int]], default: int = 0) -> CharTable:
        """Each code point gets the value of the first set that holds it, or else `default`."""
        masks = CharTable.from_bits((members, 1 << index) for index, (members, _) in enumerate(sets))
        return masks.mapped(lambda mask: sets[(mask & -mask).bit_length() - 1][1] if mask else default)

    @cached_property
    def starts(self) -> tuple[int, ...]:
        return (0, *accumulate(self.lengths[:-1]))

    def __getitem__(self, point: int) -> int:
        return self.values[bisect_right(self.starts, point) - 1]

    def mapped(self, change: Callable[[int], int]) -> CharTable:
        return CharTable.from_starts(zip(self.starts, map(change, self.values), strict=True))

    def combined(self, other: CharTable, join: Callable[[int, int], int]) -> CharTable:
        starts = sorted({*self.starts, *other.starts})
        return CharTable.from_starts((start, join(self[start], other[start])) for start in starts)

    def swapped(self, first: int, second: int) -> CharTable:
        """The table with the values of two code points exchanged."""
        source = {first: second, second: first}
        starts = sorted({*self.starts, first, first + 1, second, second + 1})
        return CharTable.from_starts((start, self[source.get(start, start)]) for start in starts)

    def where(self, wanted: Callable[[int], object] = bool) -> CodePointSet:
        """The code points whose value is wanted: by default, those that are not 0."""
        runs = zip(self.starts, self.lengths, self.values, strict=True)
        return CodePointSet.from_ranges((start, start + length - 1) for start, length, value in runs if wanted(value))


@dataclass(frozen=True)
class Trie:
    """Strings with nonzero values. The fields are the four sections, in order."""

    ends: tuple[int, ...]
    labels: tuple[int, ...]
    targets: tuple[int, ...]
    values: tuple[int, ...]

    @staticmethod
    def from_mapping(entries: Mapping[str, int]) -> Trie:
        """The smallest trie for these keys: equal subtrees are stored once."""
        nodes: dict[tuple[int, tuple[tuple[int, int], ...]], int] = {}

        def intern(keys: list[str], depth: int) -> int:
            value = 0
            branches: dict[str, list[str]] = {}
            for key in keys:
                if len(key) == depth:
                    value = entries[key]
                else:
                    branches.setdefault(key[depth], []).append(key)
            edges = tuple((ord(label), intern(branch, depth + 1)) for label, branch in branches.items())
            return nodes.setdefault((value, edges), len(nodes))

        # Breadth-first numbering makes most targets the previous one plus one, which compresses well.
        order = [intern(sorted(entries), 0)]
        numbers = {order[0]: 0}
        contents = list(nodes)
        ends: list[int] = []
        labels: list[int] = []
        targets: list[int] = []
        for node in order:
            for label, child in contents[node][1]:
                if child not in numbers:
                    numbers[child] = len(order)
                    order.append(child)
                labels.append(label)
                targets.append(numbers[child])
            ends.append(len(labels))
        return Trie(tuple(ends), tuple(labels), tuple(targets), tuple(contents[node][0] for node in order))

    def items(self) -> Iterator[tuple[str, int]]:
        """Every key with its value."""
        pending = [("", 0)]
        while pending:
            key, node = pending.pop()
            if self.values[node]:
                yield key, self.values[node]
            edges = range(self.ends[node - 1] if node else 0, self.ends[node])
            pending += ((key + chr(self.labels[edge]), self.targets[edge]) for edge in edges)


@dataclass(frozen=True)
class Automaton:
    """A compiled regex. The fields are stored in this order."""

    classes: CharTable
    starts: tuple[int, ...]
    transitions: tuple[int, ...]

    @property
    def class_count(self) -> int:
        return len(self.starts) // 2
