"""Some of Mistral's models were published with Llama 3's regex in place of tekken's, which they were trained with."""

from __future__ import annotations

import re
from typing import Any

from dottok.converter import regex
from dottok.converter.passes.lowering import lower_encoder
from dottok.converter.readers.known_vocabularies import family_of
from dottok.converter.readers.model_folder import ModelFolder
from dottok.converter.spec import Bpe, BytesToChars, Regex, Spec, Split

_TYPES = ("mistral", "mistral3", "voxtral", "ministral", "pixtral")
_IDS_MIN = 100_000
#: Tekken's regex cuts these apart, so a vocabulary with many such tokens was trained with another.
_NEVER_IN_TEKKEN = re.compile("[0-9]{2}|[a-z][A-Z]")
_STRANGERS_MAX = 100


def has_wrong_regex(spec: Spec, folder: ModelFolder) -> bool:
    model = spec.model
    if not (isinstance(model, Bpe) and len(model.tokens) > _IDS_MIN and BytesToChars() in spec.pre_tokenizer):
        return False
    if lower_encoder(spec.pre_tokenizer[:1]) == lower_encoder([Split(Regex(regex.NAMED_PATTERNS["tekken"]))]):
        return False
    if folder.config["fix_mistral_regex"].value or family_of(model.tokens) == "tekken":
        return True
    version = str(folder.model_config["transformers_version"].value or "0").partition(".")[0]
    if folder.model_config["model_type"].value not in _TYPES or version not in ("0", "2", "3", "4"):
        return False
    # Other publishers use Mistral's architecture with a vocabulary of their own.
    made = {model.tokens[id] for _, _, id in model.merges}
    return sum(bool(_NEVER_IN_TEKKEN.search(name)) for name in made) <= _STRANGERS_MAX


def with_right_regex(pre_tokenizer: dict[str, Any]) -> dict[str, Any]:
    """As `fix_mistral_regex` makes it."""
    split = {"type": "Split", "pattern": {"Regex": regex.NAMED_PATTERNS["tekken"]}, "behavior": "Isolated"}
    steps = pre_tokenizer.get("pretokenizers", [pre_tokenizer])
    return {"type": "Sequence", "pretokenizers": [split | {"invert": False}, *(steps[1:] or steps)]}
