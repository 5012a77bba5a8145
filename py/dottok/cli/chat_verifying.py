"""For `dottok verify --against`: conversations beside `transformers`, which is not a dependency."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from dottok import Tokenizer
from dottok.cli.chat_samples import Conversation, conversations
from dottok.cli.terminal import escaped
from dottok.errors import TokError
from dottok.format import Container, Kind
from dottok.format.metadata import parse_metadata

_DIFFERENCES_SHOWN = 5
_FAILURE = "an error"


def verify_chat(tokenizers: list[Tokenizer], source: str, revision: str | None) -> None:
    """`tokenizers` are one file on each backend."""
    metadata = parse_metadata(bytes(Container.from_bytes(tokenizers[0].to_bytes(), [Kind.METADATA])[Kind.METADATA]))
    if not metadata["chat_templates"]:
        return
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        transformers = import_module("transformers")
    except ImportError:
        print("To compare the chat template too: pip install 'transformers>=5'")
        return
    reference, has_vocabulary = _reference(transformers, source, revision, metadata)

    samples = list(conversations())
    differences = []
    for sample in samples:
        for tokenize in (False, True)[: 1 + has_vocabulary]:
            # A second try passes over a change of the time between the two renders.
            compare = partial(_difference, tokenizers, reference, sample, tokenize)
            if difference := compare() and compare():
                differences.append(f"{sample.name}: {difference}")
                break
    for difference in differences[:_DIFFERENCES_SHOWN]:
        print(escaped(difference))
    if differences:
        raise TokError(f"{len(differences)} of {len(samples)} conversations differ; is this the source's own template?")
    same = "text and ids" if has_vocabulary else "text"
    print(f"ok: native, wasm and transformers give the same {same} on {len(samples)} conversations")


def _reference(transformers: Any, source: str, revision: str | None, metadata: dict[str, Any]) -> tuple[Any, bool]:
    """The source as `transformers` loads it. Where it can't, or finds no template, it renders the file's own."""
    place = os.path.dirname(os.path.abspath(source)) if os.path.isfile(source) else source
    try:
        reference = transformers.AutoTokenizer.from_pretrained(place, revision=revision, trust_remote_code=False)
        has_vocabulary = True
    except Exception:  # It raises all kinds.
        models = import_module("tokenizers")
        empty = models.Tokenizer(models.models.WordLevel({"": 0}, ""))
        reference = transformers.PreTrainedTokenizerFast(tokenizer_object=empty, **metadata["special_tokens"])
        has_vocabulary = False
    reference.chat_template = reference.chat_template or metadata["chat_templates"]
    return reference, has_vocabulary


def _difference(tokenizers: list[Tokenizer], reference: Any, sample: Conversation, tokenize: bool) -> str | None:
    options = {**sample.options, "tokenize": tokenize}
    render = partial(reference.apply_chat_template, sample.messages, return_dict=False, **options, **sample.variables)
    theirs = _outcome(render, Exception)
    for tokenizer in tokenizers:
        render = partial(tokenizer.apply_chat_template, sample.messages, variables=sample.variables, **options)
        if (ours := _outcome(render, TokError)) != theirs:
            at = next((index for index, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), None)
            at = min(len(ours), len(theirs)) if at is None else at
            return f"from place {at}, dottok gives {ours[at : at + 30]!r} and transformers {theirs[at : at + 30]!r}"
    return None


def _outcome(render: Callable[[], Any], failure: type[Exception]) -> Any:
    try:
        return render()
    except failure:
        return _FAILURE
