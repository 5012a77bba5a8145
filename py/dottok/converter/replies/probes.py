"""Messages full of sentinels, and what a template writes between those."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from dottok.converter.replies.gaps import KEY_AGAIN, Cutter, Gap

#: Of messages, tools, whether to add the generation prompt, and variables. None if the template fails.
Render = Callable[[list[dict[str, Any]], list[dict[str, Any]] | None, bool, Mapping[str, Any]], str | None]

# Small letters, which filters leave alone.
SENTINEL_START = "zq"
QUESTION, RESULT, REASONING, CONTENT = "zqaskq", "zqresultq", "zqthoughtq", "zqanswerq"
NAMES, IDS, KEYS = ("zqfirstq", "zqsecondq"), ("zqidoneqq", "zqidtwoqq"), ("zqkeyaq", "zqkeybq")
STRING = "zqvalueq"
ID_PREFIX = "functions."

THINKING = {"enable_thinking": True, "thinking": True}
MODES: list[Mapping[str, Any]] = [THINKING, {}, dict.fromkeys(THINKING, False)]
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking", "thought", "tool_plan")
_SLOTS = {
    "question": QUESTION,
    "result": RESULT,
    "reasoning": REASONING,
    "content": CONTENT,
    "name": "|".join(NAMES),
    "id": "|".join(IDS),
}


def tool(name: str, types: Mapping[str, str]) -> dict[str, Any]:
    properties = {key: {"type": kind, "description": "d"} for key, kind in types.items()}
    parameters = {"type": "object", "properties": properties, "required": []}
    return {"type": "function", "function": {"name": name, "description": "d", "parameters": parameters}}


TOOLS = [tool(name, dict.fromkeys(KEYS, "string")) for name in NAMES]


@dataclass(frozen=True)
class Shape:
    """One way to give a template an assistant's calls."""

    has_text_arguments: bool = False
    no_content: str | None = ""
    is_answered: bool = False
    #: Kimi's template writes no name, but an id that holds it.
    id_holds_name: bool = False


SHAPES = [
    Shape(text, content, answered, named)
    for named, answered, content, text in product((False, True), (False, True), ("", None), (False, True))
]


@dataclass
class Trace:
    """`gaps[n]` stands before `slots[n]`, and one more after the last."""

    slots: list[str]
    texts: list[str]
    gaps: list[Gap]

    def place(self, *slots: str) -> int | None:
        return next((index for index, slot in enumerate(self.slots) if slot in slots), None)


class Probes:
    def __init__(self, render: Render, cut: Cutter) -> None:
        self.cut = cut
        self._render = render
        self.tools: list[dict[str, Any]] | None = TOOLS
        self._listed_count = 0
        prompt = self.text([], prompted=True)
        if prompt is None:
            self.tools = None
        else:
            # Some templates list the tools after the question.
            self._listed_count = len(re.findall(_SLOTS["name"], prompt))

    def text(
        self,
        messages: Sequence[dict[str, Any]],
        mode: Mapping[str, Any] = THINKING,
        *,
        prompted: bool = False,
        has_tools: bool = True,
    ) -> str | None:
        """What follows the question."""
        conversation = [{"role": "user", "content": QUESTION}, *messages]
        text = self._render(conversation, self.tools if has_tools else None, prompted, mode)
        if text is None or QUESTION not in text:
            return None
        text = text.partition(QUESTION)[2]
        if has_tools and self._listed_count:
            text = re.split(_SLOTS["name"], text, maxsplit=self._listed_count)[-1]
        return text

    def opening(self) -> Gap:
        """What comes just before the question."""
        text = self._render([{"role": "user", "content": QUESTION}], None, False, {}) or ""
        return self.cut(text.partition(QUESTION)[0][-200:])

    def trace(self, text: str | None, **more_slots: str) -> Trace | None:
        """Up to the next question or result. `more_slots` are patterns with no groups."""
        if text is None:
            return None
        for key in KEYS if "key" in more_slots else ():
            before, first, after = text.partition(key)
            text = before + first + after.replace(key, KEY_AGAIN)
        pattern = "|".join(f"(?P<{slot}>{source})" for slot, source in (more_slots | _SLOTS).items())
        trace = Trace([], [], [])
        at = 0
        for found in re.finditer(pattern, text, re.DOTALL):
            if found.lastgroup in ("question", "result"):
                text = text[: found.start()]
                break
            trace.gaps.append(self.cut(text[at : found.start()]))
            trace.slots.append(str(found.lastgroup))
            trace.texts.append(found[0])
            at = found.end()
        trace.gaps.append(self.cut(text[at:]))
        return trace


def turn(
    content: str = "", reasoning: str = "", calls: Sequence[Mapping[str, Any]] = (), shape: Shape = SHAPES[0]
) -> list[dict[str, Any]]:
    """An assistant's message, with a call for each set of arguments, and perhaps their results."""
    message: dict[str, Any] = {"role": "assistant", "content": content or shape.no_content}
    if reasoning:
        message |= dict.fromkeys(_REASONING_FIELDS, reasoning)
    results = []
    for index, arguments in enumerate(calls):
        name = NAMES[index]
        call_id = f"{ID_PREFIX}{name}:{IDS[index]}" if shape.id_holds_name else IDS[index]
        spelled = json.dumps(arguments, ensure_ascii=False) if shape.has_text_arguments else arguments
        call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": spelled}}
        message.setdefault("tool_calls", []).append(call)
        results.append({"role": "tool", "tool_call_id": "zqotherqq", "name": "zqotherq", "content": RESULT})
    return [message, *results] if shape.is_answered else [message]
