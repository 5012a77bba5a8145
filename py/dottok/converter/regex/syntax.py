"""The tree that both dialects parse to. Flags, case folding and anchors are already spelled out in it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from dottok.format.tables import CodePointSet

Dialect = Literal["oniguruma", "fancy_regex"]


class Refusal(Exception):
    """Names a construct that is invalid, or that no automaton of ours can reproduce."""


@dataclass(frozen=True)
class Char:
    members: CodePointSet


@dataclass(frozen=True)
class Concat:
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Choice:
    """The first branch with which the whole pattern matches wins."""

    branches: tuple[Node, ...]


@dataclass(frozen=True)
class Repeat:
    body: Node
    least: int
    most: int | None
    lazy: bool = False


@dataclass(frozen=True)
class Atomic:
    body: Node


@dataclass(frozen=True)
class Ahead:
    body: Node
    negated: bool = False


@dataclass(frozen=True)
class Behind:
    """Holds if there is a previous character and it is one of these."""

    members: CodePointSet


@dataclass(frozen=True)
class SearchStart:
    pass


@dataclass(frozen=True)
class Capture:
    body: Node
    number: int


@dataclass(frozen=True)
class Backreference:
    """Only one to a single character is ever compiled."""

    number: int


Node = Char | Concat | Choice | Repeat | Atomic | Ahead | Behind | SearchStart | Capture | Backreference

ANY = ~CodePointSet()
NEWLINE = CodePointSet.of("\n")


def char(members: str) -> Char:
    return Char(CodePointSet.of(members))


def concat(items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else Concat(tuple(items))


def choice(branches: list[Node]) -> Node:
    return branches[0] if len(branches) == 1 else Choice(tuple(branches))


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Concat(parts) | Choice(parts):
            return parts
        case Repeat(body) | Atomic(body) | Ahead(body) | Capture(body):
            return (body,)
    return ()


def descendants(node: Node) -> list[Node]:
    """The node and all below it."""
    found = [node]
    for parent in found:
        found += children(parent)
    return found


def width(node: Node) -> tuple[int, int | None]:
    """The fewest and the most characters in a match; None for no bound."""
    match node:
        case Char() | Backreference():
            return 1, 1
        case Concat(parts) | Choice(parts):
            widths = [width(part) for part in parts]
            leasts = [least for least, _ in widths]
            mosts = [most for _, most in widths if most is not None]
            least, most = (sum(leasts), sum(mosts)) if isinstance(node, Concat) else (min(leasts), max([0, *mosts]))
            return least, most if len(mosts) == len(parts) else None
        case Repeat(body):
            fewest, longest = width(body)
            return fewest * node.least, None if longest is None or node.most is None else longest * node.most
        case Atomic(body) | Capture(body):
            return width(body)
    return 0, 0
