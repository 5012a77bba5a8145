"""For `dottok verify --against`: conversations beside `transformers`, which is not a dependency."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from typing import Any

from dottok import Tokenizer
from dottok.cli.chat_samples import Conversation, conversations
from dottok.cli.terminal import escaped
from dottok.converter.readers.auto_tokenizer.followed import load_auto_tokenizer
from dottok.converter.sources import Source, load_source
from dottok.errors import TokError
from dottok.format import Container, Kind
from dottok.format.metadata import parse_metadata

_DIFFERENCES_SHOWN = 5
_FAILURE = "an error"


def verify_chat(tokenizers: list[Tokenizer], source: str, revision: str | None, subfolder: str | None) -> None:
    """`tokenizers` are one file on each backend, whose `encode` is verified and so gives the expected ids."""
    metadata = parse_metadata(bytes(Container.from_bytes(tokenizers[0].to_bytes(), [Kind.METADATA])[Kind.METADATA]))
    if not metadata["chat_templates"]:
        return
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if find_spec("transformers") is None:
        print("To compare the chat template too: pip install 'dottok[transformers]'")
        return
    reference = _reference(load_source(source, revision, subfolder), metadata)

    samples = list(conversations())
    differences = []
    for sample in samples:
        # A second try passes over a change of the time between the two renders.
        if difference := _difference(tokenizers, reference, sample) and _difference(tokenizers, reference, sample):
            differences.append(f"{sample.name}: {difference}")
    for difference in differences[:_DIFFERENCES_SHOWN]:
        print(escaped(difference))
    if differences:
        raise TokError(f"{len(differences)} of {len(samples)} conversations differ; is this the source's own template?")
    print(f"ok: native, wasm and transformers give the same text and ids on {len(samples)} conversations")


def _reference(source: Source, metadata: dict[str, Any]) -> Any:
    """The source as `transformers` loads it. Where it can't, or finds no template, it renders the file's own."""
    try:
        reference = load_auto_tokenizer(source)
    except TokError:
        library = import_module("tokenizers")
        empty = library.Tokenizer(library.models.WordLevel({"": 0}, ""))
        roles = metadata["special_tokens"]
        reference = import_module("transformers").PreTrainedTokenizerFast(tokenizer_object=empty, **roles)
    reference.chat_template = reference.chat_template or metadata["chat_templates"]
    return reference


def _difference(tokenizers: list[Tokenizer], reference: Any, sample: Conversation) -> str | None:
    messages, options, variables = sample.messages, sample.options, sample.variables

    def render(**given: Any) -> Any:
        return _outcome(
            partial(reference.apply_chat_template, messages, tokenize=False, **given, **variables), Exception
        )

    text = render(**options)
    if options.get("tools") and text is not _FAILURE and text == render(**{**options, "tools": None}):
        # Tools that would vanish may be refused, so the rest is compared without them.
        options = {**options, "tools": None}
    ids = text if text is _FAILURE else tokenizers[0].encode(text, add_special_tokens=False)
    for tokenizer, (tokenize, theirs) in product(tokenizers, [(False, text), (True, ids)]):
        asked: dict[str, Any] = {**options, "variables": variables, "tokenize": tokenize}
        if (ours := _outcome(partial(tokenizer.apply_chat_template, messages, **asked), TokError)) != theirs:
            shorter = min(len(ours), len(theirs))
            at = next((index for index in range(shorter) if ours[index] != theirs[index]), shorter)
            return f"from place {at}, dottok gives {ours[at : at + 30]!r} and transformers {theirs[at : at + 30]!r}"
    return None


def _outcome(render: Callable[[], Any], failure: type[Exception]) -> Any:
    try:
        return render()
    except failure:
        return _FAILURE
