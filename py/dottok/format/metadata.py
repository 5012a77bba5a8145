"""A file's metadata. The core never reads it, so it is checked here."""

import json
from typing import Any

from dottok.errors import TokError

_DAMAGED = "the metadata in this .tok is malformed: convert it again"


def parse_metadata(data: bytes) -> dict[str, dict[str, Any]]:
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
    return {"chat_templates": templates, "special_tokens": special_tokens}
