"""A GGUF's values, each checked as it is taken. A key without a dot is short for `tokenizer.ggml.KEY`."""

from __future__ import annotations

from typing import TypeVar

from dottok.converter.sources.gguf_header import parse_header
from dottok.errors import TokError

T = TypeVar("T")

PREFIX = "tokenizer.ggml."
_KINDS = {bytes: "a string", bool: "true or false", int: "a whole number", list: "strings", tuple: "numbers"}


class Fields:
    def __init__(self, header: bytes) -> None:
        self._values = parse_header(header)

    def keys_under(self, key: str) -> list[str]:
        return [found for found in self._values if found == key or found.startswith(key + ".")]

    def has(self, key: str) -> bool:
        return _in_full(key) in self._values

    def set(self, key: str, value: str | bytes) -> None:
        self._values[_in_full(key)] = value.encode() if isinstance(value, str) else value

    def is_list(self, key: str) -> bool:
        return isinstance(self._values.get(_in_full(key)), list)

    def text(self, key: str) -> str:
        return self._decoded(key, [self.blob(key)])[0]

    def blob(self, key: str) -> bytes:
        return self._get(key, b"")

    def flag(self, key: str, default: bool) -> bool:
        return self._get(key, default)

    def number(self, key: str, default: int = 0) -> int:
        return self._get(key, default)

    def texts(self, key: str) -> list[str]:
        if not self.has(key):
            raise TokError(f"the GGUF lacks {_in_full(key)}; convert the model to GGUF again")
        # llama.cpp takes these as C strings.
        strings = self._get(key, list[bytes]())
        return self._decoded(key, [one.partition(b"\0")[0] if 0 in one else one for one in strings])

    def numbers(self, key: str, count: int, default: int) -> tuple[float, ...]:
        """One for each token."""
        numbers: tuple[float, ...] = self._get(key, (default,) * count)
        if len(numbers) < count:
            raise TokError(f"{_in_full(key)} has {len(numbers):,} numbers for {count:,} tokens; the GGUF is damaged")
        return numbers[:count]

    def ids(self, key: str) -> list[int]:
        return [id for id in self._get(key, tuple[float, ...]()) if isinstance(id, int)]

    def _get(self, key: str, default: T) -> T:
        value = self._values.get(_in_full(key), default)
        if type(value) is not type(default):
            raise TokError(f"{_in_full(key)} must be {_KINDS[type(default)]}; convert the model to GGUF again")
        return value

    def _decoded(self, key: str, strings: list[bytes]) -> list[str]:
        try:
            return [string.decode() for string in strings]
        except UnicodeDecodeError as error:
            raise TokError(
                f"{_in_full(key)}: {error.object[:40]!r} is not UTF-8; convert the model that the GGUF was made from"
            ) from None


def _in_full(key: str) -> str:
    return key if "." in key else PREFIX + key
