"""`dottok decode`."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace

from dottok.cli.id_output import write_fully
from dottok.cli.loading import open_tokenizer
from dottok.cli.options import add_file_options, add_tokenizer_options
from dottok.cli.terminal import escaped
from dottok.cli.text_input import STDIN, TextReader, label_of
from dottok.errors import TokError

_ID_DIGITS_MAX = 10


def decode_options(command: ArgumentParser) -> None:
    command.add_argument("ids", metavar="ID", nargs="*", help="default: the files, or else standard input")
    add_file_options(command, "files of ids, split by spaces, commas or lines, or as a JSON list")
    add_tokenizer_options(command)
    command.add_argument("--skip-special-tokens", action="store_true", help="leave special tokens out")
    command.add_argument("--skip-unknown-ids", action="store_true", help="leave out ids that name no token")


def decode(arguments: Namespace) -> None:
    if arguments.ids and arguments.files:
        raise TokError("give either ids or -f FILE, not both")
    tokenizer = open_tokenizer(arguments.tokenizer, arguments.backend)
    if arguments.ids:
        ids = _parse_ids(" ".join(arguments.ids), None)
    else:
        reader = TextReader(arguments.files, arguments.encoding)
        ids = [id for path in arguments.files or [STDIN] for id in _parse_ids(reader.whole(path), label_of(path))]
    text = tokenizer.decode(
        ids, skip_special_tokens=arguments.skip_special_tokens, skip_unknown_ids=arguments.skip_unknown_ids
    )
    if sys.stdout.isatty():
        text = escaped(text, keep_layout=True).removesuffix("\n") + "\n"
    write_fully(sys.stdout.buffer, text.encode())


def _parse_ids(text: str, label: str | None) -> list[int]:
    body = text.strip()
    if body.startswith("[") and body.endswith("]"):
        body = body[1:-1]
    words = body.replace(",", " ").split()
    for word in words:
        if not (word.isascii() and word.isdigit() and len(word) <= _ID_DIGITS_MAX):
            found = re.search(rf"(?<![^\s,\[]){re.escape(word)}(?![^\s,\]])", text)
            line = text.count("\n", 0, found.start() if found else 0) + 1
            raise TokError(
                f"{'' if label is None else f'{label}, line {line}: '}{word[:40]!r} is not a token id;"
                " give whole numbers from 0, split by spaces, commas or lines, or as one JSON list"
            )
    return list(map(int, words))
