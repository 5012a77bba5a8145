"""Jinja2's own sandbox, for a template that reaches something which the core can't run."""

import re
import warnings
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from dottok.calls.chat.conversation import append_to_final_text, template_messages, template_value
from dottok.calls.chat.environment import compile_template
from dottok.calls.chat.traced import mask_of, runs, trust
from dottok.errors import OutOfMemoryError, TokError
from dottok.prompts import Trusted

# It shows where the final message ends. Whether its space survives shows whether the template trims.
_END_TAG = "CONTINUE_FINAL_MESSAGE_TAG "
_USUAL_ROLES = ("system", "developer", "user", "assistant", "model", "tool", "function", "ipython", "observation")


def render_parts(
    source: str, request: Mapping[str, Any], special_tokens: Mapping[str, Any], now: datetime, controls: Iterable[str]
) -> list[str]:
    """The conversation as the parts that `encode_parts` takes. Warns if a role breaks one of `controls`."""
    if request.get("continue_final_message") and request.get("add_generation_prompt"):
        raise TokError("continue_final_message and add_generation_prompt exclude each other: pass only one")
    variables = {
        "documents": None,
        "strftime_now": lambda format: now.strftime(format),
        **{name: trust(text) for name, text in special_tokens.items() if isinstance(text, str)},
        **template_value(request.get("variables", {})),
        "messages": template_messages(request["messages"]),
        "tools": template_value(request.get("tools")),
        "add_generation_prompt": "add_generation_prompt" in request,
    }
    continues = "continue_final_message" in request
    final_text = append_to_final_text(variables["messages"], _END_TAG) if continues else ""

    with_roles = [message for message in variables["messages"] if isinstance(message.get("role"), str)]
    for message in with_roles:
        if message["role"] in _USUAL_ROLES:
            message["role"] = trust(message["role"])
    text = _render(source, variables)
    if controls and any(0 in mask_of(message["role"]) for message in with_roles):
        for message in with_roles:
            message["role"] = trust(message["role"])
        _check_markers(text, mask_of(_render(source, variables)), controls)
    if continues:
        text = _cut_at_end_tag(text, final_text)
    return [Trusted(run) if trusted else run for run, trusted in runs(text)]


def _check_markers(text: str, mask_with_roles: bytes, controls: Iterable[str]) -> None:
    for marker in controls:
        for match in re.finditer(re.escape(marker), text):
            span = slice(*match.span())
            if 0 not in mask_with_roles[span] and len(set(mask_of(text)[span])) > 1:
                cause = f"the chat template builds the marker {marker} from a role that is not a usual one"
                warnings.warn(f"{cause}: if the role is your own, pass it as trusted", stacklevel=6)
                return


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
