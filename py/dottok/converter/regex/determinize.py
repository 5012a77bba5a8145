"""Turns a pattern into an automaton whose states are the ways still open to a backtracking engine, best first."""

from dottok.converter.regex.conditions import FALSE, TRUE
from dottok.converter.regex.program import After, Program
from dottok.converter.regex.stepper import ARRIVED, Move, Stepper
from dottok.converter.regex.syntax import Choice, Node, Refusal, descendants, width
from dottok.format.tables import Automaton

# From docs/safety.md.
STATES_MAX = 65_536
TRANSITIONS_MAX = 4_194_304

# A transition's `k` says where a match ends: up to _BACK_MAX it counts back from the character being read, and from
# _FORWARD it counts on from the attempt's start.
_BACK_MAX = 16
_FORWARD = 17
_COUNTED_MAX = 1024

#: The open ways; the context; and how many characters were read, while that is being counted. A way whose target is
#: negative is a match that waits for its condition, and the target is minus its `k`.
_State = tuple[tuple[Move, ...], int, int | None]
_DEAD: _State = ((), 0, None)


class _LookAheadTooLong(Refusal):
    def __init__(self) -> None:
        super().__init__(f"a look-ahead of more than {_BACK_MAX} characters after a match of no fixed maximum length")


def determinize(tree: Node) -> Automaton:
    program = Program(tree)
    stepper = Stepper(program)
    try:
        return _Builder(program, stepper, None).build()
    except _LookAheadTooLong:
        # Counting characters multiplies the states, so it is the second choice.
        branches = [branch for node in descendants(tree) if isinstance(node, Choice) for branch in node.branches]
        longest = max(width(node)[1] or 0 for node in [tree, *branches])
        return _Builder(program, stepper, min(longest, _COUNTED_MAX)).build()


class _Builder:
    def __init__(self, program: Program, stepper: Stepper, counted_max: int | None) -> None:
        self._program = program
        self._stepper = stepper
        self._counted_max = counted_max
        self._states = [_DEAD]
        self._numbers = {_DEAD: 0}
        # Contexts that no instruction tells apart are one.
        masks = {instruction.mask for instruction in program.instructions if isinstance(instruction, After)}
        firsts: dict[tuple[int, ...], int] = {}
        self._contexts = [
            firsts.setdefault(tuple(mask >> context & 1 for mask in masks), context)
            for context in range(2 * program.class_count)
        ]

    def build(self) -> Automaton:
        program = self._program
        read_count = None if self._counted_max is None else 0
        starts = [self._number((((program.start, TRUE),), context, read_count)) for context in self._contexts]
        transitions = [self._transition(state, kind) for state in self._states for kind in range(program.class_count)]
        return Automaton(program.classes, tuple(starts), tuple(transitions))

    def _number(self, state: _State) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self._states)
            self._states.append(state)
            if len(self._states) > STATES_MAX:
                raise Refusal(f"an automaton of more than {STATES_MAX:,} states")
            if len(self._states) * self._program.class_count > TRANSITIONS_MAX:
                raise Refusal(f"an automaton of more than {TRANSITIONS_MAX:,} transitions")
        return self._numbers[state]

    def _transition(self, state: _State, kind: int) -> int:
        ways, context, read_count = state
        stepper, place = self._stepper, (context, kind)
        stepper.spend(2 + len(ways))
        moves: list[Move] = []
        for target, condition in ways:
            if remaining := stepper.advance(condition, place):
                moves += [(target, remaining)] if target < 0 else stepper.given(remaining, stepper.moves(target, place))

        k = 0
        kept: list[Move] = []
        beaten = FALSE  # The condition on which a better way has matched in the last few characters.
        for target, condition in stepper.distinct(moves):
            if beaten and not stepper.conditions.unless(condition, beaten):
                continue
            if -_BACK_MAX <= target < 0:
                beaten = stepper.conditions.either(beaten, condition)
            if target < 0 and condition == TRUE:
                k = -target
                break  # Worse ways can no longer win.
            kept.append((target if target >= 0 else self._wait(target, read_count), condition))
        if not kept or kind == 0:
            return k << 16
        counting = read_count is not None and read_count != self._counted_max
        following = read_count + 1 if counting and read_count is not None else None
        return k << 16 | self._number((tuple(kept), self._contexts[kind], following))

    @staticmethod
    def _wait(target: int, read_count: int | None) -> int:
        """A waiting match's target, one character later."""
        if target == ARRIVED and read_count is not None:
            return -(_FORWARD + read_count)
        if target == -_BACK_MAX:
            raise _LookAheadTooLong
        return target if -target >= _FORWARD else target - 1
