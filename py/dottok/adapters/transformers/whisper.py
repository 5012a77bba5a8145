"""What Whisper's class does around decoding. A file names no class, so its vocabulary tells."""

from __future__ import annotations

import re

from dottok.adapters.adapted import Adapted

_MARKERS = ("<|startofprev|>", "<|startoftranscript|>", "<|notimestamps|>")


def is_whisper(tokenizer: Adapted) -> bool:
    return all(tokenizer.token_to_id(name) is not None for name in _MARKERS)


def without_prompt(tokenizer: Adapted, ids: list[int]) -> list[int]:
    prompt, transcript, _ = map(tokenizer.token_to_id, _MARKERS)
    if ids[:1] != [prompt]:
        return ids
    return ids[ids.index(transcript) :] if transcript in ids else []


def without_timestamps(text: str) -> str:
    return re.sub(r"<\|\d+\.\d+\|>", "", text)
