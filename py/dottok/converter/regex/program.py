"""A pattern as a graph of instructions over character classes, in which a fork's branches have priorities."""

from dataclasses import dataclass

from dottok.converter.regex import syntax
from dottok.converter.regex.syntax import Node, Refusal
from dottok.format.tables import SURROGATES, CharTable

INSTRUCTIONS_MAX = 200_000
SETS_MAX = 2_000
#: The instruction that the whole pattern leads to.
ACCEPT = 0


@dataclass(frozen=True)
class Read:
    """Reads a character whose class has its bit in the mask."""

    mask: int
    then: int


@dataclass(frozen=True)
class Fork:
    """In an atomic group, a branch is open only if no earlier one can reach the group's end."""

    branches: tuple[int, ...]
    atomic_end: int | None


@dataclass(frozen=True)
class Look:
    """Goes on if `start` can reach `end`, or with `negated` if it can't."""

    start: int
    end: int
    negated: bool
    then: int


@dataclass(frozen=True)
class After:
    """Goes on if the context has its bit in the mask. A context is an index into an automaton's `starts`."""

    mask: int
    then: int


@dataclass(frozen=True)
class Mark:
    """The end of the pattern, of a look-ahead or of an atomic group."""

    then: int


@dataclass(frozen=True)
class RoundStart:
    end: int
    then: int


@dataclass(frozen=True)
class RoundEnd:
    """Ends a round of a loop whose body can match nothing. Such a round leaves the loop."""

    again: int
    leave: int


Instruction = Read | Fork | Look | After | Mark | RoundStart | RoundEnd


class Program:
    def __init__(self, tree: Node) -> None:
        nodes = syntax.descendants(tree)
        sets = list(dict.fromkeys(node.members for node in nodes if isinstance(node, syntax.Char | syntax.Behind)))
        if len(sets) > SETS_MAX:
            raise Refusal(f"more than {SETS_MAX:,} different characters and classes")
        memberships = CharTable.from_bits((members, 1 << bit) for bit, members in enumerate(sets))
        # Text holds no surrogates, so they need no class of their own. Class 0 is the edge of the text.
        starts = sorted(start for start in {*memberships.starts, SURROGATES.stop} if start not in SURROGATES)
        numbers: dict[int, int] = {}
        self.classes = CharTable.from_starts(
            (start, numbers.setdefault(memberships[start], len(numbers) + 1)) for start in starts
        )
        self.class_count = len(numbers) + 1
        self._masks = {
            members: sum(1 << number for membership, number in numbers.items() if membership >> bit & 1)
            for bit, members in enumerate(sets)
        }
        self.instructions: list[Instruction] = [Mark(ACCEPT)]
        self._visit_count = 0
        self.start = self._emit(tree, ACCEPT, None)

    def _add(self, instruction: Instruction) -> int:
        self.instructions.append(instruction)
        return len(self.instructions) - 1

    def _emit(self, node: Node, then: int, atomic_end: int | None) -> int:
        """The instruction that matches the node and goes on to `then`."""
        self._visit_count += 1
        if self._visit_count > INSTRUCTIONS_MAX:
            raise Refusal(f"repeats that spell out to more than {INSTRUCTIONS_MAX:,} items")
        match node:
            case syntax.Char(members):
                return self._add(Read(self._masks[members], then))
            case syntax.Behind(members):
                return self._add(After(self._masks[members] << self.class_count | self._masks[members], then))
            case syntax.SearchStart():
                return self._add(After(((1 << self.class_count) - 1) << self.class_count, then))
            case syntax.Concat(items):
                for item in reversed(items):
                    then = self._emit(item, then, atomic_end)
                return then
            case syntax.Choice(branches):
                return self._add(Fork(tuple(self._emit(branch, then, atomic_end) for branch in branches), atomic_end))
            case syntax.Atomic(body):
                end = self._add(Mark(then))
                return self._emit(body, end, end)
            case syntax.Ahead(body, negated):
                end = self._add(Mark(then))
                return self._add(Look(self._emit(body, end, None), end, negated, then))
        assert isinstance(node, syntax.Repeat)
        return self._emit_repeat(node, then, atomic_end)

    def _emit_repeat(self, node: syntax.Repeat, leave: int, atomic_end: int | None) -> int:
        def fork(more: int) -> Fork:
            return Fork((leave, more) if node.lazy else (more, leave), atomic_end)

        start, required = leave, node.least
        if node.most is None:
            loop = self._add(Mark(leave))  # Replaced below, once the body that leads back to it exists.
            if syntax.width(node.body)[0] == 0:
                end = self._add(RoundEnd(loop, leave))
                body = self._add(RoundStart(end, self._emit(node.body, end, atomic_end)))
            else:
                body = self._emit(node.body, loop, atomic_end)
            self.instructions[loop] = fork(body)
            start, required = (body, required - 1) if required else (loop, 0)
        else:
            for _ in range(node.most - node.least):
                start = self._add(fork(self._emit(node.body, start, atomic_end)))
        for _ in range(required):
            start = self._emit(node.body, start, atomic_end)
        return start
