"""The steps, templates and added tokens that a class builds from a folder's settings, in place of the file's."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from dottok.converter.readers.auto_tokenizer.classes import TokenizerClass, facts
from dottok.converter.readers.json_components import read_decoder, read_normalizer, read_pre_tokenizer
from dottok.converter.readers.json_values import Node
from dottok.converter.readers.model_folder import STANDARD_ROLES, ModelFolder
from dottok.converter.spec import AddedToken, Charsmap, Spec, Template

#: The switch that is on where the source has a SentencePiece map.
CHARSMAP = "charsmap"


class Variant(NamedTuple):
    """The first four are as in a tokenizer.json; the model has no vocabulary."""

    normalizer: Any
    pre_tokenizer: Any
    decoder: Any
    model: dict[str, Any]
    #: For one text and for a pair, as words such as `{bos_token}:0` and `A:0`.
    templates: list[str]
    #: A tokenizer.json's own post-processor wins over those.
    keeps_templates: bool


def setting(cls: TokenizerClass, folder: ModelFolder, key: str) -> Any:
    return folder.config.value.get(key, cls.defaults.get(key))


def variant_of(cls: TokenizerClass, folder: ModelFolder, charsmap: bytes, **changed: bool) -> Variant:
    values = {key: setting(cls, folder, key) for key in cls.switches} | {CHARSMAP: bool(charsmap)} | changed
    key = "".join("n" if values[switch] is None else "t" if values[switch] else "f" for switch in cls.switches)
    normalizer, *others = (facts()["parts"][str(index)] for index in cls.variants[key])
    filled = json.dumps(normalizer).replace(f"{{{CHARSMAP}}}", base64.b64encode(charsmap).decode())
    return Variant(json.loads(filled), *others)


def charsmap_of(spec: Spec) -> bytes:
    return next((step.blob for step in spec.normalizer if isinstance(step, Charsmap)), b"")


def with_steps(spec: Spec, variant: Variant) -> Spec:
    return replace(
        spec,
        normalizer=read_normalizer(Node(variant.normalizer)),
        pre_tokenizer=read_pre_tokenizer(Node(variant.pre_tokenizer)),
        decoder=read_decoder(Node(variant.decoder)),
    )


def roles_of(cls: TokenizerClass | None, folder: ModelFolder) -> dict[str, AddedToken]:
    """The folder's, and the class's where the folder says nothing. Ids are not set."""
    defaults = {role: AddedToken(0, name, special=True) for role, name in (cls.roles if cls else {}).items()}
    roles = dict.fromkeys(STANDARD_ROLES) | defaults | folder.roles
    return {role: token for role, token in roles.items() if token is not None}


def class_tokens(
    spec: Spec,
    cls: TokenizerClass | None,
    folder: ModelFolder,
    more: Iterable[AddedToken] = (),
    *,
    keeps_files: bool = False,
) -> dict[str, AddedToken]:
    """The added tokens that the class ends up with, by name. `more` stands in for a list that the config lacks.

    In version 5, a class that rebuilds the pipeline forgets the file's own tokens, unless `keeps_files` says otherwise.
    """
    in_file = {token.name: token for token in spec.added_tokens}
    listed = {token.id: token for token in folder.listed_tokens()}
    if not folder.lists_tokens:
        listed |= {token.id: token for token in spec.added_tokens}
    extra = folder.extra_tokens()
    if not extra and cls and not folder.config["extra_ids"]:
        extra = list(more) or [AddedToken(0, name, special=True) for name in cls.extra_tokens.split()]

    tokens = {} if cls and cls.variants and not keeps_files else dict(in_file)
    ids = {name: id for id, name in spec.model.tokens.items()} | {name: token.id for name, token in tokens.items()}
    next_id = max(ids.values(), default=-1) + 1
    named = [*roles_of(cls, folder).values(), *extra]
    for token, wins in [*((listed[id], True) for id in sorted(listed)), *((token, False) for token in named)]:
        if token.name not in ids:
            ids[token.name], next_id = next_id, next_id + 1
        if wins or token.name not in tokens:
            tokens[token.name] = replace(token, id=ids[token.name])
    return tokens


def templates_of(variant: Variant, cls: TokenizerClass, folder: ModelFolder, ids: Mapping[str, int]) -> list[Template]:
    """For one text and for a pair. The unknown token stands for one that is missing."""
    names = {f"{{{role}}}": token.name for role, token in roles_of(cls, folder).items()}
    names |= {f"{{{key}}}": str(folder.config[key].value or cls.defaults.get(key)) for key in ("src_lang", "tgt_lang")}
    spelled = _whisper_templates(folder) if cls.name == "Whisper" else variant.templates
    templates = []
    for words in spelled:
        template: Template = []
        for name, _, type_id in (word.rpartition(":") for word in words.split()):
            if name in ("A", "B"):
                template.append(("A" if name == "A" else "B", int(type_id)))
            elif name.startswith("#"):
                template.append((int(name[1:]), int(type_id)))
            elif (id := ids.get(_filled(name, names), ids.get(names.get("{unk_token}", "")))) is not None:
                template.append((id, int(type_id)))
        templates.append(template)
    return templates


def _filled(name: str, names: Mapping[str, str]) -> str:
    """SeamlessM4T puts a language between underscores."""
    if name.startswith("__{"):
        return f"__{names.get(name.strip('_'), '').strip('_')}__"
    return names.get(name, name)


def _whisper_templates(folder: ModelFolder) -> list[str]:
    language = folder.config["language"].text("").lower()
    names = ["startoftranscript", facts()["whisper_languages"].get(language, language), folder.config["task"].text("")]
    names += [] if folder.config["predict_timestamps"].flag(False) else ["notimestamps"]
    start = " ".join(f"<|{name}|>:0" for name in names if name)
    return [f"{start} A:0 {{eos_token}}:0", f"{start} A:0 B:1 {{eos_token}}:1"]
