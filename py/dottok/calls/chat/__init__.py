"""Chat templates: one render gives both the text that `transformers` gives and which of it is trusted."""

import re
from collections.abc import Mapping
from typing import Any

from dottok.calls.chat.conversation import append_to_final_text, template_dicts, template_messages, template_value
from dottok.calls.chat.environment import compile_template
from dottok.calls.chat.traced import runs, trust
from dottok.errors import OutOfMemoryError, TokError
from dottok.prompts import Trusted

# It shows where the final message ends. Whether its space survives shows whether the template trims.
_END_TAG = "CONTINUE_FINAL_MESSAGE_TAG "
_NAME_OR_PATH = re.compile(r"[\w./\\:-]*")


def render_chat(
    metadata: Mapping[str, Mapping[str, Any]],
    messages: object,
    *,
    tools: object,
    add_generation_prompt: bool,
    continue_final_message: bool,
    variables: Mapping[str, Any] | None,
    template: str | None,
) -> list[str]:
    """The rendered conversation as the parts that `encode_parts` takes."""
    if continue_final_message and add_generation_prompt:
        raise TokError("continue_final_message and add_generation_prompt exclude each other: pass only one")
    if not isinstance(variables, (Mapping, type(None))):
        raise TypeError(f"variables must be a dict, not {type(variables).__name__}")
    source = _choose_template(metadata["chat_templates"], template, has_tools=tools is not None)

    try:
        arguments: dict[str, Any] = {
            "messages": template_messages(messages),
            "tools": None if tools is None else template_dicts(tools, "tools"),
            "add_generation_prompt": bool(add_generation_prompt),
        }
        extra = template_value(variables or {})
    except RecursionError:
        raise TokError("the messages, tools or variables are nested too deeply, or hold themselves") from None
    if taken := [name for name in arguments if name in extra]:
        raise TokError(f"variables must not set {taken[0]!r}: pass it as an argument")
    final_text = append_to_final_text(arguments["messages"], _END_TAG) if continue_final_message else None

    special_tokens = {name: trust(text) for name, text in metadata["special_tokens"].items() if isinstance(text, str)}
    text = _render(source, {"documents": None, **special_tokens, **extra, **arguments})
    if final_text is not None:
        text = _cut_at_end_tag(text, final_text)
    return [Trusted(run) if trusted else run for run, trusted in runs(text)]


def _choose_template(stored: Mapping[str, str], choice: str | None, *, has_tools: bool) -> str:
    if choice is not None:
        if not isinstance(choice, str):
            raise TypeError(f"chat_template must be a str, not {type(choice).__name__}")
        # As source, a mistyped name would render as itself, with no conversation.
        if choice not in stored and _NAME_OR_PATH.fullmatch(choice):
            raise TokError(f"no chat template is named {choice!r}: pass Jinja source, or one of {sorted(stored)}")
        return stored.get(choice, choice)
    for name in ("tool_use", "default") if has_tools else ("default",):
        if name in stored:
            return stored[name]
    if stored:
        raise TokError(f"no chat template is the default: pass chat_template= with one of {sorted(stored)}")
    raise TokError("this tokenizer has no chat template: convert the model's whole folder, or pass chat_template=")


def _render(source: str, variables: dict[str, Any]) -> str:
    try:
        return compile_template(source).render(variables)
    except MemoryError:
        raise OutOfMemoryError from None
    except Exception as error:
        # A template is a program from a file, and can raise anything.
        reason = " ".join(str(error).split()) or type(error).__name__
        raise TokError(f"the chat template failed: {reason}") from error


def _cut_at_end_tag(text: str, final_text: str) -> str:
    end = text.rfind(_END_TAG.strip())
    if end < 0 or final_text.strip() not in text:
        raise TokError("continue_final_message can't be used: the chat template drops or changes the final message")
    return text[:end] if text.startswith(_END_TAG, end) else text[:end].rstrip()
