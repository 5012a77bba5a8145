"""A tokenizer that behaves as a `tiktoken.Encoding`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence, Set
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from dottok.adapters.adapted import Adapted
from dottok.adapters.lacking import Adapter
from dottok.errors import TokError
from dottok.prompts import Trusted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Allowed = Literal["all"] | Set[str]
Disallowed = Literal["all"] | Collection[str]


class Encoding(Adapter):
    """Made by `Tokenizer.as_tiktoken`. As in tiktoken, no call adds a template's tokens."""

    _LABEL = "dottok's as_tiktoken()"

    def __init__(self, tokenizer: Adapted) -> None:
        self._dottok = tokenizer
        self._special_tokens = {tokenizer.id_to_token(id) or "": id for id in tokenizer.special_token_ids}
        self._special_names = frozenset(self._special_tokens)
        self.name = "dottok"
        self.n_vocab = tokenizer.vocab_size
        self.max_token_value = tokenizer.vocab_size - 1

    def __repr__(self) -> str:
        return f"<Encoding {self.name!r}>"

    def __reduce__(self) -> tuple[type[Encoding], tuple[Adapted], dict[str, str]]:
        return Encoding, (self._dottok,), {"name": self.name}

    # ---- Encoding ----

    def encode_ordinary(self, text: str) -> list[int]:
        return self._dottok.encode(_utf8(text), add_special_tokens=False, split_special_tokens=True)

    def encode(
        self, text: str, *, allowed_special: Allowed = frozenset(), disallowed_special: Disallowed = "all"
    ) -> list[int]:
        allowed = self._allowed_in(text, allowed_special, disallowed_special)
        if not allowed:
            return self.encode_ordinary(text)
        if allowed == self._special_names:
            return self._dottok.encode(_utf8(text), add_special_tokens=False)
        # Only trusted parts give control tokens. Those that are not special are ordinary tokens here.
        parts = _any_of(allowed | self._ordinary_control_names).split(_utf8(text).decode())
        return self._dottok.encode_parts(Trusted(part) if index % 2 else part for index, part in enumerate(parts))[0]

    def encode_to_numpy(
        self, text: str, *, allowed_special: Allowed = frozenset(), disallowed_special: Disallowed = "all"
    ) -> NDArray[np.uint32]:
        import numpy

        if self._allowed_in(text, allowed_special, disallowed_special):
            return numpy.array(self.encode(text, allowed_special=allowed_special, disallowed_special=()), numpy.uint32)
        return self._dottok.encode_to_numpy(_utf8(text), add_special_tokens=False, split_special_tokens=True)

    def encode_ordinary_batch(self, text: Iterable[str], *, num_threads: int | None = None) -> list[list[int]]:
        return self._dottok.encode_batch(
            map(_utf8, text), threads=num_threads, add_special_tokens=False, split_special_tokens=True
        )

    def encode_batch(
        self,
        text: Iterable[str],
        *,
        num_threads: int | None = None,
        allowed_special: Allowed = frozenset(),
        disallowed_special: Disallowed = "all",
    ) -> list[list[int]]:
        texts = [(item, bool(self._allowed_in(item, allowed_special, disallowed_special))) for item in text]
        plain = iter(self.encode_ordinary_batch([item for item, mixed in texts if not mixed], num_threads=num_threads))
        return [
            self.encode(item, allowed_special=allowed_special, disallowed_special=()) if mixed else next(plain)
            for item, mixed in texts
        ]

    def encode_single_token(self, text_or_bytes: str | bytes) -> int:
        return self._ids_by_bytes[text_or_bytes.encode() if isinstance(text_or_bytes, str) else text_or_bytes]

    def _allowed_in(self, text: str, allowed_special: Allowed, disallowed_special: Disallowed) -> frozenset[str]:
        """The allowed special tokens, or none if the text has none of them. One that is disallowed is an error."""
        everything = self._special_names
        allowed = everything if allowed_special == "all" else everything.intersection(allowed_special)
        if disallowed_special != "all":
            disallowed = frozenset(disallowed_special)
        else:
            disallowed = everything - allowed if allowed else everything
        if disallowed and (found := _any_of(disallowed).search(text)):
            # Programs look for the words that tiktoken's message starts with.
            raise TokError(
                f"Encountered text corresponding to disallowed special token {found[0]!r}. To get that token, add it"
                " to allowed_special; to encode it as plain text, pass disallowed_special=()"
            )
        return allowed if allowed and _any_of(allowed).search(text) else frozenset()

    # ---- Decoding ----

    def decode(self, tokens: Sequence[int], errors: str = "replace") -> str:
        if errors != "replace":
            return self.decode_bytes(tokens).decode(errors=errors)
        try:
            return self._dottok.decode(tokens)
        except TokError:
            self.decode_bytes(tokens)  # An unknown id is a KeyError in tiktoken.
            raise

    def decode_bytes(self, tokens: Sequence[int]) -> bytes:
        return b"".join(self.decode_tokens_bytes(tokens))

    def decode_single_token_bytes(self, token: int) -> bytes:
        return self._bytes_by_id[token]

    def decode_tokens_bytes(self, tokens: Sequence[int]) -> list[bytes]:
        return list(map(self._bytes_by_id.__getitem__, tokens))

    def decode_with_offsets(self, tokens: Sequence[int]) -> tuple[str, list[int]]:
        """For each token, the index of the first character that has any of its bytes."""
        pieces, offsets, begun_count = self.decode_tokens_bytes(tokens), [], 0
        for piece in pieces:
            starts = [byte & 0xC0 != 0x80 for byte in piece]
            offsets.append(begun_count if not starts or starts[0] else begun_count - 1)
            begun_count += sum(starts)
        return b"".join(pieces).decode(), offsets

    def decode_batch(
        self, batch: Iterable[Sequence[int]], *, errors: str = "replace", num_threads: int | None = None
    ) -> list[str]:
        return [self.decode(tokens, errors) for tokens in batch]

    def decode_bytes_batch(self, batch: Iterable[Sequence[int]], *, num_threads: int | None = None) -> list[bytes]:
        return list(map(self.decode_bytes, batch))

    # ---- The vocabulary ----

    @property
    def special_tokens_set(self) -> set[str]:
        return set(self._special_names)

    @property
    def eot_token(self) -> int:
        """`<|endoftext|>`, or else the EOS token."""
        id = self._special_tokens.get("<|endoftext|>", self._dottok.eos_token_id)
        if id is None:
            raise KeyError("<|endoftext|>")
        return id

    def is_special_token(self, token: int) -> bool:
        return token in self._special_ids

    def token_byte_values(self) -> list[bytes]:
        return sorted(data for id, data in self._bytes_by_id.items() if id not in self._special_ids)

    @cached_property
    def _special_ids(self) -> frozenset[int]:
        return frozenset(self._special_tokens.values())

    @cached_property
    def _ordinary_control_names(self) -> frozenset[str]:
        return frozenset(
            self._dottok.id_to_token(id) or "" for id in {*self._dottok.control_token_ids} - self._special_ids
        )

    @cached_property
    def _bytes_by_id(self) -> dict[int, bytes]:
        every = enumerate(self._dottok.all_token_bytes())
        return {id: data for id, data in every if data or self._dottok.id_to_token(id) is not None}

    @cached_property
    def _ids_by_bytes(self) -> dict[bytes, int]:
        return {data: id for id, data in self._bytes_by_id.items()}


@lru_cache(maxsize=64)
def _any_of(names: frozenset[str]) -> re.Pattern[str]:
    """The longest wins, as in the core."""
    return re.compile(f"({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})")


def _utf8(text: str) -> bytes:
    """As in tiktoken, two surrogates that form a pair are their character."""
    try:
        return str.encode(text)
    except UnicodeEncodeError:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").encode()
