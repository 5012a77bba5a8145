"""The caller's data as a template sees it: plain JSON types only, prepared as `transformers` prepares them."""

from typing import Any, NoReturn

from dottok.calls.chat.traced import Traced, trust
from dottok.calls.chat.value_tree import plain_value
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
    if type(value) in (int, float):
        return value
    if type(value) is dict:
        return {template_value(key): template_value(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(template_value, value))
    return _Opaque(value) if (simpler := plain_value(value)) is value else template_value(simpler)


def template_messages(messages: object) -> list[dict[str, Any]]:
    prepared = []
    for given in template_value(messages):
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
