"""Runs a template on made-up conversations, to find out what it writes and what it takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dottok.calls.chat import rendering
from dottok.calls.chat.value_tree import tree_bytes
from dottok.converter.chat.compiler import compile_templates
from dottok.engine.core import Core
from dottok.engine.worker import CallError
from dottok.errors import TokError
from dottok.format import Container, Kind
from dottok.lib import abi

Message = Mapping[str, Any]

#: As variables of other names, they pass by the core's checks and its dropping of fields that are none.
_RENAMED = {"messages": "<messages>", "tools": "<tools>"}
_REQUEST = {"messages": [{"role": "user"}], "now": [2000, 1, 1, 0, 0, 0], "tokenize": False}


class Prober:
    def __init__(self, source: str, special_tokens: Mapping[str, object]) -> None:
        self.source = source
        compiled = compile_templates({"default": source}, special_tokens, _RENAMED)
        #: The names that the template may take from its caller.
        self.variables = compiled.variables
        file = Container()
        file[Kind.CHAT_PROGRAM], file[Kind.CHAT_UNICODE] = compiled.program, compiled.unicode
        self._file = file.to_bytes()
        self._core = Core(None)
        self._texts: dict[bytes, str | None] = {}
        #: A render that ends at a limit is slow, so after one the template counts as failing on everything.
        self._runs_away = False

    def render(
        self, messages: Sequence[Message], tools: object = None, *, prompted: bool = False, **variables: object
    ) -> str | None:
        """The text, or None if the template fails. A field that is None reaches it as none."""
        given = {**variables, "<messages>": list(map(_with_thinking, messages)), "<tools>": tools}
        request = tree_bytes({**_REQUEST, "add_generation_prompt": prompted, "variables": given})
        if request not in self._texts and not self._runs_away:
            try:
                text = rendering.text(self._core, request, self._file)
            except TokError as error:
                text = None
                self._runs_away = isinstance(error, CallError) and error.status == abi.LIMIT_CHAT
            self._texts[request] = text
        return self._texts.get(request)


def _with_thinking(message: Message) -> Message:
    """The core gives reasoning this second name."""
    return {"thinking": message["reasoning_content"], **message} if "reasoning_content" in message else message
