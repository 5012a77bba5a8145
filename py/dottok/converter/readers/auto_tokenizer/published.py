"""What a model's publisher set in the files beside its tokenizer.json, as changes to that document."""

from __future__ import annotations

from typing import Any

from dottok.converter.readers.auto_tokenizer.classes import TokenizerClass, own_code
from dottok.converter.readers.auto_tokenizer.mistral import has_wrong_regex, with_right_regex
from dottok.converter.readers.auto_tokenizer.rebuilding import (
    charsmap_of,
    class_tokens,
    templates_of,
    variant_of,
)
from dottok.converter.readers.auto_tokenizer.switches import switched_steps
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.token_templates import token_ids
from dottok.converter.readers.tokenizer_json import read_tokenizer_json
from dottok.converter.spec import AddedToken, Spec, Template
from dottok.errors import TokError

#: Of the classes whose rules are Python code, those that have a reader of their own. A tokenizer.json can say the same.
KNOWN_IN_PYTHON = ("M2M100", "Marian", "Siglip", "SpeechT5", "Wav2Vec2CTC")
#: Their tokenizer.json is only used by transformers.js, or by version 4, and needs no more than its own steps.
_PORTED = (*KNOWN_IN_PYTHON, "BlenderbotSmall", "Esm", "Vits")
_WHISPER_SETTINGS = ("language", "task", "predict_timestamps")
_FLAGS = ("special", "control", "normalized", "single_word", "lstrip", "rstrip")


def read_published(document: Any, cls: TokenizerClass | None, folder: ModelFolder) -> tuple[Spec, dict[str, Any]]:
    """The tokenizer, and the entries of the document that were replaced for it. A file named alone stays as it is."""
    spec = read_tokenizer_json(document)
    if not folder.whole_model:
        return spec, {}
    if cls and cls.in_python and cls.name not in _PORTED and not own_code(folder):
        raise TokError(
            f"{cls} has its rules in Python code, which tokenizer.json can't hold and dottok has no reader for;"
            " for the ids of that file, name it alone"
        )
    changes = switched_steps(document, cls, folder) if cls else {}
    if has_wrong_regex(spec, folder) and folder.config["fix_mistral_regex"].value is not False:
        changes["pre_tokenizer"] = with_right_regex(changes.get("pre_tokenizer", document["pre_tokenizer"]))
    tokens = _tokens(spec, cls, folder)
    if tokens != spec.added_tokens:
        changes["added_tokens"] = [
            {"id": token.id, "content": token.name, **{flag: getattr(token, flag) for flag in _FLAGS}}
            for token in tokens
        ]
    if cls and _chooses_template(cls, folder):
        ids = token_ids(spec) | {token.name: token.id for token in tokens}
        templates = templates_of(variant_of(cls, folder, charsmap_of(spec)), cls, folder, ids)
        if templates != [spec.single_template, spec.pair_template]:
            changes["post_processor"] = _post_processor(*templates)
    return (read_tokenizer_json(document | changes, model=spec.model) if changes else spec), changes


def splits_special_tokens(folder: ModelFolder) -> bool:
    return folder.whole_model and bool(folder.config["split_special_tokens"].value)


def stop_matching_special_tokens(spec: Spec) -> None:
    for token in spec.added_tokens:
        token.pattern = "" if token.special else token.pattern


def _tokens(spec: Spec, cls: TokenizerClass | None, folder: ModelFolder) -> list[AddedToken]:
    """The file's, with the flags that the config lists for them, and then those that only the configs have."""
    tokens = class_tokens(spec, cls, folder, keeps_files=True)
    for own in spec.added_tokens:
        tokens[own.name].special |= own.special
        tokens[own.name].control = own.control
    return list(tokens.values())


def _chooses_template(cls: TokenizerClass, folder: ModelFolder) -> bool:
    """A translation model's file has the template of its last call, or one with no language at all."""
    if cls.name == "Whisper":
        return any(folder.config[key].value for key in _WHISPER_SETTINGS)
    return bool(cls.variants) and "{src_lang}" in variant_of(cls, folder, b"").templates[0]


def _post_processor(single: Template, pair: Template) -> dict[str, Any]:
    def spelled(template: Template) -> list[dict[str, Any]]:
        kinds = {str: "Sequence", int: "SpecialToken"}
        return [{kinds[type(item)]: {"id": str(item), "type_id": type_id}} for item, type_id in template]

    ids = [item for item, _ in single + pair if isinstance(item, int)]
    special_tokens = {str(id): {"id": str(id), "ids": [id], "tokens": [str(id)]} for id in ids}
    return {
        "type": "TemplateProcessing",
        "single": spelled(single),
        "pair": spelled(pair),
        "special_tokens": special_tokens,
    }
