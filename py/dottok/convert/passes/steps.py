"""The steps of docs/format.md as values, and how a list of them is stored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dottok.errors import TokError
from dottok.format import STEP_SIZE, STEPS_MAX, TOKEN_SIZE_MAX, Container, Kind, Op, Scope
from dottok.format.tables import Automaton, CharTable, Trie

SCAN_FEATURES = ("scan_gpt2", "scan_cl100k", "scan_o200k", "scan_deepseek")
_FEATURES = {
    Op.REPLACE: "replace",
    Op.PREPEND: "prepend",
    Op.STRIP: "strip",
    Op.MAP: "char_map",
    Op.UNICODE_FORM: "unicode_forms",
    Op.CHARSMAP: "charsmap",
    Op.BYTES_TO_CHARS: "byte_chars",
    Op.CHARS_TO_BYTES: "byte_chars",
    Op.SPLIT_CLASSES: "split_classes",
    Op.SPLIT: "split",
    Op.FIXED_LENGTH: "fixed_length",
    Op.BYTE_FALLBACK: "byte_fallback",
}

# The flags of `prepend`.
UNLESS_PRESENT, FIRST_ONLY, BEHIND = 1, 2, 4
# The values of `split_classes`. RUN is the first of those whose runs are pieces.
DROPPED, ALONE, JOINS_PREVIOUS, RUN = 0, 1, 2, 3


@dataclass(frozen=True)
class Step:
    op: Op
    #: In the format's order, with tables in place of references. A matcher is one argument: a str or an Automaton.
    args: tuple[Any, ...] = ()
    scope: Scope = Scope.ALL

    def features(self) -> set[str]:
        names = {"regex"} if any(isinstance(arg, Automaton) for arg in self.args) else set()
        if self.op == Op.SCAN:
            names.add(SCAN_FEATURES[self.args[0]])
        elif self.op in _FEATURES:
            names.add(_FEATURES[self.op])
        if self.op == Op.UNICODE_FORM and self.args[3] is not None:
            names.add("compose")
        if self.scope in (Scope.LAST, Scope.NOT_LAST):
            names.add("last_scope")
        return names


def write_steps(container: Container, kind: Kind, steps: Sequence[Step]) -> None:
    if len(steps) > STEPS_MAX:
        raise TokError(f"the {kind.name.lower()} has {len(steps)} steps, over the limit of {STEPS_MAX}; shorten it")
    numbers: list[int] = []
    for step in steps:
        matcher_kind = [int(isinstance(step.args[0], Automaton))] if step.op in (Op.REPLACE, Op.SPLIT) else []
        row = [step.op, step.scope, *matcher_kind, *(write_argument(container, arg) for arg in step.args)]
        numbers += row + [0] * (STEP_SIZE - len(row))
    container[kind] = numbers


def write_argument(container: Container, argument: Any) -> int:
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
            return container.add_tables(argument)
        case _:
            return container.add_tables([len(_within_limit(string)) for string in argument], b"".join(argument))


def _within_limit(text: bytes) -> bytes:
    if len(text) > TOKEN_SIZE_MAX:
        raise TokError(f"a step has a string of {len(text):,} bytes, over the limit of {TOKEN_SIZE_MAX:,}; shorten it")
    return text
