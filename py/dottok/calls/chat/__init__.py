"""Chat templates. The core runs them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property, lru_cache, partial
from typing import Any

from dottok.calls.chat import rendering
from dottok.calls.chat.value_tree import plain_value, tree_bytes
from dottok.engine import values
from dottok.engine.core import Core
from dottok.errors import TokError
from dottok.format import Container, Kind
from dottok.format.metadata import parse_metadata
from dottok.prompts import ChatFeatures, PreparedChat

_NAME_OR_PATH = re.compile(r"[\w./\\:-]*")
_COMPILED_COUNT_MAX = 16
_FLAGS = {"add_generation_prompt", "continue_final_message"}


class Chat:
    """One tokenizer's templates."""

    def __init__(self, core: Core, data: bytes, compile: Callable[[bytes, str | None], bytes]) -> None:
        """`compile` makes a file for Jinja source, or for the stored templates of a file from an earlier release."""
        self._core = core
        self._file = Container.from_bytes(data, only=(Kind.METADATA, Kind.CHAT_PROGRAM, Kind.CHAT_FACTS))
        self._is_compiled = bool(self._file[Kind.CHAT_PROGRAM] and self._file[Kind.CHAT_FACTS])
        self._compiled: Callable[[str | None], bytes] = lru_cache(_COMPILED_COUNT_MAX)(partial(compile, data))

    @cached_property
    def _metadata(self) -> dict[str, dict[str, Any]]:
        return parse_metadata(bytes(self._file[Kind.METADATA]))

    def apply(
        self, messages: object, options: dict[str, Any], *, tokenize: bool, return_assistant_tokens_mask: bool
    ) -> list[int] | str | tuple[list[int], list[int]]:
        if return_assistant_tokens_mask:
            if not tokenize:
                raise TokError("return_assistant_tokens_mask needs the ids: leave out tokenize=False")
            masked = {**options, "return_assistant_tokens_mask": True}
            return rendering.ids_and_mask(self._core, *self._request(messages, masked))
        if tokenize:
            return rendering.ids(self._core, *self._request(messages, options))
        return rendering.text(self._core, *self._request(messages, {**options, "tokenize": False}))

    def prepare(
        self, messages: object, options: dict[str, Any], max_tokens: int | None, cached_ids: object
    ) -> PreparedChat:
        if max_tokens is not None:
            options["max_tokens"] = values.whole_number(max_tokens, "max_tokens")
        cached = values.u32_buffer(() if cached_ids is None else cached_ids, "cached_ids")
        return rendering.prepared(self._core, *self._request(messages, options), cached)

    def features(self) -> ChatFeatures:
        is_older = not self._is_compiled and self._metadata["chat_templates"]
        return rendering.features(self._core, self._compiled(None) if is_older else None)

    def _request(self, messages: object, options: dict[str, Any]) -> tuple[bytes, bytes | None]:
        """As a tree, and with the file that has its template, if that is not the tokenizer's own."""
        request = {key: value for key, value in options.items() if value is not None}
        for flag in request.keys() & _FLAGS:
            # A string goes to the core, which takes a field's name for one of them, and refuses "false".
            request[flag] = request[flag] if isinstance(request[flag], str) else bool(request[flag])
        now = request.get("now") or datetime.now()
        if not isinstance(now, datetime):
            raise TypeError(f"now must be a datetime, not {type(now).__name__}")
        if not isinstance(request.get("variables", {}), Mapping):
            raise TypeError(f"variables must be a dict, not {type(request['variables']).__name__}")
        request["now"] = [now.year, now.month, now.day, now.hour, now.minute, now.second, now.microsecond]
        request["messages"] = _dicts(messages, "messages")
        if "tools" in request:
            request["tools"] = _dicts(request["tools"], "tools")
        source = None
        if "chat_template" in request or not self._is_compiled or "default" not in self._metadata["chat_templates"]:
            request["chat_template"], source = self._choose(request.get("chat_template"), has_tools="tools" in request)
        return tree_bytes(request), None if source is None and self._is_compiled else self._compiled(source)

    def _choose(self, choice: str | None, *, has_tools: bool) -> tuple[str | None, str | None]:
        """The name of a stored template, or source. The core chooses if there is neither; here errors say more."""
        stored = self._metadata["chat_templates"]
        if choice is None:
            if not stored:
                raise TokError(
                    "this tokenizer has no chat template: convert the model's whole folder, or pass chat_template="
                )
            if "default" not in stored and not (has_tools and "tool_use" in stored):
                raise TokError(f"no chat template is the default: pass chat_template= with one of {sorted(stored)}")
            return None, None
        if not isinstance(choice, str):
            raise TypeError(f"chat_template must be a str, not {type(choice).__name__}")
        if choice in stored:
            return choice, None
        # As source, a mistyped name would render as itself, with no conversation.
        if _NAME_OR_PATH.fullmatch(choice):
            raise TokError(f"no chat template is named {choice!r}: pass Jinja source, or one of {sorted(stored)}")
        return None, choice


def _dicts(given: object, name: str) -> list[Any]:
    items = values.as_list(given, name)
    for item in items:
        if type(item) is not dict and not isinstance(plain_value(item), Mapping):
            raise TypeError(f"{name} must hold dicts, not {type(item).__name__}")
    return items
