"""Mends the headers that say something wrong, or too little. Ollama does the first when it loads its own models."""

from __future__ import annotations

import base64
import binascii

from dottok.converter.readers.gguf.fields import PREFIX, Fields
from dottok.converter.readers.gguf.splits import PRES
from dottok.converter.readers.known_vocabularies import family_of
from dottok.errors import TokError, brief

#: By architecture, whatever the header says.
_MODELS = {"gemma4": "gemma4", "gemma3n": "llama"}
_FORCED_PRES = {"gptoss": "gpt-4o", "lfm2": "lfm2", "glmocr": "chatglm-bpe", "glm4moelite": "glm4"}
#: By architecture, for a vocabulary that is not known.
_USUAL_PRES = {
    **dict.fromkeys(
        ["qwen2", "qwen2moe", "qwen2vl", "qwen25vl", "qwen3", "qwen3moe", "qwen3next", "qwen3vl", "qwen3vlmoe"], "qwen2"
    ),
    **dict.fromkeys(("qwen35", "qwen35moe"), "qwen35"),
    "gpt-oss": "gpt-4o",
    "llama4": "llama4",
    "mllama": "llama-bpe",
    "mistral3": "tekken",
}
_LLAMA3_TOKENS = {"<|begin_of_text|>", "<|start_header_id|>", "<|eot_id|>"}
#: The names that `--pattern` has for rank files.
_OTHER_NAMES = {
    **dict.fromkeys(("gpt2", "r50k", "p50k"), "gpt-2"),
    "cl100k": "dbrx",
    "o200k": "gpt-4o",
    "qwen": "qwen2",
    "roberta": "roberta-bpe",
}


def correct(fields: Fields, pattern: str | None) -> None:
    """`pattern` is the user's choice of split."""
    architecture, model = fields.text("general.architecture"), fields.text("model")
    if model in ("llama", "gpt2"):
        fields.set("model", model := _MODELS.get(architecture, model))
    if model == "gpt2":
        fields.set("pre", _stated_pre(fields, architecture) if pattern is None else _chosen_pre(pattern))
    elif pattern is not None:
        raise TokError(f"--pattern is for byte-level BPE, and this GGUF's model is {brief(model)}; leave it out")
    if fields.is_list("precompiled_charsmap"):
        try:
            fields.set("precompiled_charsmap", base64.b64decode("".join(fields.texts("precompiled_charsmap"))))
        except (binascii.Error, ValueError):
            raise TokError(f"{PREFIX}precompiled_charsmap is not base64; the GGUF is damaged") from None


def _stated_pre(fields: Fields, architecture: str) -> str:
    """Converters write `default` for every split that they don't know, and no model was trained with it."""
    if architecture in _FORCED_PRES:
        return _FORCED_PRES[architecture]
    if fields.text("pre") not in ("", "default"):
        return fields.text("pre")
    names = fields.texts("tokens")
    if pre := family_of(dict(enumerate(names))) or _USUAL_PRES.get(architecture):
        return pre
    if architecture == "llama" and _LLAMA3_TOKENS.issubset(names):
        return "llama-bpe"
    raise TokError(
        f"{PREFIX}pre is missing or 'default', and neither the architecture nor the vocabulary tells how this model"
        " splits text. Convert the model that it was made from, or choose with --pattern (pattern=): a `pre` name such"
        " as gpt-2, llama-bpe, qwen2, gpt-4o or tekken, or `default` for llama.cpp's guess"
    )


def _chosen_pre(pattern: str) -> str:
    name = pattern.lower().removesuffix("_base")
    if _OTHER_NAMES.get(name, name) not in PRES:
        raise TokError(f"--pattern {brief(pattern)} is none of llama.cpp's `pre` names: {', '.join(sorted(PRES))}")
    return _OTHER_NAMES.get(name, name)
