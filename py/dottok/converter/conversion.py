"""One conversion from start to end: check the arguments, read the source, write the file."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping, Sequence

from dottok.converter.chat import check_source
from dottok.converter.readers.auto_tokenizer.followed import FOLLOWED, read_followed
from dottok.converter.readers.recognition import read_source
from dottok.converter.sources import Source, gguf_header, holds_tok, load_source
from dottok.converter.spec.names import token_names
from dottok.converter.writer import write
from dottok.converter.writer.rewriting import rewrite
from dottok.errors import TokError
from dottok.format import MAGIC
from dottok.format.packing import packed_for, unpacked
from dottok.system.atomic import write_atomically
from dottok.system.outputs import check_replaceable
from dottok.system.progress import progress_bar


def convert(
    source: str | os.PathLike[str] | Source,
    output: str | os.PathLike[str] | None = None,
    *,
    pattern: str | None = None,
    control: Iterable[str] = (),
    special_tokens: Iterable[str] | Mapping[str, int | None] = (),
    revision: str | None = None,
    subfolder: str | None = None,
    follow: str | None = None,
    chat_template: str | None = None,
    reply_edges: Sequence[Mapping[str, object]] | None = None,
) -> bytes:
    """Converts a source to a .tok, and writes it to `output` if that is given.

    The source is a tokenizer file, a GGUF, a model folder, a Hub id, `ollama:NAME` or `openai:NAME`. `subfolder` is
    where in a model its tokenizer is. With `follow="transformers"` the ids are those of `AutoTokenizer`.
    `control` names further tokens that untrusted text must never produce. `revision` is a Hub branch, tag or commit.
    `pattern` says how text is split where the source doesn't: a family's name, or for a rank file also a regex.
    A rank file takes `special_tokens`: names with their ids, or names alone, which follow the highest id in order.
    `chat_template` is Jinja source to store in place of the model's own templates.
    `reply_edges` describe what the model writes in its replies and the template doesn't show.
    """
    texts = {"pattern": pattern, "revision": revision, "subfolder": subfolder, "follow": follow}
    for name, value in (*texts.items(), ("chat_template", chat_template)):
        if not isinstance(value, str | None):
            raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    if chat_template is not None:
        check_source(chat_template)
    if follow not in (None, FOLLOWED):
        raise TokError(f"follow={follow!r} is not known; give {FOLLOWED!r}, or leave it out")
    if follow and (pattern is not None or special_tokens):
        raise TokError(
            "--pattern and --special are for sources that leave them open; with --follow, transformers decides"
        )
    control_names = token_names(control, "control")
    given_ids = special_tokens if isinstance(special_tokens, Mapping) else {}
    special_ids = {
        name: None if (id := given_ids.get(name)) is None else operator.index(id)
        for name in token_names(special_tokens, "special_tokens")
    }
    if not isinstance(source, Source):
        source = load_source(source, revision, subfolder)
    if output is not None:
        _check_output(os.fspath(output), source)

    with progress_bar() as report:
        try:
            report("Reading", 0.0)
            if holds_tok(source.data):
                if pattern is not None or special_ids or control_names or follow:
                    raise TokError(
                        "--pattern, --special, --control and --follow need the tokenizer's source, not a .tok"
                    )
                data = rewrite(unpacked(source.data), chat_template, reply_edges)
            else:
                spec, check = read_followed(source) if follow else (read_source(source, pattern, special_ids), None)
                spec.control += control_names
                spec.reply_edges = reply_edges
                if chat_template is not None:
                    spec.chat_templates = {"default": chat_template}
                data = write(spec, report)
                if check:
                    check(data)
        except TokError as error:
            raise TokError(f"{source.label}: {error}") from None
    if output is not None:
        write_atomically(output, packed_for(os.fspath(output), data))
    return data


def _check_output(path: str, source: Source) -> None:
    """A slip of the hand must not cost the user the source, or its settings."""
    if os.path.isfile(path) and not holds_tok(source.data):
        with open(path, "rb") as file:
            start = file.read(max(map(len, inputs := [source.data, *source.companions.values()])))
        if (start and start in inputs) or start.startswith(gguf_header.MAGIC):
            raise TokError(f"{path} is one of the source's own files; write the .tok under another name")
    check_replaceable(path, MAGIC, ".tok", ".tok.gz")
