"""A file's metadata. The core never reads it, so it is checked here."""

import json
from typing import Any

from dottok.errors import TokError

_DAMAGED = "the metadata in this .tok is malformed: convert it again"


def metadata_bytes(document: dict[str, Any]) -> bytes:
    """Equal documents give equal bytes."""
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode()


def updated_metadata(data: bytes, changes: dict[str, Any]) -> bytes:
    """Other keys stay, also those that the runtime doesn't know."""
    return metadata_bytes(json.loads(data or b"{}") | changes)


def parse_metadata(data: bytes) -> dict[str, Any]:
    """The keys that the runtime uses, each of them present."""
    try:
        document = json.loads(data or b"{}")
    except (ValueError, RecursionError):
        raise TokError(_DAMAGED) from None
    if not isinstance(document, dict):
        raise TokError(_DAMAGED)
    templates, special_tokens = document.get("chat_templates", {}), document.get("special_tokens", {})
    if not (isinstance(templates, dict) and isinstance(special_tokens, dict)):
        raise TokError(_DAMAGED)
    if not all(isinstance(source, str) for source in templates.values()):
        raise TokError(_DAMAGED)
    extras, size = document.get("extra_special_tokens"), document.get("model_vocab_size")
    if size is not None and type(size) is not int:
        raise TokError(_DAMAGED)
    if extras is not None and not (isinstance(extras, list) and all(isinstance(name, str) for name in extras)):
        raise TokError(_DAMAGED)
    return {
        "chat_templates": templates,
        "special_tokens": special_tokens,
        "extra_special_tokens": extras,
        "model_vocab_size": size,
    }
