"""Checks on token names, from a caller or from a source."""

from __future__ import annotations

from collections.abc import Iterable

from dottok.errors import TokError
from dottok.format import TOKEN_SIZE_MAX


def token_names(names: Iterable[str], argument: str) -> list[str]:
    """The names in order, each once."""
    if isinstance(names, str | bytes):
        raise TypeError(f"{argument} must be a list of names, not one {type(names).__name__}")
    listed = list(names)
    for name in listed:
        if not isinstance(name, str):
            raise TypeError(f"{argument} must hold str, not {type(name).__name__}")
        try:
            size = len(name.encode())
        except UnicodeEncodeError:
            raise TokError(f"the token name {name!a} is not valid Unicode; spell it in UTF-8") from None
        if not 0 < size <= TOKEN_SIZE_MAX:
            raise TokError(f"a token name has {size:,} bytes; the limit is 1 to {TOKEN_SIZE_MAX:,}")
    # A set's order changes from run to run, and the order decides ids.
    return sorted(listed) if isinstance(names, set | frozenset) else list(dict.fromkeys(listed))


def check_token_sizes(tokens: Iterable[bytes]) -> None:
    """A reader calls this before it tries each way to cut a token, which takes the square of its size."""
    if (size := max(map(len, tokens), default=0)) > TOKEN_SIZE_MAX:
        raise TokError(f"a token has {size:,} bytes, over the limit of {TOKEN_SIZE_MAX:,}; remove it")
