"""Conversations of every shape that chat templates treat differently."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

Message = dict[str, Any]


class Conversation(NamedTuple):
    name: str
    messages: list[Message]
    #: For `apply_chat_template`.
    options: dict[str, Any]
    variables: dict[str, Any]


def _tool(name: str, description: str, properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


_WEATHER = _tool(
    "get_weather",
    'The "météo" of a <city>\n& more, 天气 🌦',
    {
        "city": {"type": "string", "description": "The city's name"},
        "unit": {"type": "string", "description": "Of temperature", "enum": ["°C", "°F"], "default": "°C"},
        "days": {"type": "integer", "description": "How far ahead", "minimum": -1},
    },
    ["city"],
)
_POINT = {"type": "object", "description": "A place", "properties": {"x": {"type": "number", "description": "East"}}}
_ROUTE = _tool(
    "plan_route",
    "Plans a route.",
    {
        "Stops": {"type": "array", "description": "In order", "items": _POINT},
        "tags": {"type": "array", "description": "Any", "items": {"type": "string", "enum": ["fast", "flat"]}},
        "origin": {**_POINT, "required": ["x"], "additionalProperties": False},
        "slope": {"type": "number", "description": "At most", "default": 0.5, "maximum": 1e22, "minimum": 1e-07},
        "note": {"type": ["string", "null"], "description": "", "nullable": True, "default": None},
        "mode": {"description": "How", "oneOf": [{"type": "string"}, {"type": "boolean"}]},
    },
    ["Stops", "origin"],
)
_DOCUMENTS = [{"title": "Moon", "text": "It is far.\n"}, {"doc_id": 2, "title": "太陽", "text": 'It\'s "hot".'}]


def _turns(*contents: object, system: object = None) -> list[Message]:
    turns = [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(contents)]
    return turns if system is None else [{"role": "system", "content": system}, *turns]


def _with_calls(content: str | None, *arguments: object, **fields: str) -> list[Message]:
    ids = [f"call0000{index}" for index in range(len(arguments))]
    calls = [
        {"id": id, "type": "function", "function": {"name": "get_weather", "arguments": given}}
        for id, given in zip(ids, arguments, strict=True)
    ]
    results = [{"role": "tool", "tool_call_id": id, "name": "get_weather", "content": '{"c": 21.5}'} for id in ids]
    return [*_turns("Rain?"), {"role": "assistant", "content": content, "tool_calls": calls, **fields}, *results]


def _shapes() -> Iterator[tuple[str, list[Message], dict[str, Any]]]:
    arguments = {"city": 'Zü"rich\n', "days": 2, "at": [0.25, None, True], "more": {"it's": "\u200b🙂", "none": []}}
    blocks = [{"type": "text", "text": " What is "}, {"type": "image"}, {"type": "text", "text": "this?\n"}]
    reasoned = {"role": "assistant", "content": "Four.", "reasoning_content": "\nTwo and two.\n"}
    tools = {"tools": [_WEATHER, _ROUTE]}
    yield "one turn", _turns("Hello"), {}
    yield "a system message", _turns("Hello", "Hi there.", system="Be brief."), {}
    yield "many turns", _turns("One", "Two", "Three", "Four", "Five", system="Count."), {}
    yield "empty content", _turns("", "", "", system=""), {}
    yield "whitespace", _turns("  padded \n\n", "\n\n also\t ", "\u3000wide\u00a0", system=" Be brief.\n"), {}
    yield "emoji and CJK", _turns("你好 🙂 {{ x }} %s {0} ΟΔΟΣ ß", "こんにちは\r\n👩‍👩‍👧"), {}
    yield "text and images", _turns(blocks, [{"type": "text", "text": "A cat."}]), {}
    yield "a system message as a list", _turns(blocks[:1], system=blocks[2:]), {}
    yield "tools", _turns("Rain?", system="Use tools."), tools
    yield "an empty list of tools", _turns("Rain?"), {"tools": []}
    yield "one tool call", _with_calls(None, arguments), tools
    yield "a tool call with text", [*_with_calls("Let me see.", {"city": "Rome"}), *_turns("", "Dry.")[1:]], tools
    yield "several tool calls", _with_calls("", arguments, {}, reasoning_content="Ask twice."), tools
    yield "arguments as a string", _with_calls(None, '{"city": "Rome"}'), {"tools": [_WEATHER]}
    yield "a tool call at the end", _with_calls("", {"city": "Rome"})[:2], {}
    yield "reasoning", [*_turns("2+2?"), reasoned, *_turns("Again?"), reasoned], {}
    yield (
        "thinking on",
        [*_turns("2+2?"), {"role": "assistant", "content": "4", "thinking": "Hm."}],
        {"enable_thinking": True},
    )
    yield "thinking off", _turns("2+2?", system="Think."), {"enable_thinking": False, "thinking": False}
    yield "documents", _turns("How far?"), {"documents": _DOCUMENTS}
    yield "roles out of order", [*_turns("One", "Two")[::-1], *_turns("Three", system="Late")], {}
    yield "a developer", [{"role": "developer", "content": "Be kind."}, *_turns("Hello")], {}


def conversations() -> Iterator[Conversation]:
    """Each shape as it is, with a generation prompt, and continued."""
    for name, messages, extra in _shapes():
        tools = {key: value for key, value in extra.items() if key == "tools"}
        variables = {key: value for key, value in extra.items() if key != "tools"}
        yield Conversation(name, messages, tools, variables)
        yield Conversation(f"{name}, prompted", messages, {**tools, "add_generation_prompt": True}, variables)
        yield Conversation(f"{name}, continued", messages, {**tools, "continue_final_message": True}, variables)
