"""`dottok encode` and `dottok count`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from dottok import Tokenizer
from dottok.calls.pieces import encode_pieces
from dottok.cli.folder_input import with_folders_listed
from dottok.cli.id_output import IdWriter, NpyWriter, TextWriter
from dottok.cli.loading import open_named
from dottok.cli.options import add_text_options, encoding_options
from dottok.cli.output import Output, format_by_suffix, is_gzip_name, output_path, writing
from dottok.cli.terminal import escaped
from dottok.cli.texts import Text, read_texts, reading, refuse_path_as_text
from dottok.errors import TokError

_BATCH_TEXTS = 1 << 15


def encode_options(command: ArgumentParser) -> None:
    add_text_options(command)
    command.add_argument("-o", "--output", metavar="OUT", help="write here; .npy and .jsonl choose the format")
    command.add_argument(
        "--format",
        choices=["ids", "tokens", "names", "jsonl", "npy"],
        help="tokens: what each reads as; names: as the vocabulary spells it (default: ids, one text a line)",
    )


def encode(arguments: Namespace) -> None:
    refuse_path_as_text(arguments)
    tokenizer = open_named(arguments)
    path, layout = output_path(arguments), arguments.format or format_by_suffix(arguments) or "ids"
    with writing(arguments) as output:
        writer: IdWriter
        if layout != "npy":
            writer = TextWriter(tokenizer, encoding_options(arguments), output, layout)
        elif path is None:
            raise TokError("a .npy cannot go to standard output; add -o OUT.npy")
        elif is_gzip_name(path):
            raise TokError("a .npy cannot be gzipped as it is written; leave out .gz, and run `gzip` on it afterwards")
        elif not output.file.seekable():
            raise TokError(f"a .npy cannot go to {path}, which is a pipe or a terminal; write it to a file")
        else:
            writer = NpyWriter(tokenizer, encoding_options(arguments), output, path)
        # A bar would tear lines of ids on the same terminal.
        _encode_all(arguments, tokenizer, writer, progress=not output.file.isatty())


def count_options(command: ArgumentParser) -> None:
    add_text_options(command)
    command.add_argument("--total", action="store_true", help="print only the sum over all texts")


def count(arguments: Namespace) -> None:
    refuse_path_as_text(arguments, folders=True)
    is_table = len(arguments.files) > 1 or any(map(os.path.isdir, arguments.files))
    arguments.files = with_folders_listed(arguments.files, arguments.encoding)
    tokenizer = open_named(arguments)
    per_line = arguments.lines or arguments.field is not None
    layout = "total" if arguments.total else "lines" if per_line else "files" if is_table else "total"
    with writing(arguments) as output:
        writer = _CountWriter(tokenizer, encoding_options(arguments), output, layout)
        _encode_all(arguments, tokenizer, writer, progress=layout != "lines" or not output.file.isatty())


def _encode_all(arguments: Namespace, tokenizer: Tokenizer, writer: IdWriter, *, progress: bool) -> None:
    batch: list[Text] = []
    contents: list[str] = []
    chars = 0

    def write_batch() -> None:
        nonlocal batch, contents, chars
        if batch:
            writer.write_batch(batch, contents)
        batch, contents, chars = [], [], 0

    with reading(arguments, "Encoding", progress=progress) as reader:
        for text in read_texts(arguments, reader):
            if not isinstance(text.content, str):
                write_batch()
                writer.write_long(text, encode_pieces(tokenizer, text.content, **encoding_options(arguments)))
                continue
            batch.append(text)
            contents.append(text.content)
            chars += len(text.content)
            if chars >= writer.batch_chars or len(batch) >= _BATCH_TEXTS:
                write_batch()
        write_batch()
    writer.finish()


class _CountWriter:
    """`lines` has a number for each text, `files` a table with their sum, and `total` only the sum."""

    batch_chars = NpyWriter.batch_chars

    def __init__(self, tokenizer: Tokenizer, options: dict[str, Any], output: Output, layout: str) -> None:
        self._tokenizer, self._options, self._output, self._layout = tokenizer, options, output, layout
        self._files: list[tuple[int, str | None]] = []
        self._total = 0

    def write_batch(self, batch: list[Text], contents: list[str]) -> None:
        if len(contents) == 1:  # This spares a short run the import of numpy.
            self._add(batch, [self._tokenizer.count(contents[0], **self._options)])
        else:
            starts = self._tokenizer.encode_batch_to_numpy(contents, **self._options)[1]
            self._add(batch, (starts[1:] - starts[:-1]).tolist())

    def write_long(self, text: Text, runs: Iterable[Any]) -> None:
        self._add([text], [sum(map(len, runs))])

    def finish(self) -> None:
        if self._layout == "files":
            for number, path in [*self._files, (self._total, "total")]:
                print(f"{number:>{len(str(self._total))}} {escaped(str(path))}")
        elif self._layout == "total":
            print(self._total)

    def _add(self, texts: list[Text], counts: list[int]) -> None:
        self._total += sum(counts)
        if self._layout == "lines":
            self._output.write("".join([f"{number}\n" for number in counts]))
        elif self._layout == "files":
            self._files += zip(counts, (text.path for text in texts), strict=True)
