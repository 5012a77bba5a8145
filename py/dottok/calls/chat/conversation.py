"""The caller's data as a template sees it: plain JSON types only, prepared as `transformers` prepares them."""

import dataclasses
import numbers
from collections.abc import Mapping
from typing import Any, NoReturn

from dottok.calls.chat.traced import Traced, trust
from dottok.engine import values
from dottok.errors import TokError
from dottok.prompts import Trusted

_REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")


class _Opaque:
    """Stands for an image or any other object. A template can see that it is there, but can't call it or print it."""

    def __init__(self, value: object) -> None:
        self._type_name = type(value).__name__

    def _refuse(self, *_: object) -> NoReturn:
        raise TokError(f"it prints a value of type {self._type_name}; pass that as a str")

    __repr__ = __add__ = __radd__ = _refuse


def template_value(value: Any) -> Any:
    """A copy in which every string is traced, and every object that is not JSON is opaque."""
    if isinstance(value, str):
        return trust(str.__str__(value)) if isinstance(value, Trusted) else Traced(str.__str__(value))
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, Mapping):
        return {template_value(key): template_value(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(map(template_value, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return template_value({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    if callable(getattr(value, "model_dump", None)):
        return template_value(value.model_dump())
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return template_value(value.item())
    return _Opaque(value)


def template_dicts(items: object, name: str) -> list[dict[str, Any]]:
    dicts = []
    for item in values.as_list(items, name):
        dicts.append(template_value(item))
        if not isinstance(dicts[-1], dict):
            raise TypeError(f"{name} must hold dicts, not {type(item).__name__}")
    return dicts


def template_messages(messages: object) -> list[dict[str, Any]]:
    prepared = []
    for given in template_dicts(messages, "messages"):
        # Templates cope with a missing key, but often not with None.
        message = {key: value for key, value in given.items() if value is not None}
        if reasoning := [message[key] for key in _REASONING_KEYS if key in message]:
            message = {"thinking": reasoning[0], **message, "reasoning_content": reasoning[0]}
        prepared.append(message)
    if not prepared:
        raise TokError("messages is empty: pass at least one")
    return prepared


def append_to_final_text(messages: list[dict[str, Any]], suffix: str) -> str:
    """Adds `suffix` to the last text of the last message, and returns that text as it was."""
    content = messages[-1].get("content")
    places = [(messages[-1], "content")]
    if isinstance(content, (list, tuple)):
        places += [(block, "text") for block in content if isinstance(block, dict)]
    for holder, key in reversed(places):
        if isinstance(text := holder.get(key), str):
            holder[key] = text + suffix
            return text
    raise TokError("continue_final_message needs a final message with text to continue")
