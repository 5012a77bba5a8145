"""Reads the tokenizer in a GGUF's header, to give the ids that llama.cpp gives."""

from __future__ import annotations

from dottok.converter.readers.gguf.corrections import correct
from dottok.converter.readers.gguf.fields import Fields
from dottok.converter.readers.gguf.models import MODELS, REFUSED_MODELS
from dottok.converter.readers.gguf.overlaps import match_longest_first
from dottok.converter.readers.gguf.tokens import Tokens
from dottok.converter.spec import Spec
from dottok.errors import TokError, brief

_TEMPLATE_KEY = "tokenizer.chat_template"
_ROLES = {
    "bos": "bos_token",
    "eos": "eos_token",
    "unknown": "unk_token",
    "seperator": "sep_token",  # As the format spells it.
    "padding": "pad_token",
    "mask": "mask_token",
}


def read_gguf(header: bytes, pattern: str | None) -> Spec:
    fields = Fields(header)
    correct(fields, pattern)
    name = fields.text("model")
    if not name and fields.number("split.no"):
        raise TokError(
            "this is a later part of a split GGUF, and only the first has the tokenizer; give *-00001-of-*.gguf"
        )
    if not name or name in ("none", "no_vocab"):
        raise TokError("this GGUF has no tokenizer, as with an image encoder or an adapter; give the language model's")
    if name not in MODELS:
        reason = REFUSED_MODELS.get(name, f"known: {', '.join(MODELS)}")
        raise TokError(
            f"tokenizer.ggml.model: {brief(name)} is not supported ({reason}); convert the model that it was made from"
        )
    model = MODELS[name](fields)
    tokens = Tokens(fields, model.default_ids)
    spec = model.build(tokens)
    spec.added_tokens += tokens.added(model.output)
    spec.notes += match_longest_first(spec)
    spec.strips_ascii_only = True
    spec.stop_ids = sorted(tokens.stop_ids)
    spec.special_tokens = {role: tokens.names[tokens.roles[key]] for key, role in _ROLES.items() if key in tokens.roles}
    spec.chat_templates = {
        key.removeprefix(_TEMPLATE_KEY).removeprefix(".") or "default": fields.text(key)
        for key in fields.keys_under(_TEMPLATE_KEY)
    }
    spec.model_max_length = fields.number(f"{fields.text('general.architecture')}.context_length") or None
    model.add_template(spec, tokens)
    return spec
