"""Finds out in what shape a template takes messages, by trying the shapes that OpenAI's API allows."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product

from dottok.converter.chat.families import known_family
from dottok.converter.chat.probing import Prober
from dottok.converter.chat.samples import (
    ANSWER,
    CALL_IDS,
    KEY,
    MORE,
    NAME,
    NEXT_QUESTION,
    QUESTION,
    REASONING,
    RESULT,
    SYSTEM,
    TOOLS,
    VALUES,
    Message,
    text_parts,
    without,
)

MEDIA_TYPES = ("image", "image_url", "audio", "input_audio", "video", "video_url")
#: Parts with words, beside those of the type `text`. The names in brackets are for parts of no particular type.
_WORDED_PARTS: dict[str, object] = {
    "<any>": {"type": KEY, KEY: MORE},
    "<text>": {"type": KEY, "text": MORE},
    "<string>": MORE,
    "<content>": {"type": "text", "content": MORE},
    **{kind: {"type": kind, "text": MORE} for kind in ("input_text", "output_text")},
    **{kind: {"type": kind, kind: MORE} for kind in ("thinking", "refusal")},
}
_RESULT_ROLES = ("tool", "ipython", "function", "observation", "tool_response", "tool_results")
_REASONING_NAME = re.compile(r"\b[a-z_]*(?:reason|think|thought|plan|analysis)[a-z_]*\b")
_REASONING_TAG = re.compile(r"</?[^<>\s]*think[^<>\s]*>|\[/?THINK\]", re.IGNORECASE)
_CANDIDATE_COUNT_MAX = 32
#: An image becomes a placeholder, perhaps with a number. More words say that the model can't see it.
_MEDIA_WORDS_MAX = 3


@dataclass
class Shape:
    """As it starts, it changes nothing. library/shaping.jinja reads each field under its name in capitals."""

    #: By role, what its content must be: `either`, `text`, `parts`, or `part` for a list of one.
    forms: dict[str, str] = field(default_factory=dict)
    #: By role, the kinds of part that it shows beside text: of MEDIA_TYPES and _WORDED_PARTS, or `<leading>` for
    #: a `thinking` that comes first.
    parts: dict[str, list[str]] = field(default_factory=lambda: {"user": ["<any>", *MEDIA_TYPES]})
    needs_content: bool = False
    has_first_system: bool = True
    has_later_system: bool = True
    #: Whether it shows two, of which one may be later.
    has_second_system: bool = True
    #: Whether it shows the system message only where the user speaks last.
    needs_user_last: bool = False
    has_developer: bool = True
    has_later_developer: bool = True
    #: Where reasoning goes, if not under the names that the core gives it: a field's name, or `parts`.
    reasoning_field: str = ""
    drops_tools: bool = False
    drops_calls: bool = False
    #: If it drops them, the texts with which its models write them in the content, where those are known.
    call_spelling: dict[str, str] = field(default_factory=dict)
    drops_second_call: bool = False
    #: `either`, `object` or `string`.
    arguments: str = "either"
    #: What a call's content may be, of `text`, `empty`, `absent` and `none`. The first of the last three stands in for
    #: any other.
    call_contents: str = "text empty absent"
    #: Whether a text that a call can't have may stay a message before it, once an answer follows.
    has_text_before_call: bool = False
    #: Whether a call may not have both reasoning and content.
    has_one_call_text: bool = False
    minds_empty_calls: bool = False
    has_short_ids: bool = False
    result_role: str = "tool"
    needs_result_name: bool = False


@dataclass
class Features:
    tools: bool = False
    parallel_calls: bool = False
    reasoning: bool = False
    system_role: bool = False
    images: bool = False


class Trial:
    """Writes messages in the shape that has been found so far."""

    def __init__(self, prober: Prober) -> None:
        self.prober = prober
        self.shape, self.features = Shape(), Features()
        #: Some templates fail without tools.
        self.usual_tools: object = None
        #: Others fail with them, and still show calls.
        self._call_tools: object = TOOLS
        for self.usual_tools in (None, TOOLS):
            if self._find_form("user", []):
                self._find_roles()
                self.features.images = bool({"image", "image_url"} & set(self.shape.parts["user"]))
                self._find_calls()
                self._find_reasoning()
                break

    def render(self, *messages: Message, prompted: bool = False, **variables: object) -> str:
        """Empty if the template fails."""
        tools = self._call_tools if any("tool_calls" in message for message in messages) else self.usual_tools
        return self.prober.render(messages, tools, prompted=prompted, **variables) or ""

    def said(self, role: str, text: str) -> Message:
        is_list = self.shape.forms.get(role) in ("parts", "part")
        return {"role": role, "content": text_parts(text) if is_list else text}

    def calling(self, count: int = 1, content: str | None = None) -> Message:
        """`content` is one of `call_contents`."""
        spell = json.dumps if self.shape.arguments == "string" else dict
        calls = [
            {"id": id, "type": "function", "function": {"name": NAME, "arguments": spell({KEY: value})}}
            for id, value in zip(CALL_IDS[:count], VALUES, strict=False)
        ]
        content = content or self.shape.call_contents.removeprefix("text ").split()[0]
        message = {**self.said("assistant", ANSWER if content == "text" else ""), "tool_calls": calls}
        return (
            without(message, "content")
            if content == "absent"
            else message | {"content": None}
            if content == "none"
            else message
        )

    def result(self, index: int = 0) -> Message:
        fields = {"role": self.shape.result_role, "tool_call_id": CALL_IDS[index], "name": NAME}
        return self.said("tool", RESULT) | fields

    def reasoned(self, message: Message) -> Message:
        if self.shape.reasoning_field != "parts":
            return {**message, self.shape.reasoning_field or "reasoning_content": REASONING}
        content = message.get("content") or []
        parts = text_parts(content) if isinstance(content, str) else content
        return {**message, "content": [{"type": "thinking", "thinking": REASONING}, *parts]}

    def _find_form(self, role: str, before: list[Message], *after: Message, **fields: object) -> bool:
        """Whether the template shows such a message in any form."""

        def render(content: object) -> str:
            return self.render(*before, {"role": role, **fields, "content": content}, *after)

        def shown(content: object, *words: str) -> str:
            text = render(content)
            return text if all(word in text for word in words) else ""

        plain = shown(MORE, MORE)
        # A list that is printed whole shows its keys.
        type_count = (plain or render([])).count("type")
        one, two = (shown(text_parts(*words), *words) for words in ([MORE], [MORE, MORE.upper()]))
        takes_one, takes_two = (bool(text) and text.count("type") <= type_count for text in (one, two))
        if plain or takes_one:
            self.shape.forms[role] = ("either" if takes_two else "text") if plain else "parts" if takes_two else "part"
            self.shape.parts[role] = _shown_media(render) + (_shown_worded_parts(render) if takes_two else [])
        return bool(plain or takes_one)

    def _find_roles(self) -> None:
        shape, question = self.shape, self.said("user", QUESTION)
        self._find_form("assistant", [question], self.said("user", NEXT_QUESTION))
        self.features.system_role = shape.has_first_system = self._find_form("system", [], question)
        answer, system, last = (
            self.said("assistant", ANSWER),
            self.said("system", SYSTEM),
            self.said("user", NEXT_QUESTION),
        )
        shape.has_later_system = SYSTEM in self.render(question, answer, system, last)
        first = self.said("system", MORE)
        twice = self.render(first, question, answer, system, last)
        shape.has_second_system = not shape.has_later_system or (MORE in twice and SYSTEM in twice)
        answered = self.render(system, question, answer)
        shape.needs_user_last = shape.has_first_system and bool(answered) and SYSTEM not in answered
        # A marker that is built from the role, as in <|system|>, has no twin for a role that the template doesn't name.
        developer = system | {"role": "developer"}
        developed = self.render(developer, question)
        builds_marker = "developer" not in self.prober.source and re.search(
            r"[<|\[]developer[>|\]]", developed, re.IGNORECASE
        )
        shape.has_developer = SYSTEM in developed and not builds_marker
        shape.has_later_developer = SYSTEM in self.render(question, answer, developer, last)
        empty = self.render(question, self.said("assistant", ""), last)
        absent = self.render(question, {"role": "assistant"}, last)
        shape.needs_content = not absent or _has_more_none(absent, empty)
        with_empty_calls = self.prober.render([question, {**answer, "tool_calls": []}], self.usual_tools)
        shape.minds_empty_calls = (with_empty_calls or "") != self.render(question, answer)

    def _find_calls(self) -> None:
        shape, question = self.shape, self.said("user", QUESTION)
        starts = [[question], [self.said("system", SYSTEM), question]]
        listings = [self.prober.render(messages, TOOLS, prompted=True) for messages in starts]
        self.features.tools = any(NAME in (text or "") for text in listings)
        shape.drops_tools = not self.features.tools and None not in listings[:1]
        if not any(listings):
            self._call_tools = self.usual_tools

        texts = {}
        for shape.arguments, content in product(("object", "string"), ("text", "empty", "absent", "none")):
            texts[shape.arguments, content] = self.render(question, self.calling(1, content))
        shown = {key: text for key, text in texts.items() if VALUES[0] in text}
        if not any(content != "text" for _, content in shown):
            shape.arguments, shape.drops_calls = "either", any(texts.values()) and not shown
            if shape.drops_calls and (spelling := known_family(self.prober.source, has_calls=False).get("spells")):
                shape.arguments, shape.call_spelling = "object", spelling
                self.features.parallel_calls = self.features.tools
            self._find_form("tool", [question, self.said("assistant", ANSWER)])
            return
        shape.arguments = _arguments_form(shown)
        form = "string" if shape.arguments == "string" else "object"
        taken = {content: text for (each, content), text in shown.items() if each == form}
        cleanest = min(taken.values(), key=_none_count)
        contents = [
            content for content, text in taken.items() if content == "text" or not _has_more_none(text, cleanest)
        ]
        shape.call_contents = " ".join(contents if contents != ["text"] else taken)
        self._find_results(question)
        # Some templates treat the last message apart.
        contents = shape.call_contents.split()
        answered = [content for content in contents if self.render(question, self.calling(1, content), self.result())]
        shape.call_contents = " ".join(answered if set(answered) - {"text"} else contents)
        if ANSWER not in taken.get("text", ""):
            shape.call_contents = shape.call_contents.removeprefix("text ")
        round = [self.said("assistant", MORE), self.calling(), self.result(), self.said("assistant", ANSWER)]
        apart = self.render(question, *round)
        shape.has_text_before_call = MORE in apart and VALUES[0] in apart

    def _find_results(self, question: Message) -> None:
        shape, start = self.shape, [question, self.calling()]
        fields = without(self.result(), "content")
        roles = (role for role in _RESULT_ROLES if self._find_form(role, start, **without(fields, "role")))
        shape.result_role = next(roles, "tool")
        shape.forms["tool"] = shape.forms.pop(shape.result_role, "either")
        shape.parts["tool"] = shape.parts.pop(shape.result_role, [])

        named = self.render(*start, {**self.result(), "name": MORE})
        unnamed = self.render(*start, without(self.result(), "name"))
        gaps = [named.replace(MORE, gap) for gap in ("", "None", "null", "unknown")]
        shape.needs_result_name = not unnamed or (MORE in named and unnamed in gaps)

        long_id, calling = "call_qz0123456789abcdefghijkl", self.calling()
        calling["tool_calls"][0]["id"] = long_id
        shape.has_short_ids = bool(named) and not self.render(
            question, calling, self.result() | {"tool_call_id": long_id}
        )

        both = self.render(question, self.calling(2))
        shows_both = all(value in both for value in VALUES)
        self.features.parallel_calls = self.features.tools and shows_both
        shape.drops_second_call = bool(both) and not shows_both

    def _find_reasoning(self) -> None:
        shape, question, answer = self.shape, self.said("user", QUESTION), self.said("assistant", ANSWER)
        names = sorted(set(_REASONING_NAME.findall(self.prober.source)))[:_CANDIDATE_COUNT_MAX]
        for shape.reasoning_field in ("", *names, "parts"):
            texts = [
                self.render(question, self.reasoned(message), **variables)
                for message, variables in product(
                    (answer, self.calling()), ({}, {"enable_thinking": True, "thinking": True})
                )
            ]
            if any(
                REASONING in text and not re.search(f"""['"]thinking['"]: ['"]{REASONING}""", text) for text in texts
            ):
                break
        else:
            shape.reasoning_field = ""
            prompts = {self.render(question, prompted=True, enable_thinking=state) for state in (True, False)}
            self.features.reasoning = len(prompts) > 1 or bool(_REASONING_TAG.search(self.prober.source))
            return
        self.features.reasoning = True
        talking = self.calling(1, "text")
        shape.has_one_call_text = bool(self.render(question, talking)) and not self.render(
            question, self.reasoned(talking)
        )


def _shown_media(render: Callable[[object], str]) -> list[str]:
    """`render` takes a message's content."""

    def is_shown(kind: str) -> bool:
        text = render([{"type": kind, kind: {"url": "qzurl"} if kind.endswith("_url") else "qzurl"}, *words])
        is_placeholder = len(text.split()) <= len(plain.split()) + _MEDIA_WORDS_MAX
        is_printed = "'type'" in text or text.count('"type"') > plain.count('"type"')
        return MORE in text and "".join(text.split()) != "".join(plain.split()) and is_placeholder and not is_printed

    words = text_parts(MORE)
    plain = render(words)
    return list(filter(is_shown, MEDIA_TYPES))


def _shown_worded_parts(render: Callable[[object], str]) -> list[str]:
    shown = [kind for kind, part in _WORDED_PARTS.items() if MORE in render([part, *text_parts(QUESTION)])]
    if "<any>" in shown:
        return ["<any>"]
    if "thinking" in shown and MORE not in render([*text_parts(QUESTION), _WORDED_PARTS["thinking"]]):
        shown[shown.index("thinking")] = "<leading>"
    return [kind for kind in shown if not ("<text>" in shown and kind.endswith("_text"))]


def _arguments_form(shown: dict[tuple[str, str], str]) -> str:
    """From the texts that show the argument, by the form of the arguments and of the content."""
    content = next(content for _, content in shown if content != "text")
    as_object, as_string = (shown.get((form, content), "") for form in ("object", "string"))
    if "".join(as_object.split()) == "".join(as_string.split()):
        return "either"
    is_repr = repr({KEY: VALUES[0]}) in as_object and json.dumps({KEY: VALUES[0]}) in as_string
    return "string" if is_repr or not as_object else "object"


def _none_count(text: str) -> int:
    return text.count("None") + text.count("null")


def _has_more_none(text: str, other: str) -> bool:
    return _none_count(text) > _none_count(other)
