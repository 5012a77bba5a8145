"""Hands the core only as much of long texts as it asks for, so that a small budget doesn't pay to convert the rest."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from dottok.engine.encoder import CallError
from dottok.lib import abi

T = TypeVar("T")

_TEXT_TYPES = (str, bytes, bytearray)


def ask_of_excerpts(
    texts: Sequence[Any], budget: int, from_end: bool, ask: Callable[[Sequence[Any], Sequence[bool]], T]
) -> T:
    """`ask` gets ever longer excerpts, and for each whether its text goes on; or the whole texts, and nothing."""
    length = 8 * budget + 256
    while any(goes_on := [isinstance(text, _TEXT_TYPES) and len(text) > length + 4 for text in texts]):
        try:
            excerpts = [
                _excerpt(text, length, from_end) if cut else text for text, cut in zip(texts, goes_on, strict=True)
            ]
            return ask(excerpts, goes_on)
        except CallError as error:
            # Other failures are left to the whole texts: only there is the offset of a bad byte right.
            if error.status != abi.NEED_MORE_TEXT:
                break
        length *= 4
    return ask(texts, ())


def _excerpt(text: Any, length: int, from_end: bool) -> Any:
    """About `length` items, cut between characters."""
    cut = len(text) - length if from_end else length
    if not isinstance(text, str):
        cut = next((place for place in range(cut, cut + 3) if text[place] & 0xC0 != 0x80), cut + 3)
    return text[cut:] if from_end else text[:cut]
