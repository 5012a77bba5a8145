"""`dottok encode` and `dottok count`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from dottok.cli.id_output import IdWriter, NpyWriter, Text, TextWriter
from dottok.cli.loading import open_tokenizer
from dottok.cli.options import add_file_options, add_tokenizer_options
from dottok.cli.terminal import escaped
from dottok.cli.text_input import STDIN, TextReader
from dottok.errors import TokError
from dottok.system.atomic import replacing
from dottok.system.progress import progress_bar

#: Enough text to keep every core busy, and little enough to hold with its ids.
_BATCH_CHARS = 8 << 20
_BATCH_TEXTS = 1 << 16
_FORMAT_BY_SUFFIX = {".npy": "npy", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def encode_options(command: ArgumentParser) -> None:
    count_options(command)
    command.add_argument("--lines", action="store_true", help="take each line, without its line end, as a text")
    command.add_argument("-o", "--output", metavar="OUT", help="write here; .npy and .jsonl choose the format")
    command.add_argument("--format", choices=["ids", "tokens", "jsonl", "npy"], help="default: ids, one text a line")


def encode(arguments: Namespace) -> None:
    tokenizer = open_tokenizer(arguments.tokenizer, arguments.backend)
    output = None if arguments.output == "-" else arguments.output
    layout = arguments.format or _FORMAT_BY_SUFFIX.get(os.path.splitext(output or "")[1].lower(), "ids")
    if layout == "npy" and output is None:
        raise TokError("a .npy cannot go to standard output; add -o OUT.npy")
    if output is not None and os.path.exists(output):
        inputs = [path for path in [*arguments.files, arguments.tokenizer] if path not in (None, STDIN)]
        if any(os.path.samefile(output, path) for path in inputs):
            raise TokError(f"{output} is also an input; write to another file")

    with ExitStack() as stack:
        file = sys.stdout.buffer if output is None else stack.enter_context(replacing(output))
        writer: IdWriter
        if layout == "npy":
            if not file.seekable():
                raise TokError(f"a .npy cannot go to {output}, which is a pipe or a terminal; write it to a file")
            starts_path = arguments.output.removesuffix(".npy") + ".starts.npy"
            writer = NpyWriter(tokenizer, _options(arguments), file, starts_path)
        else:
            writer = TextWriter(tokenizer, _options(arguments), file, layout)
        # A bar would tear lines of ids on the same terminal.
        _in_batches(arguments, writer.write, lines=arguments.lines, progress=not file.isatty())
        writer.finish()


def count_options(command: ArgumentParser) -> None:
    command.add_argument("text", metavar="TEXT", nargs="?", help="default: the files, or else standard input")
    add_file_options(command, "text files; - is standard input")
    add_tokenizer_options(command)
    command.add_argument("--no-special-tokens", action="store_true", help="leave out the template's tokens, as BOS")
    command.add_argument("--split-special-tokens", action="store_true", help="treat special tokens as plain text")


def count(arguments: Namespace) -> None:
    tokenizer = open_tokenizer(arguments.tokenizer, arguments.backend)
    counts: list[tuple[int, str | None]] = []

    def count_batch(batch: list[Text]) -> None:
        counts.extend((tokenizer.count(text.content, limit=None, **_options(arguments)), text.path) for text in batch)

    _in_batches(arguments, count_batch, lines=False, progress=True)
    total = sum(number for number, _ in counts)
    if len(counts) == 1:
        print(total)
        return
    for number, path in [*counts, (total, "total")]:
        print(f"{number:>{len(str(total))}} {escaped(str(path))}")


def _options(arguments: Namespace) -> dict[str, bool]:
    return {
        "add_special_tokens": not arguments.no_special_tokens,
        "split_special_tokens": arguments.split_special_tokens,
    }


def _in_batches(arguments: Namespace, take: Callable[[list[Text]], None], *, lines: bool, progress: bool) -> None:
    if arguments.text is not None and (arguments.files or lines):
        raise TokError("give either TEXT or -f FILE, not both" if arguments.files else "--lines is for files and pipes")
    reader = TextReader(arguments.files, arguments.encoding)
    if arguments.text is not None:
        take([Text(reader.argument(arguments.text), None, None)])
        return
    with progress_bar(wanted=progress and bool(arguments.files)) as report:
        batch: list[Text] = []
        chars = 0
        for text in _texts(reader, arguments.files or [STDIN], lines):
            batch.append(text)
            chars += len(text.content)
            if chars >= _BATCH_CHARS or len(batch) >= _BATCH_TEXTS:
                take(batch)
                report("Encoding", reader.share_read)
                batch, chars = [], 0
        if batch:
            take(batch)
        report("Encoding", 1.0)


def _texts(reader: TextReader, paths: list[str], lines: bool) -> Iterator[Text]:
    for path in paths:
        name = None if path == STDIN and len(paths) == 1 else path
        if lines:
            yield from (Text(line, name, number) for number, line in enumerate(reader.lines(path), 1))
        else:
            yield Text(reader.whole(path), name, None)
