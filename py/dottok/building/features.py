"""Reads `--features`: the flags of a build, or the calls that need them."""

import re

from dottok.building import zig
from dottok.errors import TokError
from dottok.format.core_lists import CALL_FEATURES

#: The hosts' methods that are named otherwise than the core's call.
_METHOD_CALLS = {
    "all_token_bytes": "token_bytes",
    "apply_chat_template": "chat",
    "apply_chat_template_with_mask": "chat_mask",
    "encode_with_offsets": "encode_offsets",
    "matcher": "matcher_new",
    "parse_response": "reply_new",
    "render_chat_template": "chat_text",
    "reply_matcher": "reply_matcher_new",
    "reply_stream": "reply_new",
}
_IN_EVERY_BUILD = ("encode", "metadata")


def parse_features(text: str) -> set[str]:
    """Names, or "all", without those that have a minus before them and those that need these."""
    words = text.replace(",", " ").split()
    wanted = {name for word in words if not word.startswith("-") for name in _flags(word)}
    unwanted = {name for word in words if word.startswith("-") for name in _flags(word[1:])}
    return {name for name in wanted if not zig.with_needs(name) & unwanted}


def _flags(word: str) -> list[str]:
    name, known = re.sub("(?<=[a-z])(?=[A-Z])", "_", word).lower(), zig.all_features()
    flag = name if name in known else CALL_FEATURES.get(_METHOD_CALLS.get(name, name))
    if flag:
        return [flag]
    if name == "all":
        return known
    if name in _IN_EVERY_BUILD:
        return []
    raise TokError(f"no feature named {word!r}: give all, calls such as count, or some of {', '.join(known)}")
