"""`dottok chunk`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial

from dottok.cli.loading import open_named
from dottok.cli.options import add_text_options, encoding_options
from dottok.cli.output import json_characters, json_start, writing
from dottok.cli.texts import Text, place, read_texts, reading, refuse_path_as_text
from dottok.errors import TokError

Spans = list[tuple[int, int]]

_WINDOW_CHARS = 1 << 20
# A chunk's end depends on about two budgets of text, and on the word that they end in. So of a window's chunks only
# those are final that are followed by this many others without overlap, each half a budget or more, and this much text.
_UNSETTLED_CHUNKS = 8
_UNSETTLED_CHARS = 1 << 15


def chunk_options(command: ArgumentParser) -> None:
    add_text_options(command)
    command.add_argument(
        "-n", "--max-tokens", metavar="N", type=int, help="the most in a chunk (default: the model's own limit)"
    )
    command.add_argument("--overlap", metavar="N", type=int, default=0, help="the most tokens that two chunks share")
    command.add_argument("-o", "--output", metavar="OUT.jsonl", help="write here")


def chunk(arguments: Namespace) -> None:
    refuse_path_as_text(arguments)
    tokenizer = open_named(arguments)
    budget = tokenizer.model_max_length if arguments.max_tokens is None else arguments.max_tokens
    if budget is None:
        raise TokError("this tokenizer doesn't say how many tokens its model takes; add --max-tokens N")
    if not 0 <= arguments.overlap < budget:
        raise TokError("--max-tokens must be at least 1, and --overlap from 0 to less than that")
    options = encoding_options(arguments)

    def cut(text: Text, window: str) -> Spans:
        try:
            return tokenizer.chunks(window, budget, overlap=arguments.overlap, **options)
        except TokError as error:
            raise TokError(f"{place(text.path, text.line)}: {error}") if text.path or text.line else error from None

    with writing(arguments) as output, reading(arguments, "Chunking", progress=not output.file.isatty()) as reader:
        for text in read_texts(arguments, reader):
            source = json_start(text.path, text.line)
            for start, content in _chunks(partial(cut, text), text.pieces()):
                span = f'"start":{start},"end":{start + len(content)}'
                output.write(f'{source}{span},"text":"{json_characters(content)}"}}\n')


def _chunks(cut: Callable[[str], Spans], pieces: Iterator[str]) -> Iterator[tuple[int, str]]:
    """The start and the text of each chunk of the joined pieces, holding only a window of them."""
    window, window_start, wanted_chars = "", 0, _WINDOW_CHARS
    for piece in pieces:
        window += piece
        if len(window) < wanted_chars:
            continue
        spans = cut(window)
        if settled := _settled_count(cut, window, spans):
            yield from ((window_start + start, window[start:end]) for start, end in spans[:settled])
            restart = spans[settled][0]
            window, window_start = window[restart:], window_start + restart
        wanted_chars = max(_WINDOW_CHARS, 2 * len(window))
    yield from ((window_start + start, window[start:end]) for start, end in cut(window))


def _settled_count(cut: Callable[[str], Spans], window: str, spans: Spans) -> int:
    """How many chunks no further text can change, up to one at which cutting can start afresh."""
    edge, passed, tries = len(window), 0, 0
    for index in range(len(spans) - 1, 0, -1):
        start, end = spans[index]
        if passed >= _UNSETTLED_CHUNKS and end <= len(window) - _UNSETTLED_CHARS:
            # With much overlap, a chunk may also depend on where the one before it ended.
            if start >= spans[index - 1][1] or cut(window[start:])[0] == (0, end - start):
                return index
            tries += 1
            if tries == _UNSETTLED_CHUNKS:
                break
        elif end <= edge:
            edge, passed = start, passed + 1
    return 0
