"""The added-token sections, as a list of entries."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from dottok.errors import TokError, brief
from dottok.format import IDS_MAX, TOKEN_SIZE_MAX, AddedFlag, Container, Field, Kind, feature_bits

EDGE_FLAGS = AddedFlag.SINGLE_WORD | AddedFlag.LSTRIP | AddedFlag.RSTRIP

_OWN_STRINGS = AddedFlag.OWN_PATTERN | AddedFlag.OWN_OUTPUT


@dataclass
class Entry:
    id: int
    name: str
    #: What is looked for in text; empty for never.
    pattern: bytes
    #: What the decoder gets, as stored text.
    output: bytes
    #: Without `own_pattern` and `own_output`, which follow from the strings.
    flags: AddedFlag


def read_entries(container: Container) -> list[Entry]:
    data = bytes(container[Kind.ADDED_BYTES])
    ends = list(accumulate(container[Kind.ADDED_SIZES]))
    strings = [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    entries = []
    for index, (token_id, flags) in enumerate(zip(container[Kind.ADDED_IDS], container[Kind.ADDED_FLAGS], strict=True)):
        name, pattern, output = strings[3 * index : 3 * index + 3]
        entries.append(
            Entry(
                token_id,
                name.decode(errors="replace"),
                pattern if flags & AddedFlag.OWN_PATTERN else name,
                output if flags & AddedFlag.OWN_OUTPUT else name,
                AddedFlag(flags & ~_OWN_STRINGS.value),
            )
        )
    return entries


def write_entries(container: Container, entries: Iterable[Entry]) -> None:
    """Replaces the added tokens, and makes the model record and the scores fit them."""
    ordered = sorted(entries, key=lambda entry: (entry.flags & AddedFlag.NORMALIZED, entry.pattern, entry.id))
    flags: list[int] = []
    strings: list[bytes] = []
    for entry in ordered:
        name = entry.name.encode()
        if max(len(name), len(entry.pattern), len(entry.output)) > TOKEN_SIZE_MAX:
            raise TokError(f"the token {brief(entry.name)} is over the limit of {TOKEN_SIZE_MAX:,} bytes; shorten it")
        own_pattern, own_output = entry.pattern != name, entry.output != name
        flags.append(int(entry.flags) | own_pattern * AddedFlag.OWN_PATTERN | own_output * AddedFlag.OWN_OUTPUT)
        strings += (name, entry.pattern * own_pattern, entry.output * own_output)
    container[Kind.ADDED_IDS] = [entry.id for entry in ordered]
    container[Kind.ADDED_FLAGS] = flags
    container[Kind.ADDED_SIZES] = [len(string) for string in strings]
    container[Kind.ADDED_BYTES] = b"".join(strings)

    record = list(container[Kind.MODEL])
    record[Field.VOCAB_SIZE] = max([record[Field.VOCAB_SIZE], *(entry.id + 1 for entry in ordered)])
    check_id_count(record[Field.VOCAB_SIZE])
    if any(entry.pattern for entry in ordered):
        record[Field.ENCODE_FEATURES] |= feature_bits(["added_tokens"])
    if any(entry.flags & EDGE_FLAGS for entry in ordered):
        record[Field.ENCODE_FEATURES] |= feature_bits(["added_edges"])
    container[Kind.MODEL] = record
    for kind in (Kind.SCORES, Kind.SCORE_CORRECTIONS):
        if numbers := container[kind]:
            container[kind] = [*numbers[:-1], *[0] * (record[Field.VOCAB_SIZE] + 1 - len(numbers)), numbers[-1]]


def check_id_count(count: int) -> None:
    if count > IDS_MAX:
        raise TokError(f"the vocabulary has {count:,} ids, over the limit of {IDS_MAX:,}; use a smaller one")
