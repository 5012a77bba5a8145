"""States and edges, and their bytes: docs/reply-format.md."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag

from dottok.converter.replies.gaps import KEY_AGAIN, Gap, Piece

MARKER_COUNT_MAX = 60
EDGE_SIZE_MAX = 255


class UnderivedError(Exception):
    """The template writes something in a way that no syntax can describe."""


class Kind(IntEnum):
    GAP = 0
    CONTENT = 1
    REASONING = 2
    BROKEN = 3
    END = 4
    NAME = 5
    ID = 6
    KEY = 7
    STRING = 8
    TYPED = 9
    JSON = 10
    PYTHON = 11
    BARE = 12
    JSON_ARGUMENTS = 13
    PYTHON_ARGUMENTS = 14
    BARE_ARGUMENTS = 15


class Action(IntFlag):
    NONE = 0
    OPEN = 1
    CLOSE = 2
    NEST = 4
    UNNEST = 8
    QUOTE = 16
    LENIENT = 32


class Code(IntEnum):
    END = 0xF6
    WORD = 0xF7
    OUTER_KEY = 0xF8
    KEY = 0xF9
    TOOL = 0xFA
    PEEK = 0xFB
    NUMBER = 0xFC
    LINES = 0xFD
    SPACES = 0xFE
    MARKER = 0xFF


#: Text, a marker, or a code.
Item = str | Piece | Code

PROMPT, START, BROKEN = "prompt", "start", "broken"
CONTENT, REASONING, END = "content", "reasoning", "end"
#: Content that a tag has opened, and that alone can be closed by that tag's partner.
WRAPPED = "wrapped content"
#: After a marker that closes something, where line breaks are the template's.
CLOSED = "closed"
#: After a call, before the next one or the end of their list.
BETWEEN = "between"

_KINDS = {PROMPT: Kind.GAP, START: Kind.GAP, BROKEN: Kind.BROKEN}
_KINDS_ON_DEMAND = {CONTENT: Kind.CONTENT, WRAPPED: Kind.CONTENT, REASONING: Kind.REASONING, END: Kind.END}
_QUOTES = ('"', "'")


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    items: tuple[Item, ...]
    actions: Action = Action.NONE
    put: str = ""

    @property
    def decisive_items(self) -> list[Item]:
        return [item for item in self.items if item not in (Code.SPACES, Code.LINES) and str(item).strip()]


@dataclass
class Graph:
    kinds: dict[str, Kind] = field(default_factory=_KINDS.copy)
    edges: list[Edge] = field(default_factory=list)
    #: Why the template's calls or its reasoning can't be read, if so.
    calls_fault: str = ""
    reasoning_fault: str = ""
    id_follows_arguments: bool = False
    sorts_keys: bool = False
    id_size: int = 0
    id_prefix: str = ""
    list_key: str = ""

    @property
    def faults(self) -> list[str]:
        return list(filter(None, (self.calls_fault, self.reasoning_fault)))

    def state(self, name: str, kind: Kind | None = None) -> str:
        self.kinds.setdefault(name, _KINDS_ON_DEMAND.get(name, Kind.GAP) if kind is None else kind)
        return name

    def add(self, edge: Edge) -> None:
        """Of two that differ only in whitespace, the first stays."""
        self.state(edge.source), self.state(edge.target)
        items = edge.decisive_items
        if sum(len(_item_bytes(item, None)) for item in edge.items) > EDGE_SIZE_MAX:
            raise UnderivedError(f"it has over {EDGE_SIZE_MAX} bytes of text between two parts of a reply")
        if not any(other.source == edge.source and other.decisive_items == items for other in self.edges):
            self.edges.append(edge)

    def link(
        self, source: str, gap: Gap, target: str, actions: Action = Action.NONE, peek: tuple[Item, ...] = ()
    ) -> None:
        """An edge that takes other whitespace than the template's, but never from a value or from the text."""
        before, after = self.kinds[self.state(source)], self.kinds[self.state(target)]
        items = spell(gap, numbers=max(before, after) >= Kind.NAME)
        if gap and before not in (Kind.STRING, Kind.TYPED) and not (before >= Kind.NAME and gap.texts[0] in _QUOTES):
            items.insert(bool(gap.lead), Code.SPACES)
        if after in (Kind.CONTENT, Kind.REASONING) and gap:
            items.append(Code.LINES)
        elif Kind.NAME <= after <= Kind.KEY and not (gap and gap.texts[-1] in _QUOTES):
            items.append(Code.SPACES)
        if after >= Kind.JSON_ARGUMENTS and not gap and not peek and before >= Kind.NAME:
            peek = (Code.SPACES, "{")
        self.add(Edge(source, target, (*items, Code.PEEK, *peek) if peek else tuple(items), actions))

    def to_bytes(self, ids: Mapping[str, int]) -> bytes:
        states = list(self.kinds)
        markers = list(
            dict.fromkeys(item.text for edge in self.edges for item in edge.items if isinstance(item, Piece))
        )
        if len(markers) > MARKER_COUNT_MAX or len(states) > 255:
            raise UnderivedError(f"it has over {MARKER_COUNT_MAX} markers or 255 states")
        flags = bool(self.calls_fault) | self.id_follows_arguments << 1 | bool(self.reasoning_fault) << 2
        flags |= self.sorts_keys << 3
        body = bytearray([flags, self.id_size])
        body += _sized(self.id_prefix.encode()) + _sized(self.list_key.encode())
        body += struct.pack(f"<B{len(markers)}I", len(markers), *(ids[name] for name in markers))
        body += _sized(bytes(self.kinds.values()))
        for edge in sorted(self.edges, key=lambda edge: (states.index(edge.source), edge.target == BROKEN)):
            body += bytes([states.index(edge.source), states.index(edge.target), edge.actions, ord(edge.put or "\0")])
            body += _sized(b"".join(_item_bytes(item, markers) for item in edge.items))
        if len(body) >> 16:
            raise UnderivedError("its edges take over 64 KB")
        return struct.pack("<H", len(body)) + body

    def __str__(self) -> str:
        def show(item: Item) -> str:
            return f"«{item.name.lower()}»" if isinstance(item, Code) else getattr(item, "text", repr(item)[1:-1])

        return "\n".join(
            f"{edge.source} -> {edge.target}: {''.join(map(show, edge.items))}"
            + (f"  ({edge.actions.name})".lower() if edge.actions else "")
            for edge in self.edges
        )


def spell(gap: Gap, *, numbers: bool = False) -> list[Item]:
    """Its items, with any whitespace allowed between tags and punctuation. `numbers`: a number stands for any."""
    items: list[Item] = []
    for last, piece in zip((None, *gap.pieces), gap.pieces, strict=False):
        items += [piece.space] if piece.space else []
        if last and (piece.space or last.is_marker or (last.text[-1] in '>{}[](),:"' and _stands_apart(piece))):
            items.append(Code.SPACES)
        if piece.is_marker:
            items.append(piece)
        elif piece.text == KEY_AGAIN:
            items.append(Code.KEY)
        else:
            items.append(Code.NUMBER if numbers and piece.text.isdigit() else piece.text)
    return items + ([gap.tail] if gap.tail else [])


def _stands_apart(piece: Piece) -> bool:
    return piece.is_marker or piece.text[0] in '<{}[]),:"'


def _item_bytes(item: Item, markers: list[str] | None) -> bytes:
    if isinstance(item, Piece):
        return bytes([Code.MARKER, markers.index(item.text) if markers else 0])
    return bytes([item]) if isinstance(item, Code) else item.encode()


def _sized(data: bytes) -> bytes:
    return bytes([len(data)]) + data


def plain_graph() -> Graph:
    """All of a reply is content."""
    graph = Graph()
    graph.add(Edge(START, CONTENT, ()))
    return graph
