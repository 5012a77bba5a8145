"""The names of a row's tokens. For two kinds, `tokenizers` shows the text that was matched in place of the name."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from dottok.adapters.adapted import Adapted
from dottok.adapters.transformers.rows import Sample
from dottok.format.alphabets import SPACE_MARK

#: Unicode's White_Space, as in `tokenizers`. Python's own `strip` also takes U+001C to U+001F.
_WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


class Speller:
    def __init__(self, tokenizer: Adapted) -> None:
        self.tokenizer = tokenizer

    @cached_property
    def _added(self) -> Mapping[int, Any]:
        return self.tokenizer.added_tokens_decoder

    @cached_property
    def _unknown_id(self) -> int | None:
        return self.tokenizer.unk_token_id if self.tokenizer.model.type == "unigram" else None

    def names(self, sample: Sample, ids: Sequence[int], *places: Sequence[Any]) -> list[str]:
        """`places` are the row's offsets, word ids and sequence ids."""
        names, last_text, last_end = [], None, 0
        for id, (start, end), word, sequence in zip(ids, *places, strict=True):
            name = self.tokenizer.id_to_token(id) or ""
            if sequence is not None:
                is_split = not isinstance(sample[sequence], str)
                text = sample[sequence][word] if is_split else sample[sequence]
                if last_text != (sequence, is_split and word):
                    last_text, last_end = (sequence, is_split and word), 0
                token = self._added.get(id)
                if id == self._unknown_id and not (token and text[start:end].strip(_WHITESPACE) == name):
                    name = self._unknown(name, text, start, end)
                elif token:
                    start, end = _with_whitespace(text, start, end, token.lstrip, token.rstrip, last_end)
                    name = self._matched(token, text[start:end])
                last_end = end
            names.append(name)
        return names

    def _unknown(self, name: str, text: str, start: int, end: int) -> str:
        """Unigram's unknown token stands for the characters that are no token by themselves, and for its own name."""
        # Offsets leave out the marks that the normalizer has joined to a letter.
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        parts = self._normalized(text[start:end]).split(name)
        return name.join("".join(filter(self._is_unknown, part)) for part in parts)

    def _is_unknown(self, char: str) -> bool:
        return char != " " and self.tokenizer.token_to_id(char) is None

    def _matched(self, token: Any, text: str) -> str:
        """The model may have made the same id from other text, and then the name stands."""
        name: str = token.content
        if token.normalized:
            name, text = self._normalized(name), self._normalized(text)
        return text if text.strip(_WHITESPACE) == name.strip(_WHITESPACE) and name in text else token.content

    def _normalized(self, text: str) -> str:
        """A normalizer that puts a space in front stands for one that marks all spaces."""
        normalized = self.tokenizer._normalized(text)
        return normalized.replace(" ", SPACE_MARK) if self.tokenizer._normalized("a") == " a" else normalized


def _with_whitespace(text: str, start: int, end: int, left: bool, right: bool, start_min: int) -> tuple[int, int]:
    """Offsets may have been trimmed of it."""
    while left and start > start_min and text[start - 1] in _WHITESPACE:
        start -= 1
    while right and end < len(text) and text[end] in _WHITESPACE:
        end += 1
    return start, end
