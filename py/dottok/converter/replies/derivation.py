"""From a template to the syntax of its replies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dottok.converter.replies import added_edges
from dottok.converter.replies.calls import Calls, find_shape
from dottok.converter.replies.gaps import Cutter
from dottok.converter.replies.graph import CLOSED, CONTENT, START, WRAPPED, Code, Edge, Graph
from dottok.converter.replies.probes import Probes, Render, Shape
from dottok.converter.replies.turns import Tokens, Turns


def derive(
    source: str, render: Render, tokens: Tokens, edges: Sequence[Mapping[str, Any]] = (), *, has_calls: bool = True
) -> tuple[Graph, Probes, Shape | None]:
    """Raises UnderivedError if the template writes calls that can't be read. `has_calls=False` leaves them out."""
    asker = Probes(render, Cutter(tokens.markers))
    shape = find_shape(asker) if has_calls else None
    graph = Graph()
    turns = Turns(graph, asker, tokens, source, shape)
    if shape:
        Calls(graph, asker, turns, shape)
    added_edges.add(graph, asker.cut, edges)
    if has_calls:
        added_edges.add_known(graph, asker.cut, source)
    if WRAPPED in graph.kinds:
        for edge in [edge for edge in graph.edges if edge.source == CONTENT]:
            graph.add(replace(edge, source=WRAPPED))
    if CLOSED in graph.kinds:
        graph.add(Edge(CLOSED, START, (Code.LINES,)))
    return graph, asker, shape
