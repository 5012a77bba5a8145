"""Opens the tokenizer that a command line names."""

from __future__ import annotations

import os
from argparse import Namespace
from functools import partial
from typing import Literal

from dottok import Tokenizer
from dottok.cli.options import source_options
from dottok.cli.terminal import tell
from dottok.errors import TokError

VARIABLE = "DOTTOK_TOKENIZER"
HOW_TO_NAME = f"name a tokenizer with -t SOURCE or {VARIABLE}"


def named_source(arguments: Namespace) -> str | None:
    source: str | None = arguments.tokenizer
    return os.environ.get(VARIABLE) or None if source is None else source


def open_named(arguments: Namespace) -> Tokenizer:
    """What `add_tokenizer_options` has read: any source that `convert` takes, or else the embedded GPT-2."""
    source, options = named_source(arguments), source_options(arguments)
    if source is None:
        if any(options.values()):
            raise TokError(f"--pattern, --revision, --subfolder and --follow describe a source; {HOW_TO_NAME}")
        tell("note", f"using the embedded GPT-2; {HOW_TO_NAME}")
        return Tokenizer.default(backend=arguments.backend)
    try:
        return open_source(source, arguments.backend, **options)
    except (TokError, OSError) as error:
        if arguments.tokenizer is None:
            raise TokError(f"{VARIABLE} is {source}: {getattr(error, 'strerror', None) or error}") from None
        raise


def open_source(source: str, backend: Literal["native", "wasm"] = "native", **options: str | None) -> Tokenizer:
    # Importing the converter would take longer than most commands do.
    if source.endswith((".tok", ".tok.gz")) and os.path.isfile(source) and not any(options.values()):
        return open_tokenizer(source, backend)
    from dottok.converter.cache import open_converted

    return open_converted(source, options.pop("revision", None), partial(Tokenizer, backend=backend), **options)


def open_tokenizer(path: str, backend: Literal["native", "wasm"] = "native") -> Tokenizer:
    """For the commands that are about a .tok itself."""
    if os.path.isdir(path) or not (os.path.exists(path) or path.endswith(".tok")):
        raise TokError(f"{path} is no .tok file; for a model folder or Hub id, run `dottok convert {path} -o X.tok`")
    try:
        return Tokenizer.from_file(path, backend=backend)
    except TokError as error:
        raise TokError(f"{path}: {error}") from None
