"""Divides the input into texts: an argument, whole files, lines, or one field of JSON Lines."""

from __future__ import annotations

import os
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from dottok.cli.byte_input import STDIN, label_of
from dottok.cli.text_input import TextReader
from dottok.errors import TokError, brief
from dottok.system.progress import progress_bar

_FIELDS_SHOWN = 10


class Text(NamedTuple):
    #: A long text comes in pieces, which must be used up before the next text is asked for.
    content: str | Iterator[str]
    path: str | None
    line: int | None

    def pieces(self) -> Iterator[str]:
        return iter([self.content]) if isinstance(self.content, str) else self.content


def place(path: str | None, line: int | None) -> str:
    """For a message."""
    return label_of(path or STDIN) + ("" if line is None else f", line {line}")


@contextmanager
def reading(arguments: Namespace, stage: str, *, progress: bool) -> Iterator[TextReader]:
    """A reader for the files that the options name, with a progress bar where their size is known."""
    reader = TextReader(arguments.files or [STDIN], arguments.encoding)
    with progress_bar(wanted=progress and reader.total_bytes > 0) as report:
        reader.on_progress = lambda share: report(stage, share)
        yield reader


def input_paths(arguments: Namespace) -> list[tuple[str, str | None]]:
    """Each file to open, and its name in the output: none for standard input alone."""
    paths = arguments.files or [STDIN]
    return [(path, None if paths == [STDIN] else path) for path in paths]


def refuse_path_as_text(arguments: Namespace, *, folders: bool = False) -> None:
    text = arguments.text
    if text is None or arguments.has_separator or not (os.path.isfile(text) or (folders and os.path.isdir(text))):
        return
    kind = "file" if os.path.isfile(text) else "folder"
    raise TokError(f"{text} is also a {kind}; to read it, put -f before its name, and to mean the text itself, put --")


def read_texts(arguments: Namespace, reader: TextReader) -> Iterator[Text]:
    if arguments.text is not None:
        if arguments.files:
            raise TokError("give either TEXT or -f FILE, not both")
        if arguments.lines or arguments.field is not None:
            raise TokError("--lines and --field are for files and pipes; to read a file, put -f before its name")
        yield Text(reader.argument(arguments.text), None, None)
        return
    for path, name in input_paths(arguments):
        with reader.open(path) as file:
            pieces = reader.pieces(file, path)
            if arguments.field is not None:
                for value, line in field_values(pieces, name, arguments.field, str):
                    yield Text(value, name, line)
            elif arguments.lines:
                yield from lines_of(_warning_of_cr(pieces, name), name)
            else:
                yield whole_text(pieces, name)


def whole_text(pieces: Iterator[str], path: str | None) -> Text:
    start = list(islice(pieces, 2))
    return Text(chain(start, pieces) if len(start) == 2 else "".join(start), path, None)


def _warning_of_cr(pieces: Iterable[str], path: str | None) -> Iterator[str]:
    """In text a CR alone may be meant as it is, so it ends no line."""
    has_cr = has_lf = False
    for piece in pieces:
        has_cr, has_lf = has_cr or "\r" in piece, has_lf or "\n" in piece
        yield piece
    if has_cr and not has_lf:
        cure = "if its lines end in CR, pipe it through `tr '\\r' '\\n'`"
        warnings.warn(f"{place(path, None)} has CR but no LF, so it is one line; {cure}", stacklevel=1)


def lines_of(pieces: Iterator[str], path: str | None, *, cr_ends_line: bool = False) -> Iterator[Text]:
    """Lines without their LF or CRLF. One that outlasts a whole piece is a long text."""
    pieces = _with_whole_crlf(pieces)
    if cr_ends_line:
        pieces = (piece.replace("\r", "\n") for piece in pieces)
    put_back: list[str] = []

    def rest_of_line(start: str) -> Iterator[str]:
        yield start
        for piece in pieces:
            before, line_end, after = piece.partition("\n")
            yield before
            if line_end:
                put_back.append(after)
                return

    number, unfinished = 0, ""
    while (piece := put_back.pop() if put_back else next(pieces, None)) is not None:
        if unfinished and "\n" not in piece:
            number += 1
            yield Text(rest_of_line(unfinished + piece), path, number)
            unfinished = ""
            continue
        *lines, unfinished = (unfinished + piece).split("\n")
        for line in lines:
            number += 1
            yield Text(line, path, number)
    if unfinished:
        yield Text(unfinished, path, number + 1)


def _with_whole_crlf(pieces: Iterable[str]) -> Iterator[str]:
    """Turns CRLF into LF, also where a piece ends between the two."""
    held = ""
    for piece in pieces:
        text = (held + piece).replace("\r\n", "\n")
        held = "\r" if text.endswith("\r") else ""
        yield text.removesuffix("\r")
    if held:
        yield held


def records_of(pieces: Iterator[str], path: str | None, **decoding: Any) -> Iterator[tuple[Any, int | None]]:
    """Each record of JSON Lines, and its line."""
    import json

    for text in lines_of(pieces, path, cr_ends_line=True):
        # Files that were joined with `cat` keep their BOMs.
        line = "".join(text.pieces()).removeprefix("\ufeff")
        if not line or line.isspace():
            continue
        try:
            record = json.loads(line, **decoding)
        except TokError as error:
            raise TokError(f"{place(path, text.line)}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise TokError(f"{place(path, text.line)}: {_syntax_fault(line, error)}") from None
        yield record, text.line


def field_values(pieces: Iterator[str], path: str | None, field: str, kind: type) -> Iterator[tuple[Any, int | None]]:
    for record, line in records_of(pieces, path):
        if not (isinstance(record, dict) and isinstance(record.get(field), kind)):
            raise TokError(f"{place(path, line)}: {_record_fault(record, field, kind)}")
        yield record[field], line


_NOT_JSON_LINES = "JSON Lines has one record a line; `jq -c .` puts an object on one, and `jq -c '.[]'` a list's"


def _syntax_fault(line: str, error: Exception) -> str:
    from json import JSONDecodeError

    if not isinstance(error, JSONDecodeError):
        return "the record is nested too deeply, or has too long a number"
    whole_document = line.lstrip().startswith("[") or line.strip() == "{"
    cure = _NOT_JSON_LINES if whole_document else "mend or remove the line"
    return f"not valid JSON at column {error.pos + 1} ({error.msg.removesuffix(' at')}); {cure}"


def _record_fault(record: object, field: str, kind: type) -> str:
    if not isinstance(record, dict):
        return f"the record is {brief(record)}; {_NOT_JSON_LINES}"
    if field in record:
        return f"the field {field!r} is {brief(record[field])}, not {'a string' if kind is str else 'a list of ids'}"
    others = ", ".join(map(brief, islice(record, _FIELDS_SHOWN))) + ", ..." * (len(record) > _FIELDS_SHOWN)
    return f"the record has no field {field!r}; it has {others or 'none'}"
