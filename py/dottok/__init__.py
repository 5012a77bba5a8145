"""dottok: a small, fast and exact tokenizer."""

import importlib
from typing import TYPE_CHECKING

from dottok.calls.constraints import Matcher
from dottok.calls.decoding import DecodeStream
from dottok.calls.logits_processor import LogitsProcessor
from dottok.calls.replies import ReplyEvent, ReplyStream
from dottok.errors import TokError
from dottok.prompts import Run, Trusted
from dottok.tokenizer import Tokenizer

if TYPE_CHECKING:
    from dottok.converter.conversion import convert
    from dottok.editing.registry import CHAT_TOKENS, append_special_tokens

__all__ = [
    "CHAT_TOKENS",
    "DecodeStream",
    "LogitsProcessor",
    "Matcher",
    "ReplyEvent",
    "ReplyStream",
    "Run",
    "TokError",
    "Tokenizer",
    "Trusted",
    "append_special_tokens",
    "convert",
]


def __getattr__(name: str) -> object:
    # The converter loads on first use.
    if name == "convert":
        return importlib.import_module("dottok.converter.conversion").convert
    if name in ("CHAT_TOKENS", "append_special_tokens"):
        return getattr(importlib.import_module("dottok.editing.registry"), name)
    raise AttributeError(f"module 'dottok' has no attribute {name!r}")
