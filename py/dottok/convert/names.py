"""Checks the token names that a caller gives."""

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
