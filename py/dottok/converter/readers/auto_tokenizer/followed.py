"""`--follow transformers`: converts the tokenizer that AutoTokenizer builds, by asking that library."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dottok.converter.readers.auto_tokenizer.mistral import has_wrong_regex
from dottok.converter.readers.auto_tokenizer.published import KNOWN_IN_PYTHON, stop_matching_special_tokens
from dottok.converter.readers.file_content import json_of
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.model_settings import LENGTH_MAX, add_model_settings, add_word_ends
from dottok.converter.readers.recognition import read_source
from dottok.converter.readers.tokenizer_json import read_tokenizer_json
from dottok.converter.sources import Source, gguf_header
from dottok.converter.sources.folder import load_file
from dottok.converter.spec import NO_ID, Spec
from dottok.engine.core import Core
from dottok.errors import TokError, brief
from dottok.format import Setting

FOLLOWED = "transformers"

#: Some classes do more in Python than their pipeline says. These texts catch that.
_PROBES = ("Hello, world!", " It's 2024:\n\tnaïve  CAFÉ, 東京 🙂 ", "")
_ROLE_IDS = (Setting.BOS_ID, Setting.EOS_ID, Setting.PAD_ID, Setting.UNK_ID)


def load_auto_tokenizer(source: Source) -> Any:
    """Never runs a model's own code."""
    if source.place is None or source.data.startswith(gguf_header.MAGIC):
        raise TokError("--follow transformers needs a model's folder or Hub id, and not one file; or leave it out")
    try:
        import transformers
    except ImportError:
        raise TokError("following transformers needs an extra: pip install 'dottok[transformers]'") from None
    if int(transformers.__version__.partition(".")[0]) < 5:
        raise TokError(
            f"transformers {transformers.__version__} is too old to follow: pip install 'dottok[transformers]'"
        )
    name, commit, subfolder = source.place
    try:
        return transformers.AutoTokenizer.from_pretrained(
            name, revision=commit, subfolder=subfolder, trust_remote_code=False
        )
    except Exception as error:
        reason = " ".join(str(error).split())
        if "trust_remote_code" in reason:
            reason = "it needs the model's own code, which dottok never runs"
        raise TokError(f"AutoTokenizer can't load this model ({reason[:200]}); convert it without --follow") from error


def read_followed(source: Source) -> tuple[Spec, Callable[[bytes], None]]:
    """The Spec, and a check to run on the file that is written from it."""
    tokenizer = load_auto_tokenizer(source)
    name = type(tokenizer).__name__
    if hasattr(tokenizer, "backend_tokenizer"):
        spec = _read_backend(tokenizer, ModelFolder(source))
    elif name == "MistralCommonBackend":
        spec = read_source(load_file(tokenizer._tokenizer_path, source.label), None, {})
    elif name.removesuffix("Tokenizer") in KNOWN_IN_PYTHON:
        # These classes ignore a tokenizer.json, if the model has one.
        path = getattr(tokenizer, "spm_file", None) or getattr(tokenizer, "vocab_file", None)
        own = replace(load_file(Path(path), source.label), whole_model=True) if path else source
        spec = read_source(own, None, {})
    else:
        raise TokError(f"{name} has its rules in Python code, and dottok has no reader for them; it can't be followed")

    spec.special_tokens = {role: text for role, text in tokenizer.special_tokens_map.items() if isinstance(text, str)}
    for role, setting in zip(("bos_token", "eos_token", "pad_token", "unk_token"), _ROLE_IDS, strict=True):
        id = getattr(tokenizer, f"{role}_id")
        spec.settings[setting] = NO_ID if id is None else id
    spec.extra_special_tokens = [str(token) for token in getattr(tokenizer, "extra_special_tokens", ())]
    if tokenizer.model_max_length < LENGTH_MAX:
        spec.model_max_length = int(tokenizer.model_max_length)
    spec.model_input_names = list(tokenizer.model_input_names)
    spec.settings[Setting.PAD_SIDE] = int(tokenizer.padding_side == "left")
    if getattr(tokenizer, "split_special_tokens", False) or name == "MistralCommonBackend":
        stop_matching_special_tokens(spec)
    return spec, partial(_check, tokenizer)


def _read_backend(tokenizer: Any, folder: ModelFolder) -> Spec:
    if type(tokenizer).__name__ == "SeamlessM4TTokenizer":
        tokenizer("")  # It starts with the target language's template, and a call sets the source's.
    try:
        document = json_of(tokenizer.backend_tokenizer.to_str())
    except TokError:
        raise
    except Exception:
        raise TokError(f"{type(tokenizer).__name__} has a step in Python code; convert it without --follow") from None
    # The library prints the scores that it holds, so they must be read back exactly.
    spec = read_tokenizer_json(document, exact_scores=True)
    add_model_settings(spec, folder, None)
    if type(tokenizer).__name__ == "CLIPTokenizer":
        add_word_ends(spec)
    if has_wrong_regex(spec, folder):
        spec.notes.append(
            "AutoTokenizer keeps a regex that this model of Mistral's was not trained with; leave out --follow"
        )
    if fill := getattr(tokenizer, "fill_token", None):
        spec.notes.append(f"fill_token: transformers rearranges a text that has {brief(fill)}, which no .tok can")
    return spec


def _check(tokenizer: Any, data: bytes) -> None:
    core = Core(data)
    for text in _PROBES:
        try:
            expected = tokenizer(text)["input_ids"]
        except Exception:
            # The classes for documents take words with their boxes, and no plain text.
            continue
        if core.encode(text, None, 0, False) != list(expected):
            raise TokError(
                f"{type(tokenizer).__name__} does more in Python code than dottok can follow: the ids of {text!r}"
                " differ; convert it without --follow for the ids of its files"
            )
