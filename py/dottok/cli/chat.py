"""`dottok chat`."""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from datetime import datetime
from typing import Any

from dottok.cli.loading import open_tokenizer
from dottok.cli.options import add_tokenizer_options
from dottok.cli.terminal import escaped
from dottok.cli.text_input import TextReader, label_of
from dottok.errors import TokError

_FLAGS = ("add_generation_prompt", "continue_final_message")


def chat_options(command: ArgumentParser) -> None:
    command.add_argument(
        "conversation",
        metavar="CONVERSATION.json",
        nargs="?",
        default="-",
        help='a list of messages, or an object with "messages", "tools" and any variables (default: standard input)',
    )
    add_tokenizer_options(command)
    command.add_argument("--format", choices=["ids", "text"], default="ids", help="default: ids")
    command.add_argument("--add-generation-prompt", action="store_true", help="end with the start of a reply")
    command.add_argument("--continue-final-message", action="store_true", help="end inside the last message")
    command.add_argument("--chat-template", metavar="NAME|FILE", help="a stored template's name, or a Jinja file")
    command.add_argument("--now", metavar="TIME", help="for a template that prints the date, such as 2026-01-31")


def chat(arguments: Namespace) -> None:
    if arguments.tokenizer is None:
        raise TokError("the embedded GPT-2 has no chat template; name a tokenizer with -t X.tok")
    tokenizer = open_tokenizer(arguments.tokenizer, arguments.backend)
    variables = _read_conversation(arguments.conversation)
    template = arguments.chat_template
    options: dict[str, Any] = {
        "tools": variables.pop("tools", None),
        "chat_template": read_template(template) if template and os.path.exists(template) else template,
        "now": None if arguments.now is None else _time(arguments.now),
        **{flag: variables.pop(flag, False) or getattr(arguments, flag) for flag in _FLAGS},
    }
    messages = variables.pop("messages")
    try:
        result = tokenizer.apply_chat_template(
            messages, variables=variables, **options | {"tokenize": arguments.format == "ids"}
        )
    except TypeError as error:
        raise TokError(f"{label_of(arguments.conversation)}: {error}") from None
    if not isinstance(result, str):
        print(*result)
    elif sys.stdout.isatty():
        print(escaped(result, keep_layout=True))
    else:
        sys.stdout.write(result)


def read_template(path: str) -> str:
    """With plain line ends, which is how Jinja reads it anyway, so that a file converts alike however it was saved."""
    return TextReader([path], None).whole(path).replace("\r\n", "\n")


def _read_conversation(path: str) -> dict[str, Any]:
    try:
        document = json.loads(TextReader([path], None).whole(path))
    except (ValueError, RecursionError) as error:
        raise TokError(f"{label_of(path)} is not JSON: {error}") from None
    if isinstance(document, list):
        return {"messages": document}
    if not (isinstance(document, dict) and "messages" in document):
        raise TokError(f'{label_of(path)} must hold a list of messages, or an object with "messages"')
    # Requests to model servers keep the template's variables under this key.
    nested = document.pop("chat_template_kwargs", None)
    return document | nested if isinstance(nested, dict) else document


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise TokError(f"--now takes a time such as 2026-01-31 or 2026-01-31T09:30, not {text!r}") from None
