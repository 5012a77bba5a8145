"""Anchors and look-behind, in terms of look-ahead and the one previous character that an automaton knows."""

from dottok.converter.regex.syntax import (
    ANY,
    NEWLINE,
    Ahead,
    Behind,
    Capture,
    Char,
    Choice,
    Concat,
    Dialect,
    Node,
    Refusal,
    Repeat,
    SearchStart,
    descendants,
    width,
)
from dottok.format.tables import CodePointSet

TEXT_START = Ahead(Behind(ANY), negated=True)
TEXT_END = Ahead(Char(ANY), negated=True)
LINE_END = Ahead(Char(~NEWLINE), negated=True)


def line_start(dialect: Dialect) -> Node:
    if dialect == "fancy_regex":
        return Ahead(Behind(~NEWLINE), negated=True)
    # For Oniguruma a final newline starts no line.
    return Ahead(Choice((TEXT_START, Concat((Behind(NEWLINE), Char(ANY))))))


def escaped_anchors(dialect: Dialect, word: CodePointSet) -> dict[str, Node]:
    """What each anchor's letter means after a backslash."""
    word_start = Concat((Ahead(Behind(word), negated=True), Ahead(Char(word))))
    word_end = Concat((Behind(word), Ahead(Char(word), negated=True)))
    anchors: dict[str, Node] = {
        "A": TEXT_START,
        "z": TEXT_END,
        "Z": Ahead(Concat((Repeat(Char(NEWLINE), 0, 1 if dialect == "oniguruma" else None), TEXT_END))),
        "G": SearchStart(),
        "b": Ahead(Choice((word_start, word_end))),
        "B": Ahead(Choice((word_start, word_end)), negated=True),
    }
    if dialect == "fancy_regex":
        anchors |= {"<": Ahead(word_start), ">": Ahead(word_end)}
    return anchors


def look_behind(body: Node, negated: bool) -> Node:
    return Ahead(_ending_here(body), negated)


def _ending_here(node: Node) -> Node:
    """An assertion that holds where a match of the node ends."""
    match node:
        case Char(members):
            return Behind(members)
        case Capture(body):
            return _ending_here(body)
        case Choice(branches):
            return Choice(tuple(map(_ending_here, branches)))
    if width(node) == (0, 0) and SearchStart() not in descendants(node):
        return node
    raise Refusal("a look-behind of more than one character")
