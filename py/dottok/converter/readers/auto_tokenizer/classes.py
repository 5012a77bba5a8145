"""transformers' tokenizer classes, as scripts/generate_transformers_data.py found them, and which one a folder gets."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any

from dottok.converter.readers.model_folder import ModelFolder

#: The class that takes a tokenizer.json as it is.
PLAIN = "TokenizersBackend"

_MISTRAL = "MistralCommonBackend"
_NAMES_OF_PLAIN = (PLAIN, _MISTRAL, "PythonBackend", "PreTrained", "Bloom")


@dataclass(frozen=True)
class TokenizerClass:
    #: Without `Tokenizer` at its end.
    name: str
    roles: Mapping[str, str] = field(default_factory=dict)
    input_names: list[str] = field(default_factory=lambda: ["input_ids", "attention_mask"])
    padding_side: str = "right"
    #: Of its settings.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    #: Its rules are Python code, and no pipeline of `tokenizers`.
    in_python: bool = False
    #: The special tokens that it adds unless the config lists some, with spaces between.
    extra_tokens: str = ""
    #: The settings that choose among its `variants`.
    switches: list[str] = field(default_factory=list)
    #: By a letter for each switch, the parts of the pipeline that it builds. Empty if it takes the file's.
    variants: Mapping[str, list[int]] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.name if self.name == PLAIN else f"{self.name}Tokenizer"


@cache
def facts() -> dict[str, dict[str, Any]]:
    content: dict[str, dict[str, Any]] = json.loads((files(__package__) / "classes.json").read_bytes())
    return content


def class_of(folder: ModelFolder, *, is_byte_level: bool = False) -> TokenizerClass | None:
    """None if no file names a class or a model type."""
    stated = folder.config["tokenizer_class"].text("") or folder.model_config["tokenizer_class"].text("")
    stated = stated.removesuffix("Fast").removesuffix("Tokenizer")
    model_type = folder.model_config["model_type"].text("")
    encoder = folder.model_config["encoder"]
    if not stated and model_type == "encoder-decoder" and isinstance(encoder.value, dict):
        model_type = encoder["model_type"].text("")
    if not stated and not model_type:
        return None
    name = _chosen_name(folder, stated, model_type, is_byte_level)
    name = facts()["aliases"].get(name, name)
    return TokenizerClass(name, **facts()["classes"][name]) if name in facts()["classes"] else TokenizerClass(PLAIN)


def own_code(folder: ModelFolder) -> str | None:
    """The name of the class that the model ships as code, which AutoTokenizer runs if it is trusted to."""
    mapped = folder.config["auto_map"].value
    classes = mapped.get("AutoTokenizer") if isinstance(mapped, dict) else mapped
    return next((name for name in classes if isinstance(name, str)), None) if isinstance(classes, list) else None


def _chosen_name(folder: ModelFolder, stated: str, model_type: str, is_byte_level: bool) -> str:
    """Many published configs name the wrong class, so AutoTokenizer has rules for when to overrule them."""
    lists = facts()["lists"]
    registered: str | None = facts()["model_types"].get(model_type)
    is_overruled = any(
        name in lists["overruled_types"] for name in (model_type, folder.model_config["model_name"].value)
    )
    if not own_code(folder):
        if any(fnmatchcase(folder.hub_id.lower(), pattern) for pattern in lists["plain_hub_ids"]):
            return PLAIN
        if stated == "Llama" and is_byte_level and registered != _MISTRAL and not is_overruled:
            return PLAIN
        if stated and registered and registered != stated:
            return PLAIN if registered in _NAMES_OF_PLAIN else registered if is_overruled else stated
    return stated or registered or PLAIN
