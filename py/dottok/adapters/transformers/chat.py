"""Renders one conversation as `transformers` does, where dottok's own call would refuse it or take less."""

from __future__ import annotations

from typing import Any

from dottok.adapters.adapted import Adapted
from dottok.errors import TokError

#: How the core's messages tell the two cases that `transformers` passes over.
_TOOLS_UNREAD, _NO_GENERATION = "never reads the tools", "has no generation block"


def tool_schemas(tools: Any) -> Any:
    """Only `transformers` knows what schema it makes of a function."""
    if not isinstance(tools, (list, tuple)) or not any(map(callable, tools)):
        return tools
    try:
        from transformers.utils.chat_template_utils import get_json_schema
    except ImportError:
        raise TokError("a tool that is a function needs transformers: install it, or give the JSON schema") from None
    return [get_json_schema(tool) if callable(tool) else tool for tool in tools]


def render(tokenizer: Adapted, conversation: Any, **options: Any) -> Any:
    """Tools that the template never reads are left out, and with no generation block the mask is all zeros."""
    try:
        return tokenizer.apply_chat_template(conversation, **options)
    except TokError as error:
        if options["tools"] and _TOOLS_UNREAD in str(error):
            return render(tokenizer, conversation, **options | {"tools": []})
        if not (options.pop("return_assistant_tokens_mask", False) and _NO_GENERATION in str(error)):
            raise
    ids = render(tokenizer, conversation, **options)
    return ids, [0] * len(ids)
