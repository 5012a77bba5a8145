"""The reply syntax's place in a file."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from dottok.converter.chat.probing import Prober
from dottok.converter.replies import added_edges
from dottok.converter.replies.derivation import derive
from dottok.converter.replies.graph import Graph, UnderivedError, plain_graph
from dottok.converter.replies.round_trip import RoundTrip, syntax_file
from dottok.converter.replies.turns import Tokens
from dottok.engine.core import Core
from dottok.errors import TokError
from dottok.format import AddedFlag, Alphabet, Container, Field, Kind, Setting
from dottok.format.added_tokens import read_entries
from dottok.format.metadata import parse_metadata, updated_metadata

_EDGES_KEY = "reply_edges"


def add_syntax(container: Container, edges: object = None) -> None:
    """The file has all else that it needs. `edges` replace those in its metadata."""
    if edges is not None:
        changes = {_EDGES_KEY: added_edges.check(edges)}
        container[Kind.METADATA] = updated_metadata(bytes(container[Kind.METADATA]), changes)
    container[Kind.REPLY_SYNTAX] = _section(container, lambda: Core(container.to_bytes()))


def derive_on_the_spot(data: bytes, core: Core) -> bytes:
    """A file with just the syntax, for one that was written without it."""
    return syntax_file(_section(Container.from_bytes(data), lambda: core) or plain_graph().to_bytes({}))


def syntax_faults(container: Container) -> list[str]:
    """Why a part of the replies can't be read. A file keeps only that it can't, so the syntax is derived again."""
    return [fault for graph in _graphs(container, lambda: Core(container.to_bytes())) for fault in graph.faults]


def _section(container: Container, open_core: Callable[[], Core]) -> bytes:
    try:
        return b"".join(graph.to_bytes(_marker_ids(container)) for graph in _graphs(container, open_core))
    except UnderivedError as error:
        raise TokError(f"the reply syntax is too large: {error}; give fewer or shorter edges") from None


def _marker_ids(container: Container) -> dict[str, int]:
    return {entry.name: entry.id for entry in read_entries(container) if entry.flags & AddedFlag.CONTROL}


def _graphs(container: Container, open_core: Callable[[], Core]) -> list[Graph]:
    """That of the default template, and that for requests with tools if it is another."""
    data = bytes(container[Kind.METADATA])
    metadata = parse_metadata(data)
    edges = added_edges.check(json.loads(data or b"{}").get(_EDGES_KEY, []))
    templates = metadata["chat_templates"]
    sources = [templates[name] for name in ("default", "tool_use") if name in templates] or [*templates.values()][:1]
    sources = list(dict.fromkeys(sources)) or [""] * bool(edges)
    if not sources:
        return []
    ids = _marker_ids(container)
    tokens = _tokens(container, ids)
    trip = RoundTrip(open_core, ids, tokens.eos)
    return [_graph(Prober(source, metadata["special_tokens"]), tokens, edges, trip) for source in sources]


def _tokens(container: Container, ids: Mapping[str, int]) -> Tokens:
    eos_ids = [number - 1 for number in container[Kind.SETTINGS][Setting.EOS_ID : Setting.EOS_ID + 1]]
    stop_ids = {*container[Kind.STOP_IDS], *eos_ids}
    return Tokens(
        markers=ids,
        stops={name for name, id in ids.items() if id in stop_ids},
        eos=next((name for name, id in ids.items() if id in eos_ids), None),
        leads_with_space=container[Kind.MODEL][Field.ALPHABET] == Alphabet.SWAPPED,
    )


def _graph(prober: Prober, tokens: Tokens, edges: Sequence[Mapping[str, Any]], trip: RoundTrip) -> Graph:
    """A user's edges stand in for what can't be derived."""

    def render(messages: Any, tools: object, prompted: bool, variables: Mapping[str, Any]) -> str | None:
        return prober.render(messages, tools, prompted=prompted, **variables)

    asker = None
    try:
        graph, asker, shape = derive(prober.source, render, tokens, edges)
        if shape and trip.loses_calls(graph, asker, shape):
            raise UnderivedError("a call that it writes reads back as another")
    except UnderivedError as error:
        graph = plain_graph()
        with suppress(UnderivedError):
            graph, asker, _ = derive(prober.source, render, tokens, edges, has_calls=False)
        if "name" not in graph.kinds:
            graph.calls_fault = f"the template's tool calls can't be read: {error}"
    if asker and not any(edge["to"] == "reasoning" for edge in edges) and trip.loses_reasoning(graph, asker):
        graph.reasoning_fault = "the template's reasoning can't be told from its content"
    return graph
