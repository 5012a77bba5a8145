"""Reads conversations: one JSON document, or JSON Lines with a conversation or a message on each line."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from dottok.cli.text_input import TextReader
from dottok.cli.texts import place, records_of
from dottok.errors import TokError

_LINE_END = re.compile("[\r\n]")


class Conversation(NamedTuple):
    #: The messages, the tools and any variables.
    fields: dict[str, Any]
    line: int | None


def read_conversations(path: str) -> Iterator[Conversation]:
    reader = TextReader([path], None)
    with reader.open(path) as file:
        documents = _documents(reader.pieces(file, path), path)
        first, line = next(documents)
        if isinstance(first, dict) and "role" in first and "messages" not in first:
            yield Conversation({"messages": [first, *(message for message, _ in documents)]}, None)
            return
        for document, number in chain([(first, line)], documents):
            yield Conversation(_fields(document, place(path, number)), number)


def _documents(pieces: Iterator[str], path: str) -> Iterator[tuple[Any, int | None]]:
    """It is JSON Lines if its first line is a whole value."""
    held: list[str] = []
    for piece in pieces:
        held.append(piece)
        if _LINE_END.search(piece.lstrip()):
            break
    start = "".join(held)
    try:
        json.loads(_LINE_END.split(start.lstrip(), maxsplit=1)[0])
    except (ValueError, RecursionError):
        try:
            return iter([(json.loads(start + "".join(pieces), object_pairs_hook=_distinct), None)])
        except (ValueError, RecursionError) as error:
            raise TokError(f"{place(path, None)} is not JSON: {error}") from None
    return records_of(chain([start], pieces), path, object_pairs_hook=_distinct)


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise TokError(f"an object repeats a key, {key!r}")
    return fields


def _fields(document: Any, where: str) -> dict[str, Any]:
    if isinstance(document, list):
        return {"messages": document}
    if not (isinstance(document, dict) and "messages" in document):
        raise TokError(f'{where} must hold a list of messages, or an object with "messages"')
    # Requests to model servers keep the template's variables under this key.
    nested = document.pop("chat_template_kwargs", None)
    if not isinstance(nested, dict | None):
        raise TokError(f'"chat_template_kwargs" in {where} must be an object')
    return document | (nested or {})
