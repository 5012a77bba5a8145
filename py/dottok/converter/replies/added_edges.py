"""Edges that are written down, not derived: a user's file, and those that ship for known families."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dottok.converter.chat.families import known_family
from dottok.converter.replies.gaps import Cutter
from dottok.converter.replies.graph import CLOSED, END, START, Action, Graph, Kind
from dottok.errors import TokError, brief

_STATES = {
    START: Kind.GAP,
    "content": Kind.CONTENT,
    "reasoning": Kind.REASONING,
    END: Kind.END,
    "between": Kind.GAP,
    "name": Kind.NAME,
    "id": Kind.ID,
    "arguments": Kind.JSON_ARGUMENTS,
    "key": Kind.KEY,
    "value": Kind.TYPED,
    "literal": Kind.PYTHON,
}
_FIELDS = {"from": str, "text": str, "to": str, "spelled": bool}
_EDGE_COUNT_MAX = 200
#: With the whitespace that it allows, such a text still fits in an edge.
_TEXT_SIZE_MAX = 120


def check(edges: object) -> list[dict[str, Any]]:
    if not isinstance(edges, list) or not all(isinstance(edge, dict) for edge in edges):
        raise TokError('reply edges must be a list such as [{"from": "content", "text": "<call>", "to": "name"}]')
    if len(edges) > _EDGE_COUNT_MAX:
        raise TokError(f"there are {len(edges):,} reply edges; give at most {_EDGE_COUNT_MAX}")
    for index, edge in enumerate(edges):
        for field in sorted({*edge, "from", "text", "to"}):
            if not isinstance(edge.get(field), _FIELDS.get(field, ())):
                raise TokError(
                    f"reply edges[{index}].{field}: an edge has the strings from, text and to, and the flag spelled"
                )
        if len(edge["text"].encode(errors="replace")) > _TEXT_SIZE_MAX or re.search("[\ud800-\udfff]", edge["text"]):
            raise TokError(f"reply edges[{index}].text must be at most {_TEXT_SIZE_MAX} bytes, with no lone surrogate")
        for state in (edge["from"], edge["to"]):
            if state not in _STATES:
                raise TokError(f"reply edges[{index}]: no state is named {brief(state)}; use {', '.join(_STATES)}")
    return edges


def add(graph: Graph, cut: Cutter, edges: Sequence[Mapping[str, Any]]) -> None:
    """Beside calls that the template shows, they are lenient."""
    actions = Action.LENIENT if "name" in graph.kinds else Action.NONE
    for edge in edges:
        source, target = (graph.state(edge[side], _STATES[edge[side]]) for side in ("from", "to"))
        was_call, is_call = (graph.kinds[state] >= Kind.NAME for state in (source, target))
        change = Action.NONE if was_call == is_call else Action.OPEN if is_call else Action.CLOSE
        gap = (Cutter(()) if edge.get("spelled") else cut)(edge["text"])
        graph.link(source, gap, CLOSED if target == START else target, actions | change)
    if "between" in graph.kinds:
        graph.link("between", cut(""), CLOSED)


def add_known(graph: Graph, cut: Cutter, source: str) -> None:
    if family := known_family(source, has_calls="name" in graph.kinds):
        add(graph, cut, family["edges"])
