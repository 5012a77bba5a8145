"""Where a command's result goes: standard output, or a file that appears only once it is complete."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import BinaryIO, NamedTuple, cast

from dottok.cli.loading import named_source
from dottok.errors import TokError
from dottok.format.container import is_tok
from dottok.system.atomic import replacing_together

_FORMAT_BY_SUFFIX = {".npy": "npy", ".jsonl": "jsonl", ".ndjson": "jsonl"}


class Output(NamedTuple):
    file: BinaryIO
    #: Opens a second file, which appears together with the first.
    open_beside: Callable[[str], BinaryIO]

    def write(self, text: str) -> None:
        """Standard output is unbuffered under `python -u`, and may then take only part of the data."""
        rest = memoryview(text.encode())
        while rest:
            rest = rest[self.file.write(rest) or 0 :]


def output_path(arguments: Namespace) -> str | None:
    path: str | None = getattr(arguments, "output", None)
    return None if path == "-" else path


def format_by_suffix(arguments: Namespace) -> str | None:
    name = (output_path(arguments) or "").lower().removesuffix(".gz")
    return _FORMAT_BY_SUFFIX.get(os.path.splitext(name)[1])


def is_gzip_name(path: str) -> bool:
    return path.lower().endswith(".gz")


@contextmanager
def writing(arguments: Namespace) -> Iterator[Output]:
    path = output_path(arguments)
    inputs = [source for source in [*arguments.files, named_source(arguments)] if source and os.path.exists(source)]
    with replacing_together() as open_draft:

        def open_output(target: str) -> BinaryIO:
            if os.path.exists(target) and any(os.path.samefile(target, source) for source in inputs):
                raise TokError(f"{target} is also an input; write to another file")
            if os.path.isfile(target) and _holds_model(target):
                raise TokError(f"{target} is a tokenizer or a model; write to another file")
            return open_draft(target)

        file = sys.stdout.buffer if path is None else open_output(path)
        with _gzipping(file) if path and is_gzip_name(path) else nullcontext(file) as stream:
            yield Output(stream, open_output)


def _holds_model(path: str) -> bool:
    with open(path, "rb") as file:
        start = file.read(8)
    return is_tok(start) or (start.startswith(b"GGUF") and 0 in start)


def _gzipping(file: BinaryIO) -> BinaryIO:
    """With no name and no time in its header, so that the same input gives the same bytes."""
    import gzip

    return cast(BinaryIO, gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0))


def json_start(path: str | None, line: int | None) -> str:
    """The start of a text's record in JSON Lines: where the text came from, up to the next key."""
    import json

    return "{" + ("" if path is None else f'"file":{json.dumps(path)},') + ("" if line is None else f'"line":{line},')


def json_characters(text: str) -> str:
    """A JSON string without its quotes."""
    return json_line(text)[1:-1]


def json_line(value: object) -> str:
    """It stays one line to every reader, and is safe to show on a terminal."""
    import json
    import re

    spelled = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    unsafe = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", spelled)
