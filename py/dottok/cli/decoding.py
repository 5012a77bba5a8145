"""`dottok decode`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from dottok import Tokenizer
from dottok.cli.id_input import IdText, read_ids
from dottok.cli.loading import open_named
from dottok.cli.options import add_file_options, add_tokenizer_options
from dottok.cli.output import Output, format_by_suffix, json_characters, json_start, writing
from dottok.cli.terminal import escaped
from dottok.cli.texts import place, reading
from dottok.errors import TokError

#: A text with more ids is streamed.
_WHOLE_IDS_MAX = 1 << 18


def decode_options(command: ArgumentParser) -> None:
    command.add_argument("ids", metavar="ID", nargs="*", help="default: the files, or else standard input")
    add_file_options(command, "files of ids: split by spaces, commas or lines, a JSON list, or a .npy")
    command.add_argument("--lines", action="store_true", help="take each line, or each text of a .npy, as a text")
    command.add_argument("--field", metavar="NAME", help="read JSON Lines, and take this list of each as a text")
    add_tokenizer_options(command)
    command.add_argument("--skip-special-tokens", action="store_true", help="leave special tokens out")
    command.add_argument("--skip-unknown-ids", action="store_true", help="leave out ids that name no token")
    command.add_argument("-o", "--output", metavar="OUT", help="write here; .jsonl chooses that format")
    command.add_argument("--format", choices=["text", "jsonl"], help="default: text")


def decode(arguments: Namespace) -> None:
    if arguments.ids and not arguments.files and all(word.lower().endswith(".npy") for word in arguments.ids):
        arguments.ids, arguments.files = [], arguments.ids
    tokenizer = open_named(arguments)
    options = {"skip_special_tokens": arguments.skip_special_tokens, "skip_unknown_ids": arguments.skip_unknown_ids}
    per_line = arguments.lines or arguments.field is not None
    as_json = (arguments.format or format_by_suffix(arguments)) == "jsonl"
    with writing(arguments) as output, reading(arguments, "Decoding", progress=not output.file.isatty()) as reader:
        on_terminal = output.file.isatty()
        texts: Iterable[IdText] = read_ids(arguments, reader, per_line=per_line)
        if not per_line:
            texts = [IdText(chain.from_iterable(text.runs for text in texts), None, None)]
        for text in texts:
            pieces = _decoded(tokenizer, options, text, per_line)
            if as_json:
                pieces = chain([json_start(text.path, text.line), '"text":"'], map(json_characters, pieces), ['"}\n'])
            elif per_line:
                pieces = chain(pieces, "\n")
            if on_terminal:
                _show(output, pieces)
            else:
                for piece in pieces:
                    output.write(piece)


def _show(output: Output, pieces: Iterable[str]) -> None:
    last = ""
    for last in filter(None, pieces):
        output.write(escaped(last, keep_layout=True))
    output.write("" if last.endswith("\n") else "\n")


def _decoded(tokenizer: Tokenizer, options: dict[str, Any], text: IdText, names_place: bool) -> Iterator[str]:
    runs = iter(text.runs)
    start: list[Sequence[int]] = []
    count = 0
    while count <= _WHOLE_IDS_MAX and (run := next(runs, None)) is not None:
        start.append(run)
        count += len(run)

    def located(error: TokError, ids_before: int) -> TokError:
        where = [place(text.path, text.line)] * names_place + [f"after {ids_before:,} ids"] * (ids_before > 0)
        return TokError(f"{', '.join(where)}: {error}") if where else error

    if count <= _WHOLE_IDS_MAX or not _can_stream(tokenizer):
        start.extend(runs)
        try:
            yield tokenizer.decode(start[0] if len(start) == 1 else list(chain.from_iterable(start)), **options)
        except TokError as error:
            raise located(error, 0) from None
        return
    stream, count = tokenizer.decode_stream(**options), 0
    for run in chain(start, runs):
        try:
            yield stream.extend(run)
        except TokError as error:
            raise located(error, count) from None
        count += len(run)
    yield stream.flush()


def _can_stream(tokenizer: Tokenizer) -> bool:
    try:
        tokenizer.decode_stream()
    except TokError:
        return False
    return True
