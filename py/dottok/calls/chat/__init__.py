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

_NAME_OR_PATH = re.compile(r"[\w./\\:-]*")
_COMPILED_COUNT_MAX = 16


class Chat:
    """One tokenizer's templates."""

    def __init__(self, core: Core, data: bytes, compile: Callable[[bytes, str | None], bytes]) -> None:
        """`compile` makes a file for Jinja source, or for the stored templates of a file that has no program."""
        self._core = core
        self._file = Container.from_bytes(data, only=(Kind.METADATA, Kind.CHAT_PROGRAM))
        self._has_program = bool(self._file[Kind.CHAT_PROGRAM])
        self._compiled: Callable[[str | None], bytes] = lru_cache(_COMPILED_COUNT_MAX)(partial(compile, data))

    @cached_property
    def _metadata(self) -> dict[str, dict[str, Any]]:
        return parse_metadata(bytes(self._file[Kind.METADATA]))

    def apply(
        self,
        messages: object,
        *,
        tools: object,
        add_generation_prompt: bool,
        continue_final_message: bool,
        tokenize: bool,
        variables: Mapping[str, Any] | None,
        chat_template: str | None,
        return_assistant_tokens_mask: bool,
        now: datetime | None,
    ) -> list[int] | str | tuple[list[int], list[int]]:
        if return_assistant_tokens_mask and not tokenize:
            raise TokError("return_assistant_tokens_mask needs the ids: leave out tokenize=False")
        if variables is not None and not isinstance(variables, Mapping):
            raise TypeError(f"variables must be a dict, not {type(variables).__name__}")
        if now is None:
            now = datetime.now()
        elif not isinstance(now, datetime):
            raise TypeError(f"now must be a datetime, not {type(now).__name__}")
        request: dict[str, Any] = {
            "messages": _dicts(messages, "messages"),
            "now": [now.year, now.month, now.day, now.hour, now.minute, now.second, now.microsecond],
        }
        options = {
            "tools": None if tools is None else _dicts(tools, "tools"),
            "variables": variables,
            "add_generation_prompt": True if add_generation_prompt else None,
            "continue_final_message": True if continue_final_message else None,
            "return_assistant_tokens_mask": True if return_assistant_tokens_mask else None,
            "tokenize": None if tokenize else False,
        }
        request.update(option for option in options.items() if option[1] is not None)
        source = None
        if chat_template is not None or not self._has_program or "default" not in self._metadata["chat_templates"]:
            name, source = self._choose(chat_template, has_tools=tools is not None)
            request["chat_template"] = name
        file = None if source is None and self._has_program else self._compiled(source)
        call = rendering.ids_and_mask if return_assistant_tokens_mask else rendering.ids if tokenize else rendering.text
        return call(self._core, tree_bytes(request), file)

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
