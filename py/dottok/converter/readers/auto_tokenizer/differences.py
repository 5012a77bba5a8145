"""Finds where AutoTokenizer 5 would give other ids than a tokenizer has here, without loading transformers."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from dottok.converter.passes.lowering import lower_encoder
from dottok.converter.passes.simplify import simplify
from dottok.converter.passes.steps import Step
from dottok.converter.readers.auto_tokenizer.classes import TokenizerClass, own_code
from dottok.converter.readers.auto_tokenizer.rebuilding import (
    CHARSMAP,
    Variant,
    charsmap_of,
    class_tokens,
    roles_of,
    setting,
    templates_of,
    variant_of,
    with_steps,
)
from dottok.converter.readers.auto_tokenizer.ties import text_that_ties
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.token_templates import token_ids
from dottok.converter.spec import AddedToken, Bpe, BytesToChars, Spec, Unigram, WordPiece
from dottok.errors import brief
from dottok.format.alphabets import UTF8_BYTES, bytes_to_chars

FOLLOW = 'for the ids of AutoTokenizer, convert with --follow transformers (follow="transformers")'

_TEMPLATE_SETTINGS = ("src_lang", "legacy_behaviour", "language", "task", "predict_timestamps")
_UNKNOWN_ID_OTHERWISE = {"DebertaV2": 1}


def find_differences(spec: Spec, document: Any, cls: TokenizerClass | None, folder: ModelFolder) -> list[str]:
    """A note for each. `document` is the tokenizer.json that `spec` was read from."""
    tokens = class_tokens(spec, cls, folder)
    found = [*_token_differences(spec, tokens, cls, folder)]
    if cls and cls.variants:
        found += _pipeline_differences(
            spec, document, cls, folder, token_ids(spec) | {n: t.id for n, t in tokens.items()}
        )
    cure = FOLLOW if folder.whole_model else f"convert the folder; {FOLLOW}"
    notes = [f"{difference}; the ids here are the file's; {cure}" for difference in found]
    if code := own_code(folder):
        notes.append(
            f"auto_map: the model also has a tokenizer class of its own, {brief(code)}, which dottok never runs"
        )
    elif cls and cls.in_python:
        notes.append(f"tokenizer_class: {cls} has its rules in Python code, and ignores tokenizer.json; {cure}")
    return notes


def _token_differences(
    spec: Spec, tokens: dict[str, AddedToken], cls: TokenizerClass | None, folder: ModelFolder
) -> Iterator[str]:
    def matching(token: AddedToken) -> tuple[object, ...]:
        return token.id, token.lstrip, token.rstrip, token.single_word, token.normalized and bool(spec.normalizer)

    own = {token.name: token for token in spec.added_tokens}
    by_setting: dict[str, list[str]] = {}
    listed = {token.name for token in folder.listed_tokens()}
    roles = {token.name: role for role, token in roles_of(cls, folder).items()}
    extra = {token.name for token in folder.extra_tokens()}
    listing = "added_tokens_decoder" if folder.lists_tokens else "added_tokens.json"
    for name in tokens:
        if name not in own:
            key = listing if name in listed else roles.get(name, "additional_special_tokens" if name in extra else "")
            is_default = name not in listed and name not in extra and key not in folder.roles
            by_setting.setdefault(f"{cls}'s default {key or 'tokens'}" if is_default else key, []).append(name)
    for key, names in by_setting.items():
        yield f"{key}: transformers adds {len(names)} token(s) that tokenizer.json does not, as {brief(names[0])}"
    if lost := [name for name in own if name not in tokens]:
        yield f"{listing}: {cls} leaves out {len(lost)} added token(s) of tokenizer.json, as {brief(lost[0])}"
    if changed := [name for name in own if name in tokens and matching(own[name]) != matching(tokens[name])]:
        yield (
            f"{listing}: {len(changed)} token(s) get another id, lstrip, rstrip, single_word or normalized than in"
            f" tokenizer.json, as {brief(changed[0])}"
        )


def _pipeline_differences(
    spec: Spec, document: Any, cls: TokenizerClass, folder: ModelFolder, ids: dict[str, int]
) -> Iterator[str]:
    charsmap = charsmap_of(spec)
    variant = variant_of(cls, folder, charsmap)
    own_steps = _steps(spec)
    if _steps(with_steps(spec, variant)) != own_steps:
        switches = [key for key in cls.switches if key != CHARSMAP]
        alone_to_blame = [
            key
            for key in switches
            for value in (True, False)
            if _steps(with_steps(spec, variant_of(cls, folder, charsmap, **{key: value}))) == own_steps
        ]
        named = _settings(cls, folder, alone_to_blame or switches)
        if alone_to_blame:
            yield f"{cls} builds another normalizer or pre-tokenizer than tokenizer.json has{named}"
        else:
            yield f"{cls} ignores the normalizer and pre-tokenizer of tokenizer.json, and builds its own{named}"
    if option := _model_difference(spec, variant, cls, folder):
        yield f"{cls} builds its model with another {option} than tokenizer.json has"
    elif isinstance(spec.model, Unigram) and (text := text_that_ties(spec.model, document["model"]["vocab"])):
        yield f"{cls} rounds the scores of tokenizer.json otherwise, which changes the ids of texts such as {text!r}"
    if not (variant.keeps_templates and document.get("post_processor")):
        has_types = "token_type_ids" in (spec.model_input_names or ())
        own, built = (
            [[item if has_types else item[0] for item in template] for template in templates]
            for templates in ((spec.single_template, spec.pair_template), templates_of(variant, cls, folder, ids))
        )
        if own != built:
            named = _settings(cls, folder, [key for key in _TEMPLATE_SETTINGS if setting(cls, folder, key)])
            what = "a text" if own[0] != built[0] else "a pair of texts"
            yield f"{cls} puts other tokens or type ids around {what} than tokenizer.json does{named}"
    if cls.name == "CodeLlama" and (fill := folder.config.value.get("fill_token", "<FILL_ME>")):
        yield f"fill_token: {cls} rearranges a text that has {brief(fill)} in Python code, which no .tok can"


def _settings(cls: TokenizerClass, folder: ModelFolder, keys: list[str]) -> str:
    values = (
        f"{key}={json.dumps(setting(cls, folder, key))[:40]}" + ("" if key in folder.config.value else " by default")
        for key in dict.fromkeys(keys)
    )
    return f", from {', '.join(values)}" if keys else ""


def _steps(spec: Spec) -> list[Step]:
    """Two spellings of one pipeline come out the same."""
    steps = lower_encoder(spec.normalizer)
    return [*simplify(steps), *simplify(lower_encoder(spec.pre_tokenizer), earlier=steps)]


def _model_difference(spec: Spec, variant: Variant, cls: TokenizerClass, folder: ModelFolder) -> str | None:
    """The first option of the model that differs, and that some text would notice."""
    model, built = spec.model, variant.model
    if type(model).__name__.lower() != built["type"].lower():
        return "type"
    ids = {name: id for id, name in model.tokens.items()}
    role = roles_of(cls, folder).get("unk_token")
    stated = built.get("unk_token", built.get("unk_id"))
    name = role.name if role and stated == "{unk_token}" else stated
    unknown_id = ids.get(name, _UNKNOWN_ID_OTHERWISE.get(cls.name)) if isinstance(name, str) else name
    pairs: dict[str, tuple[object, object]] = {"unknown token": (model.unknown_id, unknown_id)}
    if isinstance(model, Bpe | Unigram):
        has_byte_tokens = any(f"<0x{byte:02X}>" in ids for byte in UTF8_BYTES)
        pairs["byte_fallback"] = (bool(model.byte_ids), built["byte_fallback"] and has_byte_tokens)
    if isinstance(model, WordPiece):
        pairs["continuing_subword_prefix"] = (model.prefix, built["continuing_subword_prefix"])
        pairs["max_input_chars_per_word"] = (model.word_chars_max, built["max_input_chars_per_word"])
    if isinstance(model, Bpe):
        pairs["fuse_unk"] = (
            model.fuse_unknown,
            built["fuse_unk"] if model.unknown_id is not None else model.fuse_unknown,
        )
        if _knows_every_character(spec, model, ids):
            del pairs["unknown token"], pairs["fuse_unk"]
        pairs["continuing_subword_prefix"] = (model.prefix, built["continuing_subword_prefix"] or "")
        pairs["end_of_word_suffix"] = (model.suffix, built["end_of_word_suffix"] or "")
        pairs["ignore_merges"] = (model.ignore_merges, built["ignore_merges"])
    return next((option for option, (own, other) in pairs.items() if own != other), None)


def _knows_every_character(spec: Spec, model: Bpe, ids: dict[str, int]) -> bool:
    if BytesToChars() in spec.pre_tokenizer:
        return all(
            bytes_to_chars(bytes([byte])) + suffix in ids for byte in UTF8_BYTES for suffix in ("", model.suffix)
        )
    return all(byte in model.byte_ids or (byte < 0x80 and chr(byte) in ids) for byte in UTF8_BYTES)
