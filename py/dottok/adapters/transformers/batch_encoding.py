"""What a call returns: a dict of lists or tensors, which can also tell each token's word and characters."""

from __future__ import annotations

import importlib
from collections import UserDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from dottok.errors import TokError


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Encoding:
    """One row, under the names that `tokenizers` has for it."""

    ids: list[int]
    type_ids: list[int]
    attention_mask: list[int]
    special_tokens_mask: list[int]
    offsets: list[tuple[int, int]]
    word_ids: list[int | None]
    sequence_ids: list[int | None]
    tokens: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    def token_to_sequence(self, token_index: int) -> int | None:
        return self.sequence_ids[token_index] if token_index < len(self) else None

    def token_to_word(self, token_index: int) -> int | None:
        return self.word_ids[token_index] if token_index < len(self) else None

    def token_to_chars(self, token_index: int) -> Span | None:
        return None if self.token_to_sequence(token_index) is None else Span(*self.offsets[token_index])

    def word_to_tokens(self, word_index: int, sequence_index: int = 0) -> Span | None:
        found = [index for index in self._tokens_of(sequence_index) if self.word_ids[index] == word_index]
        return Span(found[0], found[-1] + 1) if found else None

    def word_to_chars(self, word_index: int, sequence_index: int = 0) -> Span | None:
        tokens = self.word_to_tokens(word_index, sequence_index)
        return tokens and Span(self.offsets[tokens.start][0], self.offsets[tokens.end - 1][1])

    def char_to_token(self, char_index: int, sequence_index: int = 0) -> int | None:
        return next(
            (index for index in self._tokens_of(sequence_index) if char_index in range(*self.offsets[index])), None
        )

    def char_to_word(self, char_index: int, sequence_index: int = 0) -> int | None:
        token = self.char_to_token(char_index, sequence_index)
        return None if token is None else self.word_ids[token]

    def _tokens_of(self, sequence_index: int) -> list[int]:
        return [index for index, sequence in enumerate(self.sequence_ids) if sequence == sequence_index]


def _asking_a_row(name: str) -> Callable[..., Any]:
    """The method `name(index)` for the first row, or `name(row, index)`. The words and characters take a sequence."""
    keyword = f"{name.partition('_')[0]}_index"

    def method(self: BatchEncoding, first: Any = None, index: int | None = None, *rest: int, **named: int) -> Any:
        first, index = named.pop(f"batch_or_{keyword}", first), named.pop(keyword, index)
        if first is None:
            raise TypeError(f"{name} needs batch_or_{keyword}")
        row, index = (0, first) if index is None else (first, index)
        return getattr(self.encodings[row], name)(index, *rest, **named)

    return method


class BatchEncoding(UserDict[str, Any]):
    """Pipelines know a `UserDict` for a container of tensors."""

    def __init__(
        self, data: Mapping[str, Any] | None = None, trace: Callable[[], list[Encoding]] | None = None
    ) -> None:
        """`trace` encodes the texts again, with offsets. Most callers never ask for what that gives."""
        super().__init__(data)
        self._trace = trace
        self._encodings: list[Encoding] | None = None

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, slice):
            return {name: value[key] for name, value in self.data.items()}
        return self.data[key] if isinstance(key, str) else self.encodings[key]

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["data"][name]
        except KeyError:
            raise AttributeError(f"the result of dottok's as_transformers() has no {name!r}") from None

    def __getstate__(self) -> dict[str, Any]:
        # `_trace` would take the whole tokenizer along, with every batch that a data loader's worker sends.
        return {"data": self.data, "_trace": None, "_encodings": self.encodings if self.is_fast else None}

    @property
    def is_fast(self) -> bool:
        return self._trace is not None or self._encodings is not None

    @property
    def encodings(self) -> list[Encoding]:
        if self._encodings is None:
            if self._trace is None:
                raise TokError("words and offsets are known only for texts, not after `pad` or `apply_chat_template`")
            self._encodings = self._trace()
        return self._encodings

    def tokens(self, batch_index: int = 0) -> list[str]:
        return self.encodings[batch_index].tokens.copy()

    def word_ids(self, batch_index: int = 0) -> list[int | None]:
        return self.encodings[batch_index].word_ids.copy()

    def sequence_ids(self, batch_index: int = 0) -> list[int | None]:
        return self.encodings[batch_index].sequence_ids.copy()

    token_to_sequence = _asking_a_row("token_to_sequence")
    token_to_word = _asking_a_row("token_to_word")
    token_to_chars = _asking_a_row("token_to_chars")
    word_to_tokens = _asking_a_row("word_to_tokens")
    word_to_chars = _asking_a_row("word_to_chars")
    char_to_token = _asking_a_row("char_to_token")
    char_to_word = _asking_a_row("char_to_word")

    def convert_to_tensors(self, tensor_type: str | None = None, prepend_batch_axis: bool = False) -> BatchEncoding:
        if tensor_type is not None:
            for name, value in self.data.items():
                self.data[name] = _tensor(name, [value] if prepend_batch_axis else value, tensor_type)
        return self

    def to(self, device: Any, *, non_blocking: bool = False) -> BatchEncoding:
        for name, value in self.data.items():
            if hasattr(value, "to"):
                self.data[name] = value.to(device=device, non_blocking=non_blocking)
        return self


def _tensor(name: str, value: Any, tensor_type: str) -> Any:
    if tensor_type not in ("np", "pt"):
        raise TokError(f"return_tensors must be 'pt' or 'np', not {tensor_type!r}")
    import numpy

    try:
        array = numpy.asarray(value)
    except ValueError:
        if tensor_type == "pt":
            raise TokError(f"the rows of {name} differ in length, so they make no tensor: pass padding=True") from None
        return numpy.fromiter(map(numpy.asarray, value), object)
    if array.size == 0 or array.dtype.kind == "i":
        array = array.astype(numpy.int64, copy=False)
    if tensor_type == "np":
        return array
    torch = importlib.import_module("torch")

    # Floats, such as labels, get torch's own default type.
    return torch.from_numpy(array) if array.dtype.kind == "i" else torch.tensor(value)
