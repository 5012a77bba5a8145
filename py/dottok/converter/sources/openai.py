"""OpenAI's encodings by name, through tiktoken and its cache."""

from __future__ import annotations

import base64
import json

from dottok.converter.sources.source import Source
from dottok.errors import TokError

#: The companion that says what a rank file does not: its `pattern` and its `special_tokens`.
ENCODING = "tiktoken encoding"


def load_encoding(name: str, label: str) -> Source:
    """`name` is an encoding's or a model's. The source is its rank file."""
    try:
        import tiktoken
    except ImportError:
        raise TokError(f"{label} needs an extra: pip install 'dottok[openai]'") from None
    encodings = tiktoken.list_encoding_names()
    if name not in encodings:
        name = name.strip().lower()
    try:
        name = name if name in encodings else tiktoken.encoding_name_for_model(name)
    except KeyError:
        raise TokError(
            f"{label}: tiktoken knows no such model or encoding; upgrade it, or give one of {', '.join(encodings)}"
        ) from None
    try:
        encoding = tiktoken.get_encoding(name)
    except (OSError, ValueError) as error:
        raise TokError(
            f"{label}: tiktoken could not fetch {name} from OpenAI ({type(error).__name__}); check the connection,"
            " or set TIKTOKEN_CACHE_DIR to a copy of a cache that has it"
        ) from error
    # tiktoken's own documentation extends an encoding through these three.
    lines = (b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in encoding._mergeable_ranks.items())
    settings = {"pattern": encoding._pat_str, "special_tokens": encoding._special_tokens}
    return Source(label, b"".join(lines), {ENCODING: json.dumps(settings).encode()}, whole_model=False)
