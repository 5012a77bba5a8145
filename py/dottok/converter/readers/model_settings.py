"""Adds what a model's folder says beyond the ids: token roles, chat templates, padding, truncation and media ids."""

from __future__ import annotations

from contextlib import suppress

from dottok.converter.readers.auto_tokenizer.classes import TokenizerClass
from dottok.converter.readers.auto_tokenizer.rebuilding import class_tokens, roles_of
from dottok.converter.readers.json_values import Node
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.readers.token_templates import token_ids
from dottok.converter.sources.folder import TEMPLATE_FOLDER
from dottok.converter.spec import NO_ID, AddedToken, Bpe, CharsToBytes, Fuse, Replace, Spec, Strip
from dottok.format import Setting

#: Where a model of several parts keeps the config of the one that writes text.
_TEXT_CONFIGS = ("text_config", "llm_config", "language_config", "decoder")
_SIDES = {"right": 0, "left": 1}
#: transformers writes 1e30 for "no limit".
LENGTH_MAX = 1 << 30
#: Where no file names a class, whose defaults would give the roles: the names that most classes have for them.
_USUAL_NAMES = {
    "bos_token": (Setting.BOS_ID, ("<s>", "<bos>")),
    "eos_token": (Setting.EOS_ID, ("</s>", "<eos>", "<|endoftext|>")),
    "pad_token": (Setting.PAD_ID, ("[PAD]", "<pad>")),
    "unk_token": (Setting.UNK_ID, ("[UNK]", "<unk>")),
    "cls_token": (Setting.CLS_ID, ("[CLS]",)),
    "sep_token": (Setting.SEP_ID, ("[SEP]",)),
    "mask_token": (Setting.MASK_ID, ("[MASK]", "<mask>")),
}


def add_model_settings(spec: Spec, folder: ModelFolder, cls: TokenizerClass | None) -> None:
    config = folder.config
    _add_roles(spec, folder, cls)
    spec.chat_templates = _chat_templates(folder)
    if cls and cls.padding_side != "right":
        spec.settings.setdefault(Setting.PAD_SIDE, _SIDES[cls.padding_side])
    for key, side in (("padding_side", Setting.PAD_SIDE), ("truncation_side", Setting.TRUNCATE_SIDE)):
        if config[key]:
            spec.settings[side] = config[key].choice(_SIDES)
    class_length = cls and cls.defaults.get("model_max_length")
    length = config.value.get("model_max_length", class_length or config["max_len"].value)
    if isinstance(length, str):
        with suppress(ValueError):
            length = float(length)
    if isinstance(length, int | float) and 1 < length < LENGTH_MAX:
        spec.model_max_length = int(length)
    if config["model_input_names"]:
        spec.model_input_names = [name.text() for name in config["model_input_names"].items()]
    elif cls:
        spec.model_input_names = cls.input_names
    if isinstance(cleans_up := config["clean_up_tokenization_spaces"].value, bool):
        spec.settings[Setting.CLEANS_UP_SPACES] = int(cleans_up)
    if cls or config.value:
        listed = [token.name for token in folder.extra_tokens()]
        spec.extra_special_tokens = listed or (cls.extra_tokens.split() if cls else [])
    for medium, placeholder in (("image", Setting.IMAGE_ID), ("video", Setting.VIDEO_ID)):
        if id := _placeholder_id(folder.model_config, medium):
            spec.settings[placeholder] = id
    spec.stop_ids += _stop_ids(folder)


def add_word_ends(spec: Spec) -> None:
    """CLIP's tokenizer.json leaves the marks at the ends of words in decoded text, and its class makes them spaces."""
    if isinstance(spec.model, Bpe) and spec.model.suffix and spec.decoder == [CharsToBytes(), Fuse()]:
        spec.decoder += [Replace(spec.model.suffix, " "), Strip(0, 1, " ")]


def add_role_tokens(spec: Spec, folder: ModelFolder, cls: TokenizerClass | None) -> None:
    """A role's token that the file lacks gets the id that transformers gives it. No text gives that id."""
    taken = {*spec.model.tokens, *(token.id for token in spec.added_tokens)}
    missing = set(spec.special_tokens.values()) - token_ids(spec).keys()
    for name, token in class_tokens(spec, cls, folder).items() if missing else ():
        if name in missing and token.id not in taken:
            spec.added_tokens.append(AddedToken(token.id, name, special=True, pattern=""))


def _add_roles(spec: Spec, folder: ModelFolder, cls: TokenizerClass | None) -> None:
    is_tokenizer_json = spec.source == "tokenizer.json"
    roles = roles_of(cls if is_tokenizer_json or folder.whole_model else None, folder)
    spec.special_tokens |= {role: token.name for role, token in roles.items()}
    if "pad_token" in roles:
        # It wins over the padding that a tokenizer.json has stored.
        spec.settings.pop(Setting.PAD_ID, None)
    if cls and is_tokenizer_json:
        if "unk_token" not in spec.special_tokens:
            spec.settings[Setting.UNK_ID] = NO_ID
        return
    special_ids = {token.name: token.id for token in spec.added_tokens if token.special}
    for role, (role_id, names) in _USUAL_NAMES.items():
        name = next((name for name in names if name in special_ids), None)
        if name and role not in folder.roles and role not in spec.special_tokens:
            spec.settings.setdefault(role_id, special_ids[name])


def _stop_ids(folder: ModelFolder) -> list[int]:
    """Each `eos_token_id`, which is one id or a list of them."""
    model = folder.model_config
    places = [folder.json("generation_config.json").value, model.value, *(model[key].value for key in _TEXT_CONFIGS)]
    values = [place.get("eos_token_id") for place in places if isinstance(place, dict)]
    ids = (id for value in values for id in (value if isinstance(value, list) else [value]))
    return [id for id in ids if type(id) is int and 0 <= id < LENGTH_MAX]


def _chat_templates(folder: ModelFolder) -> dict[str, str]:
    """Those that AutoProcessor would run, and else the tokenizer's, for which files win over tokenizer_config.json."""
    node = folder.json("processor_config.json")["chat_template"] or folder.json("chat_template.json")["chat_template"]
    templates = {}
    for name in folder.names():
        if name.endswith(".jinja") and ("/" in name or not node.value):
            key = name.removeprefix(f"{TEMPLATE_FOLDER}/").removesuffix(".jinja") if "/" in name else "default"
            templates[key] = folder.text(name) or ""
    if "default" in templates:
        return templates
    node = node if node.value else folder.config["chat_template"]
    if isinstance(node.value, list):
        return {item["name"].text(): item["template"].text() for item in node.items()} | templates
    if isinstance(node.value, dict):
        return {name: node[name].text() for name in node.value} | templates
    return ({"default": node.text()} if node.text("") else {}) | templates


def _placeholder_id(config: Node, medium: str) -> int | None:
    """The first that is declared and not 0. LLaVA's -200 is no token's id."""
    places = [place for place in (config.value, config["vision_config"].value) if isinstance(place, dict)]
    values = (place.get(f"{medium}_token_{ending}") for place in places for ending in ("id", "index"))
    return next((value for value in values if type(value) is int and 0 < value < LENGTH_MAX), None)
