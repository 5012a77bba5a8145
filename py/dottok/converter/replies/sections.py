"""The reply syntax's place in a file."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from dottok.converter.chat.probing import Prober
from dottok.converter.replies import added_edges
from dottok.converter.replies.derivation import derive
from dottok.converter.replies.graph import Graph, UnderivedError, plain_graph
from dottok.converter.replies.turns import Tokens
from dottok.errors import TokError
from dottok.format import AddedFlag, Alphabet, Container, Field, Kind, Setting
from dottok.format.added_tokens import read_entries
from dottok.format.metadata import parse_metadata

_EDGES_KEY = "reply_edges"
_READ_KINDS = (
    *(Kind.MODEL, Kind.SETTINGS, Kind.METADATA, Kind.STOP_IDS),
    *(Kind.ADDED_IDS, Kind.ADDED_FLAGS, Kind.ADDED_SIZES, Kind.ADDED_BYTES),
)


def add_syntax(container: Container, edges: object = None) -> None:
    """The file has its added tokens and stop ids. `edges` replace those in its metadata."""
    if edges is not None:
        document = json.loads(bytes(container[Kind.METADATA]) or b"{}") | {_EDGES_KEY: added_edges.check(edges)}
        text = json.dumps(document, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        container[Kind.METADATA] = text.encode()
    ids = marker_ids(container)
    try:
        container[Kind.REPLY_SYNTAX] = b"".join(graph.to_bytes(ids) for graph in graphs_of(container))
    except UnderivedError as error:
        raise TokError(f"the reply syntax is too large: {error}; give fewer or shorter edges") from None


def derive_on_the_spot(data: bytes) -> bytes:
    """A file with just the syntax, for one that was written without it."""
    whole, file = Container.from_bytes(data, only=_READ_KINDS), Container()
    add_syntax(whole)
    file[Kind.REPLY_SYNTAX] = whole[Kind.REPLY_SYNTAX] or plain_graph().to_bytes({})
    return file.to_bytes()


def marker_ids(container: Container) -> dict[str, int]:
    return {entry.name: entry.id for entry in read_entries(container) if entry.flags & AddedFlag.CONTROL}


def graphs_of(container: Container) -> list[Graph]:
    """That of the default template, and that for requests with tools if it is another."""
    data = bytes(container[Kind.METADATA])
    metadata = parse_metadata(data)
    edges = added_edges.check(json.loads(data or b"{}").get(_EDGES_KEY, []))
    templates = metadata["chat_templates"]
    sources = [templates[name] for name in ("default", "tool_use") if name in templates] or [*templates.values()][:1]
    tokens = _tokens_of(container)
    sources = list(dict.fromkeys(sources)) or [""] * bool(edges)
    return [_graph(Prober(source, metadata["special_tokens"]), tokens, edges) for source in sources]


def _tokens_of(container: Container) -> Tokens:
    ids = marker_ids(container)
    eos_ids = [number - 1 for number in container[Kind.SETTINGS][Setting.EOS_ID : Setting.EOS_ID + 1]]
    stop_ids = {*container[Kind.STOP_IDS], *eos_ids}
    return Tokens(
        markers=ids,
        stops={name for name, id in ids.items() if id in stop_ids},
        eos=next((name for name, id in ids.items() if id in eos_ids), None),
        leads_with_space=container[Kind.MODEL][Field.ALPHABET] == Alphabet.SWAPPED,
    )


def _graph(prober: Prober, tokens: Tokens, edges: Sequence[Mapping[str, Any]]) -> Graph:
    def render(messages: Any, tools: object, prompted: bool, variables: Mapping[str, Any]) -> str | None:
        return prober.render(messages, tools, prompted=prompted, **variables)

    try:
        return derive(prober.source, render, tokens, edges)[0]
    except UnderivedError as error:
        graph = plain_graph()
        with suppress(UnderivedError):
            graph = derive(prober.source, render, tokens, edges, has_calls=False)[0]
        graph.calls_unknown = "name" not in graph.kinds
        if graph.calls_unknown:
            cure = "describe them with --reply-edges"
            warnings.warn(f"the chat template's tool calls can't be read back: {error}; {cure}", stacklevel=1)
        return graph
