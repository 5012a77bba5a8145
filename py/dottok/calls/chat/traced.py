"""A str that knows which of its characters are trusted, through whatever a template does with it.

Only trust is recorded. An operation that isn't followed gives a plain str, which is untrusted throughout, so an
oversight here can lose a control token but never let one in. The text itself is always what str would give.
"""

from __future__ import annotations

import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, SupportsIndex

Hide = Callable[[str], str]


def mask_of(text: str) -> bytes:
    """One byte for each character: 1 where it is trusted."""
    return getattr(text, "_mask", None) or bytes(len(text))


def trust(text: str) -> Traced:
    return Traced(text, b"\1" * len(text))


def is_trusted(value: object) -> bool:
    """Whether a value holds no untrusted text at all. A number can't spell a token by itself."""
    if isinstance(value, str):
        return 0 not in mask_of(value)
    if isinstance(value, (list, tuple)):
        return all(map(is_trusted, value))
    if isinstance(value, dict):
        return is_trusted(list(value.items()))
    return value is None or isinstance(value, (int, float))


def as_text(value: object) -> Traced:
    if isinstance(value, str):
        return Traced(value, mask_of(value))
    return trust(str(value)) if is_trusted(value) else Traced(str(value))


def concatenate(pieces: Iterable[str]) -> Traced:
    pieces = list(pieces)
    return Traced("".join(pieces), b"".join(map(mask_of, pieces)))


def runs(text: str) -> Iterator[tuple[str, bool]]:
    """Each longest stretch of the text that is all trusted or all untrusted, and which it is."""
    for run in re.finditer(b"\0+|\1+", mask_of(text)):
        yield str.__getitem__(text, slice(*run.span())), run[0][0] == 1


def follow(render: Callable[[Hide], str], *, trusted_frame: bool, spell: Hide = str) -> str:
    """Follows strings through a function that sets them into a frame, as `format` and `tojson` do.

    `render` must pass each string through its argument. It runs twice, the second time with stand-ins, which show where
    each string goes. If putting them back, as `spell` writes them, doesn't give the real result, nothing is trusted.
    """
    real = render(lambda text: text)
    mark = f"Z{secrets.token_hex(8)}Z"
    hidden: list[str] = []

    def hide(text: str) -> str:
        hidden.append(text)
        return f"{mark}{len(hidden) - 1}{mark}"

    try:
        pieces = re.split(rf"{mark}(\d+){mark}", render(hide))
    except (LookupError, TypeError, ValueError):
        return real
    rebuilt = concatenate(
        spell(hidden[int(piece)]) if index % 2 else trust(piece) if trusted_frame else piece
        for index, piece in enumerate(pieces)
    )
    return rebuilt if rebuilt == real else real


def hide_arguments(arguments: Iterable[object], hide: Hide) -> tuple[object, ...]:
    """The arguments of a format, with all but numbers hidden, so that none of their text is taken for the frame."""
    return tuple(item if isinstance(item, (int, float)) else _hidden(item, hide) for item in arguments)


def _hidden(item: object, hide: Hide) -> object:
    text = as_text(item)
    stand_in = hide(text)
    return item if stand_in is text else stand_in


def _changing_case(change: Callable[[str], str]) -> Callable[[Traced], str]:
    def method(self: Traced) -> str:
        # A character may become several but never none, so an equal length means that none has moved.
        changed = change(self)
        if len(changed) == len(self):
            return Traced(changed, self._mask)
        return trust(changed) if is_trusted(self) else changed

    return method


class Traced(str):
    """It has no public attribute that str lacks, since a template could tell."""

    __slots__ = ("_mask",)
    _mask: bytes

    def __new__(cls, text: str, mask: bytes | None = None) -> Traced:
        self = super().__new__(cls, text)
        self._mask = bytes(len(self)) if mask is None else mask
        return self

    def __str__(self) -> str:
        return self

    def __getitem__(self, key: SupportsIndex | slice) -> Traced:
        text = super().__getitem__(key)
        return Traced(text, self._mask[key] if isinstance(key, slice) else bytes([self._mask[key]]))

    def __iter__(self) -> Iterator[str]:
        return (self[index] for index in range(len(self)))

    def __add__(self, other: str) -> str:
        # Markup has its own idea of addition, and an Undefined its own error.
        return concatenate((self, other)) if type(other) in (str, Traced) else NotImplemented

    def __radd__(self, other: str) -> str:
        return concatenate((other, self)) if type(other) is str else NotImplemented

    def __mul__(self, times: SupportsIndex) -> str:
        return Traced(super().__mul__(times), self._mask * times)

    __rmul__ = __mul__

    def __mod__(self, arguments: Any) -> str:
        def render(hide: Hide) -> str:
            if isinstance(arguments, Mapping) and "%(" in self:
                return str.__mod__(self, dict(zip(arguments, hide_arguments(arguments.values(), hide), strict=True)))
            return str.__mod__(self, hide_arguments(arguments if isinstance(arguments, tuple) else [arguments], hide))

        return follow(render, trusted_frame=is_trusted(self))

    capitalize = _changing_case(str.capitalize)
    lower = _changing_case(str.lower)
    title = _changing_case(str.title)
    upper = _changing_case(str.upper)

    def lstrip(self, chars: str | None = None, /) -> Traced:
        return self[len(self) - len(super().lstrip(chars)) :]

    def rstrip(self, chars: str | None = None, /) -> Traced:
        return self[: len(super().rstrip(chars))]

    def strip(self, chars: str | None = None, /) -> Traced:
        return self.lstrip(chars).rstrip(chars)

    def removeprefix(self, prefix: str, /) -> Traced:
        return self[len(self) - len(super().removeprefix(prefix)) :]

    def removesuffix(self, suffix: str, /) -> Traced:
        return self[: len(super().removesuffix(suffix))]

    def split(self, sep: str | None = None, maxsplit: SupportsIndex = -1) -> list[str]:
        return self._locate(super().split(sep, maxsplit), sep)

    def rsplit(self, sep: str | None = None, maxsplit: SupportsIndex = -1) -> list[str]:
        return self._locate(super().rsplit(sep, maxsplit), sep)

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self._locate(super().splitlines(keepends), None)

    def partition(self, sep: str, /) -> Any:
        return tuple(self._locate(super().partition(sep), ""))

    def rpartition(self, sep: str, /) -> Any:
        return tuple(self._locate(super().rpartition(sep), ""))

    def join(self, iterable: Iterable[str], /) -> str:
        items = list(iterable)
        return Traced(super().join(items), self._mask.join(map(mask_of, items)))

    def replace(self, old: str, new: str, /, count: SupportsIndex = -1) -> str:
        replaced = super().replace(old, new, count)
        return as_text(new).join(self.split(old, count)) if old else replaced

    def _locate(self, pieces: Iterable[str], separator: str | None) -> list[str]:
        """The pieces with their masks. With no separator, whitespace that none starts with lies between them."""
        located: list[str] = []
        start = 0
        for piece in pieces:
            if separator is None:
                start = self.index(piece, start)
            located.append(self[start : start + len(piece)])
            start += len(piece) + len(separator or "")
        return located
