"""Samples as ragged lists, one for each row and name, from the matrices that dottok gives; and their padding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dottok.adapters.adapted import Adapted
from dottok.errors import TokError

#: By name, such as `input_ids`, a list with one item for each row.
Columns = dict[str, list[Any]]
#: One text or two. A text is a string, or a tuple of words.
Sample = tuple[Any, ...]

SAMPLE_OF_ROW = "overflow_to_sample_mapping"
_PADDING = {
    "token_type_ids": 0,
    "attention_mask": 0,
    "special_tokens_mask": 1,
    "offset_mapping": (0, 0),
    "word_ids": None,
    "sequence_ids": None,
    "assistant_masks": 0,
}
# Rows of one call are padded to its longest, so one long text must not share a call with very many short ones.
_CALL_CHARS_MAX = 1 << 18


def encode_rows(
    tokenizer: Adapted, samples: Sequence[Sample], names: Sequence[str], options: dict[str, Any]
) -> Columns:
    """The named columns, unpadded. `options` are those of `tokenizer(...)`, apart from padding and what to return."""
    is_plain = not (options["truncation"] or options["is_split_into_words"]) and all(len(s) == 1 for s in samples)
    if is_plain and set(names) <= {"input_ids", "attention_mask"}:
        flags = {name: options[name] for name in ("add_special_tokens", "split_special_tokens")}
        rows = tokenizer.encode_batch([text for (text,) in samples], **flags)
        return {name: rows if name == "input_ids" else [[1] * len(row) for row in rows] for name in names}

    columns: Columns = {name: [] for name in names}
    for first, group in _groups(samples):
        matrices = tokenizer(
            *map(list, zip(*group, strict=True)),
            padding="longest",
            padding_side="right",
            pad_token_id=0,
            pad_to_multiple_of=1,
            return_token_type_ids="token_type_ids" in names,
            return_offsets_mapping="offset_mapping" in names,
            return_special_tokens_mask="special_tokens_mask" in names,
            return_word_ids="word_ids" in names,
            return_sequence_ids="sequence_ids" in names,
            **options,
        )
        lengths = matrices["attention_mask"].sum(axis=1).tolist()
        for name, column in columns.items():
            if name == SAMPLE_OF_ROW:
                column += (matrices[name] + first).tolist()
            else:
                column += (_as_list(name, row[:length]) for row, length in zip(matrices[name], lengths, strict=True))
    return columns


def _as_list(name: str, row: Any) -> list[Any]:
    items: list[Any] = row.tolist()
    if name == "offset_mapping":
        return list(map(tuple, items))
    return [None if item < 0 else item for item in items] if name in ("word_ids", "sequence_ids") else items


def _groups(samples: Sequence[Sample]) -> Iterator[tuple[int, Sequence[Sample]]]:
    """Runs of samples that are all pairs or all single, each with the index of its first."""
    first = longest = 0
    for index, sample in enumerate(samples):
        length = sum(map(len, sample))
        longest = max(longest, length)
        if index > first and (len(sample) != len(samples[first]) or (index - first + 1) * longest > _CALL_CHARS_MAX):
            yield first, samples[first:index]
            first, longest = index, length
    if samples:
        yield first, samples[first:]


@dataclass(frozen=True)
class Padding:
    #: None for that of the longest row.
    length: int | None
    multiple: int | None
    side: str
    id: int

    def __post_init__(self) -> None:
        if self.side not in ("left", "right"):
            raise TokError(f"padding_side must be 'left' or 'right', not {self.side!r}")

    def apply(self, columns: Columns) -> Columns:
        """Columns of other names, such as `labels`, stay as they are."""
        lengths = list(map(len, columns["input_ids"]))
        width = max(lengths, default=0) if self.length is None else self.length
        width += -width % (self.multiple or 1)
        fillers = _PADDING | {"input_ids": self.id}

        def padded(name: str, row: list[Any], length: int) -> list[Any]:
            filler = [fillers[name]] * (width - length)
            return filler + row if self.side == "left" else row + filler

        return columns | {
            name: [padded(name, *row) for row in zip(column, lengths, strict=True)]
            for name, column in columns.items()
            if name in fillers
        }
