"""Adds what a model's folder says beyond the ids: token roles, chat templates, padding, truncation and media ids."""

from __future__ import annotations

import warnings

from dottok.convert.readers.json_values import Node
from dottok.convert.readers.model_folder import ModelFolder
from dottok.convert.sources import TEMPLATE_FOLDER
from dottok.convert.spec import Spec
from dottok.errors import brief
from dottok.format import Setting

_SIDES = {"right": 0, "left": 1}
#: transformers writes 1e30 for "no limit".
_LENGTH_MAX = 1 << 30
#: Old folders leave the roles to the defaults of their class in transformers. These are those classes' names for them.
_USUAL_NAMES = {
    "bos_token": (Setting.BOS_ID, ("<s>", "<bos>")),
    "eos_token": (Setting.EOS_ID, ("</s>", "<eos>", "<|endoftext|>")),
    "pad_token": (Setting.PAD_ID, ("[PAD]", "<pad>")),
    "unk_token": (Setting.UNK_ID, ("[UNK]", "<unk>")),
}


def add_model_settings(spec: Spec, folder: ModelFolder) -> None:
    _add_roles(spec, folder)
    spec.chat_templates = _chat_templates(folder)
    for key, setting in (("padding_side", Setting.PAD_SIDE), ("truncation_side", Setting.TRUNCATE_SIDE)):
        if folder.config[key]:
            spec.settings[setting] = folder.config[key].choice(_SIDES)
    length = folder.config["model_max_length"].value
    if isinstance(length, int | float) and 1 < length < _LENGTH_MAX:
        spec.model_max_length = int(length)
        spec.settings.setdefault(Setting.TRUNCATE_LENGTH, int(length))
    for medium, setting in (("image", Setting.IMAGE_ID), ("video", Setting.VIDEO_ID)):
        if id := _placeholder_id(folder.model_config, medium):
            spec.settings[setting] = id
    _warn_of_missing_tokens(spec, folder)


def _add_roles(spec: Spec, folder: ModelFolder) -> None:
    for role, token in folder.roles.items():
        if token is not None:
            spec.special_tokens[role] = token.name
    special_ids = {token.name: token.id for token in spec.added_tokens if token.special}
    for role, (setting, names) in _USUAL_NAMES.items():
        if role not in folder.roles and role not in spec.special_tokens:
            for name in names:
                if name in special_ids:
                    spec.settings.setdefault(setting, special_ids[name])


def _chat_templates(folder: ModelFolder) -> dict[str, str]:
    """Files of their own win over tokenizer_config.json, and that over a processor's chat_template.json."""
    templates = {}
    for name in folder.names():
        if name.endswith(".jinja"):
            key = name.removeprefix(f"{TEMPLATE_FOLDER}/").removesuffix(".jinja") if "/" in name else "default"
            templates[key] = folder.text(name) or ""
    if "default" in templates:
        return templates
    node = folder.config["chat_template"] or folder.json("chat_template.json")["chat_template"]
    if isinstance(node.value, list):
        return {item["name"].text(): item["template"].text() for item in node.items()} | templates
    if isinstance(node.value, dict):
        return {name: node[name].text() for name in node.value} | templates
    return ({"default": node.text()} if node.text("") else {}) | templates


def _placeholder_id(config: Node, medium: str) -> int | None:
    """The first that is declared and not 0. LLaVA's -200 is no token's id."""
    places = [place for place in (config.value, config["vision_config"].value) if isinstance(place, dict)]
    values = (place.get(f"{medium}_token_{ending}") for place in places for ending in ("id", "index"))
    return next((value for value in values if type(value) is int and 0 < value < _LENGTH_MAX), None)


def _warn_of_missing_tokens(spec: Spec, folder: ModelFolder) -> None:
    if spec.source != "tokenizer.json" or not folder.config["added_tokens_decoder"]:
        return
    known = {token.name for token in spec.added_tokens}
    if missing := [token.name for token in folder.listed_tokens() if token.name not in known]:
        warnings.warn(
            f"tokenizer_config.json lists {len(missing)} added token(s) that tokenizer.json lacks, as"
            f" {brief(missing[0])}; to include them, load and save the tokenizer with transformers",
            stacklevel=1,
        )
