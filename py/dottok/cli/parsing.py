"""`dottok parse`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from dottok import Tokenizer
from dottok.cli.id_input import IdText, read_ids
from dottok.cli.loading import HOW_TO_NAME, named_source, open_named
from dottok.cli.options import add_file_options, add_tokenizer_options
from dottok.cli.output import json_line, json_start
from dottok.cli.text_input import TextReader, read_json
from dottok.cli.texts import read_texts, reading
from dottok.errors import TokError


def parse_options(command: ArgumentParser) -> None:
    command.add_argument("ids", metavar="ID", nargs="*", help="the reply (default: the files, or else standard input)")
    add_file_options(command, "replies: ids split by spaces, commas or lines, a JSON list, or a .npy")
    command.add_argument("--lines", action="store_true", help="take each line, or each text of a .npy, as a reply")
    command.add_argument("--field", metavar="NAME", help="read JSON Lines, and take this field of each as a reply")
    command.add_argument("--text", dest="is_text", action="store_true", help="the reply and prompt are text, not ids")
    command.add_argument("--prompt", metavar="FILE", help="what `dottok chat` printed, which may open the reasoning")
    command.add_argument("--tools", metavar="FILE", help='a JSON list of tools, or a conversation with "tools"')
    add_tokenizer_options(command)


def parse(arguments: Namespace) -> None:
    if named_source(arguments) is None:
        raise TokError(f"the embedded GPT-2 has no chat template; {HOW_TO_NAME}")
    tokenizer = open_named(arguments)
    tools = None if arguments.tools is None else _read_tools(arguments.tools)
    prompt_ids = [] if arguments.prompt is None else _read_prompt(tokenizer, arguments)
    with reading(arguments, "Parsing", progress=False) as reader:
        for text in _replies(tokenizer, arguments, reader):
            reply = tokenizer.reply_stream(prompt_ids, tools=tools)
            for run in text.runs:
                reply.extend(run)
            reply.finish()
            result: dict[str, object] = {"message": reply.message, "finish_reason": reply.finish_reason}
            result |= {"broken_calls": reply.broken_calls} if reply.broken_calls else {}
            print(json_start(text.path, text.line) + json_line(result)[1:])


def _replies(tokenizer: Tokenizer, arguments: Namespace, reader: TextReader) -> Iterator[IdText]:
    if not arguments.is_text:
        return read_ids(arguments, reader, per_line=arguments.lines or arguments.field is not None)
    texts = read_texts(Namespace(**vars(arguments), text=" ".join(arguments.ids) if arguments.ids else None), reader)
    return (IdText([tokenizer.encode("".join(text.pieces()), continuation=True)], *text[1:]) for text in texts)


def _read_prompt(tokenizer: Tokenizer, arguments: Namespace) -> list[int]:
    whole = Namespace(ids=[], files=[arguments.prompt], lines=False, field=None, is_text=arguments.is_text)
    texts = _replies(tokenizer, whole, TextReader(whole.files, arguments.encoding))
    runs: Iterable[Sequence[int]] = (run for text in texts for run in text.runs)
    return list(map(int, chain.from_iterable(runs)))


def _read_tools(path: str) -> list[Any]:
    document = read_json(path)
    tools = document.get("tools") if isinstance(document, dict) else document
    if not isinstance(tools, list):
        raise TokError(f'{path} must hold a list of tools, or an object with "tools"')
    return tools
