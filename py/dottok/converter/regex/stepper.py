"""Runs a program forward by one character, in all the ways that a backtracking engine would try, in its order.

Look-ahead and atomic groups depend on text that has not been read yet. So each way carries a condition: a formula
over promises of the form "from the next character on, instruction A can reach instruction B". Each further
character rewrites the formula, until it is true or false.
"""

from dottok.converter.regex.conditions import FALSE, TRUE, Conditions
from dottok.converter.regex.program import ACCEPT, After, Fork, Look, Mark, Program, Read, RoundEnd, RoundStart
from dottok.converter.regex.syntax import Refusal

# A count, not a time, so that every machine accepts the same patterns.
WORK_MAX = 10_000_000
#: In place of an instruction: the goal was reached before the character.
ARRIVED = -1

#: The instruction that follows the character, and the condition.
Move = tuple[int, int]
#: The context, and the class of the character being read.
Place = tuple[int, int]


class Stepper:
    def __init__(self, program: Program) -> None:
        self.conditions = Conditions(self.spend)
        self._instructions = program.instructions
        self._work = 0
        self._moves: dict[tuple[int, int, Place, frozenset[int]], list[Move]] = {}
        self._advanced: dict[tuple[int, Place], int] = {}
        self._certain: dict[tuple[int, int], bool] = {}

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > WORK_MAX:
            raise Refusal(f"an automaton that takes more than {WORK_MAX:,} steps to build")

    def moves(self, start: int, place: Place, goal: int = ACCEPT, rounds: frozenset[int] = frozenset()) -> list[Move]:
        """The ways on from an instruction, best first. `rounds` are the loop rounds that have read nothing yet."""
        if start == goal:
            return [(ARRIVED, TRUE)]
        instruction = self._instructions[start]
        if isinstance(instruction, Read):
            return [(instruction.then, TRUE)] if instruction.mask >> place[1] & 1 else []
        key = (start, goal, place, rounds)
        if key not in self._moves:
            self._moves[key] = self._find_moves(start, place, goal, rounds)
        return self._moves[key]

    def _find_moves(self, start: int, place: Place, goal: int, rounds: frozenset[int]) -> list[Move]:
        self.spend(4)
        match self._instructions[start]:
            case Mark(then):
                return self.moves(then, place, goal, rounds)
            case After(mask, then):
                return self.moves(then, place, goal, rounds) if mask >> place[0] & 1 else []
            case RoundStart(end, then):
                return self.moves(then, place, goal, rounds | {end})
            case RoundEnd(again, leave):
                return self.moves(leave if start in rounds else again, place, goal, rounds - {start})
            case Look(body, end, negated, then):
                holds = self._reaches(body, place, end, frozenset())
                condition = self.conditions.unless(TRUE, holds) if negated else holds
                return self.distinct(self.given(condition, self.moves(then, place, goal, rounds)))
            case Fork(branches, atomic_end):
                found, condition = [], TRUE
                for branch in branches:
                    found += self.given(condition, self.moves(branch, place, goal, rounds))
                    if atomic_end is not None:
                        condition = self.conditions.unless(condition, self._reaches(branch, place, atomic_end, rounds))
                self.spend(len(branches))
                return self.distinct(found)
        raise AssertionError("a Read has its moves worked out by the caller")

    def given(self, condition: int, moves: list[Move]) -> list[Move]:
        if condition == TRUE:
            return moves
        return [(target, self.conditions.both(condition, own)) for target, own in moves]

    def distinct(self, moves: list[Move]) -> list[Move]:
        """Leaves out each move that is impossible, or that better ones with its target make redundant."""
        self.spend(len(moves))
        covered: dict[int, int] = {}
        kept = []
        for target, condition in moves:
            before = covered.get(target, FALSE)
            covered[target] = self.conditions.either(before, condition)
            if covered[target] != before:
                kept.append((target, condition))
        return kept

    def advance(self, condition: int, place: Place) -> int:
        """What remains of a condition after the character."""
        if condition in (FALSE, TRUE):
            return condition
        key = (condition, place)
        if key not in self._advanced:
            self.spend(4)
            promise, if_kept, if_broken = self.conditions.split(condition)
            start, goal = divmod(promise, len(self._instructions))
            self._advanced[key] = self.conditions.select(
                self._reaches(start, place, goal, frozenset()),
                self.advance(if_kept, place),
                self.advance(if_broken, place),
            )
        return self._advanced[key]

    def _reaches(self, start: int, place: Place, goal: int, rounds: frozenset[int]) -> int:
        """The condition on which `start` reaches `goal`."""
        found = FALSE
        for target, condition in self.moves(start, place, goal, rounds):
            self.spend(1)
            if target != ARRIVED and not self._is_certain(target, goal):
                condition = self.conditions.both(
                    condition, self.conditions.variable(target * len(self._instructions) + goal)
                )
            found = self.conditions.either(found, condition)
        return found

    def _is_certain(self, start: int, goal: int) -> bool:
        """Whether the goal is plainly reached whatever follows. Knowing it at once keeps `a++` as small as `a+`."""
        if start != goal and (start, goal) not in self._certain:
            certain = False
            match self._instructions[start]:
                case Mark(then):
                    certain = self._is_certain(then, goal)
                case Fork(branches, atomic_end):
                    end = goal if atomic_end is None else atomic_end
                    certain = any(self._is_certain(branch, end) for branch in branches) and self._is_certain(end, goal)
            self._certain[start, goal] = certain
        return start == goal or self._certain[start, goal]
