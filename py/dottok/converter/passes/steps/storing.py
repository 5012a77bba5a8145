"""How a list of steps, and the tables that it refers to, are stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from dottok.converter.passes.steps.step import Argument, Step
from dottok.errors import TokError
from dottok.format import STEP_SIZE, STEPS_MAX, TOKEN_SIZE_MAX, Container, Kind
from dottok.format.tables import Automaton, CharTable, Strings, Trie


def write_steps(container: Container, kind: Kind, steps: Sequence[Step]) -> None:
    if len(steps) > STEPS_MAX:
        raise TokError(f"the {kind.name.lower()} has {len(steps)} steps, over the limit of {STEPS_MAX}; shorten it")
    numbers: list[int] = []
    for step in steps:
        row = [step.op, step.scope, *(write_argument(container, argument) for argument in step.arguments())]
        numbers += row + [0] * (STEP_SIZE - len(row))
    container[kind] = numbers


def write_argument(container: Container, argument: Argument) -> int:
    """A number as it is, or a table as its reference."""
    match argument:
        case None:
            return 0
        case int():
            return int(argument)
        case str():
            return container.add_tables(_within_limit(argument.encode()))
        case CharTable():
            return container.add_tables(argument.lengths, argument.values)
        case Trie():
            return container.add_tables(argument.ends, argument.labels, argument.targets, argument.values)
        case Automaton(classes=classes):
            return container.add_tables(classes.lengths, classes.values, argument.starts, argument.transitions)
        case (int(), *_):
            return container.add_tables(cast(tuple[int, ...], argument))
        case _:
            strings = cast(Strings, argument)
            return container.add_tables([len(_within_limit(string)) for string in strings], b"".join(strings))


def _within_limit(text: bytes) -> bytes:
    if len(text) > TOKEN_SIZE_MAX:
        raise TokError(f"a step has a string of {len(text):,} bytes, over the limit of {TOKEN_SIZE_MAX:,}; shorten it")
    return text
