"""`dottok chat`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from datetime import datetime
from itertools import chain, islice
from typing import Any

from dottok import Tokenizer
from dottok.cli.conversations import Conversation, read_conversations
from dottok.cli.loading import HOW_TO_NAME, named_source, open_named
from dottok.cli.options import add_tokenizer_options
from dottok.cli.output import json_characters, json_start
from dottok.cli.terminal import escaped
from dottok.cli.text_input import TextReader
from dottok.cli.texts import place
from dottok.errors import TokError

_FLAGS = ("add_generation_prompt", "continue_final_message")


def chat_options(command: ArgumentParser) -> None:
    command.add_argument(
        "conversation",
        metavar="CONVERSATION.json",
        nargs="?",
        default="-",
        help='a list of messages, or an object with "messages", "tools" and any variables; or JSON Lines of those'
        " (default: standard input)",
    )
    add_tokenizer_options(command)
    command.add_argument("--format", choices=["ids", "text", "jsonl"], default="ids", help="default: ids")
    command.add_argument("--add-generation-prompt", action="store_true", help="end with the start of a reply")
    command.add_argument("--continue-final-message", action="store_true", help="end inside the last message")
    command.add_argument("--chat-template", metavar="NAME|FILE", help="a stored template's name, or a Jinja file")
    command.add_argument("--now", metavar="TIME", help="for a template that prints the date, such as 2026-01-31")


def chat(arguments: Namespace) -> None:
    if named_source(arguments) is None:
        raise TokError(f"the embedded GPT-2 has no chat template; {HOW_TO_NAME}")
    tokenizer = open_named(arguments)
    template = arguments.chat_template
    options: dict[str, Any] = {
        "chat_template": read_template(template) if template and os.path.exists(template) else template,
        "now": None if arguments.now is None else _time(arguments.now),
        **{flag: getattr(arguments, flag) for flag in _FLAGS},
    }
    conversations = read_conversations(arguments.conversation)
    first = list(islice(conversations, 2))
    for conversation in chain(first, conversations):
        try:
            line = _spelled(tokenizer, conversation, options, arguments.format)
        except (TypeError, TokError) as error:
            raise TokError(f"{place(arguments.conversation, conversation.line)}: {error}") from None
        if sys.stdout.isatty():
            print(escaped(line, keep_layout=True))
        else:
            print(line, end="" if arguments.format == "text" and len(first) == 1 else "\n")


def _spelled(tokenizer: Tokenizer, conversation: Conversation, options: dict[str, Any], layout: str) -> str:
    variables = dict(conversation.fields)
    messages = variables.pop("messages")
    options = options | {flag: variables.pop(flag, False) or options[flag] for flag in _FLAGS}
    options |= {"tools": variables.pop("tools", None), "variables": variables}
    text = "" if layout == "ids" else tokenizer.apply_chat_template(messages, tokenize=False, **options)
    if layout == "text":
        return text
    ids = map(str, tokenizer.apply_chat_template(messages, **options))
    if layout == "ids":
        return " ".join(ids)
    return f'{json_start(None, conversation.line)}"ids":[{",".join(ids)}],"text":"{json_characters(text)}"}}'


def read_template(path: str) -> str:
    """With plain line ends, which is how Jinja reads it anyway, so that a file converts alike however it was saved."""
    return TextReader([path], None).whole(path).replace("\r\n", "\n")


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise TokError(f"--now takes a time such as 2026-01-31 or 2026-01-31T09:30, not {text!r}") from None
