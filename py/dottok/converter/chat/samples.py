"""The made-up messages that templates are probed with. Each text is a word that no template has."""

from __future__ import annotations

from typing import Any

Message = dict[str, Any]

SYSTEM, QUESTION, NEXT_QUESTION = "qzsystem", "qzquestion", "qznext"
ANSWER, REASONING, RESULT, MORE = "qzanswer", "qzreasoning", "qzresult", "qzmore"
NAME, KEY, VALUES = "qzname", "qzkey", ("qzfirst", "qzsecond")
#: Nine letters and digits, as Mistral's templates insist.
CALL_IDS = ("qzcall001", "qzcall002")

_PARAMETERS = {"type": "object", "properties": {KEY: {"type": "string", "description": "qzabout"}}, "required": [KEY]}
TOOLS = [{"type": "function", "function": {"name": NAME, "description": "qzabout", "parameters": _PARAMETERS}}]


def text_parts(*texts: str) -> list[Message]:
    return [{"type": "text", "text": text} for text in texts]


def without(message: Message, key: str) -> Message:
    return {name: value for name, value in message.items() if name != key}
