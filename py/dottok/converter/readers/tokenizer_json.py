"""Hugging Face's tokenizer.json: version "1.0" with its old spellings, and the "2.0" dialect."""

from __future__ import annotations

import warnings
from typing import Any

from dottok.converter.readers.json_components import (
    read_decoder,
    read_normalizer,
    read_piece_normalizer,
    read_pre_tokenizer,
)
from dottok.converter.readers.json_models import read_model
from dottok.converter.readers.json_templates import read_post_processor
from dottok.converter.readers.json_values import Node
from dottok.converter.spec import AddedToken, BytesToChars, Model, Spec
from dottok.errors import brief
from dottok.format import Setting

_SIDES = {"Right": 0, "Left": 1}


def read_tokenizer_json(document: Any, *, exact_scores: bool = False, model: Model | None = None) -> Spec:
    """`document` is parsed JSON, with `JsonFloat` for numbers that came from a file. `model` may be read already."""
    root = Node(document)
    is_version_2 = root["version"].choice({"1.0": False, "2.0": True}, "1.0")
    model = model or read_model(root["model"], exact_scores=exact_scores or is_version_2)
    spec = Spec(
        source="tokenizer.json",
        model=model,
        added_tokens=_added_tokens(root["added_tokens"], model),
        normalizer=read_normalizer(root["normalizer"]),
        pre_tokenizer=read_pre_tokenizer(root["pre_tokenizer"]),
        decoder=read_decoder(root["decoder"]),
        settings=_settings(root["padding"], root["truncation"]),
    )
    read_post_processor(root["post_processor"], spec)
    if is_version_2:
        spec.pre_tokenizer[:0] = read_piece_normalizer(root["piece_normalizer"])
        if root["model"]["byte_level"].flag(False):
            spec.pre_tokenizer.append(BytesToChars())
        spec.special_tokens = _roles(root["role_to_token"])
    return spec


def _added_tokens(node: Node, model: Model) -> list[AddedToken]:
    """Gives out ids as the reference does, which ignores those in the file."""
    ids = {name: token_id for token_id, name in model.tokens.items()}
    next_id = len(model.tokens)
    tokens: dict[str, AddedToken] = {}
    moved: list[str] = []
    for item in node.items() if node else []:
        name = item["content"].text()
        if not name:
            continue
        if name not in ids:
            if next_id in model.tokens:
                item.fail(
                    f"{brief(name)} would get the id {next_id}, which {brief(model.tokens[next_id])} has in this "
                    "sparse vocabulary; list it in the model's vocab too"
                )
            ids[name] = next_id
            next_id += 1
        if item["id"].count(ids[name]) != ids[name]:
            moved.append(f"{brief(name)} gets {ids[name]}, not {item['id'].count()}")
        special = item["special"].flag(False)
        tokens[name] = AddedToken(
            ids[name],
            name,
            special=special or (name in tokens and tokens[name].special),
            control=item["control"].flag(False),
            normalized=item["normalized"].flag(not special),
            single_word=item["single_word"].flag(False),
            lstrip=item["lstrip"].flag(False),
            rstrip=item["rstrip"].flag(False),
        )
    if moved:
        message = f"as in tokenizers, {len(moved)} added token(s) get another id than the file states: {moved[0]}"
        warnings.warn(message, stacklevel=1)
    return list(tokens.values())


def _settings(padding: Node, truncation: Node) -> dict[Setting, int]:
    """The lengths, strategy and stride are those of the last call in training, and say nothing about the model."""
    settings = {}
    if padding:
        settings[Setting.PAD_ID] = padding["pad_id"].count(0)
        settings[Setting.PAD_SIDE] = padding["direction"].choice(_SIDES, "Right")
    if truncation:
        settings[Setting.TRUNCATE_SIDE] = truncation["direction"].choice(_SIDES, "Right")
    return settings


def _roles(node: Node) -> dict[str, str]:
    return {role.removesuffix("_token") + "_token": node[role].text() for role in node.as_type(dict, {})}
