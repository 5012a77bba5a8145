"""The append-only registry of special tokens. Every id is a row of the model's embeddings, so none moves or goes."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, islice

from dottok.converter.chat import add_program
from dottok.converter.passes.boundaries import narrow_boundaries
from dottok.converter.replies import add_syntax
from dottok.converter.spec.names import token_names
from dottok.converter.writer.settings import write_stop_ids
from dottok.errors import TokError
from dottok.format import AddedFlag, Alphabet, Container, Field, Kind, ModelKind, Op
from dottok.format.added_tokens import Entry, check_id_count, read_entries, write_entries
from dottok.format.alphabets import bytes_to_chars, chars_to_bytes, swap
from dottok.tokenizer import Tokenizer

#: The order is permanent: it decides the ids.
CHAT_TOKENS = (
    "<|im_start|>",
    "<|im_end|>",
    "<think>",
    "</think>",
    "<begin_solution>",
    "<end_solution>",
    "<tool_call>",
    "</tool_call>",
    "<tool_response>",
    "</tool_response>",
    "<|system|>",
    "<|user|>",
    "<|assistant|>",
    "<|fim_prefix|>",
    "<|fim_middle|>",
    "<|fim_suffix|>",
    "<|endoftext|>",
)

_RESERVED = re.compile(r"<\|reserved_[0-9]+\|>")


def append_special_tokens(data: bytes, names: Iterable[str] = CHAT_TOKENS, *, multiple: int = 128) -> bytes:
    """The .tok with these special tokens.

    A name that is present keeps its id. The others take over the slots named `<|reserved_N|>`, lowest id first, and
    then the ids after the highest. A vocabulary that grows is padded with new slots to a multiple of `multiple`.
    """
    wanted = token_names(names, "names")
    if operator.index(multiple) < 1:
        raise TokError(f"multiple is {multiple}; give 1 for no padding, or more")
    tokenizer = Tokenizer.from_bytes(data)
    container = Container.from_bytes(tokenizer.to_bytes())
    entries = {entry.id: entry for entry in read_entries(container)}
    ids = {name: tokenizer.token_to_id(name) for name in wanted}

    # A plain token of such a name keeps its id, and becomes special.
    placed = {id: name for name, id in ids.items() if id is not None and id not in entries}
    for name in placed.values():
        _check_promotable(container, name)
    new_names = [name for name, id in ids.items() if id is None]
    slots = sorted(id for id, entry in entries.items() if is_reserved(entry.name) and entry.name not in ids)
    placed |= dict(zip(slots, new_names, strict=False))
    if overflow := new_names[len(slots) :]:
        padding = -(tokenizer.vocab_size + len(overflow)) % multiple
        check_id_count(tokenizer.vocab_size + len(overflow) + padding)
        freed = {entries[id].name for id in slots}
        unused = (name for name in _slot_names() if name in freed or tokenizer.token_to_id(name) is None)
        fillers = islice((name for name in unused if name not in ids), padding)
        placed |= dict(enumerate([*overflow, *fillers], tokenizer.vocab_size))
    # An added token of such a name keeps its id and how it is decoded, and becomes a control token.
    unguarded = [id for id in ids.values() if id in entries and not entries[id].flags & AddedFlag.CONTROL]
    if not placed and not unguarded:
        return tokenizer.to_bytes()

    entries |= {id: replace(entries[id], flags=entries[id].flags | AddedFlag.CONTROL) for id in unguarded}
    flags = AddedFlag.SPECIAL | AddedFlag.CONTROL
    entries |= {id: Entry(id, name, name.encode(), _output(container, name), flags) for id, name in placed.items()}
    write_entries(container, entries.values())
    narrow_boundaries(container, [name.encode() for name in placed.values()])
    # What the templates spell as text may now be a token, and end a turn.
    if container[Kind.CHAT_FACTS]:
        write_stop_ids(container, add_program(container))
    if container[Kind.REPLY_SYNTAX]:
        add_syntax(container)
    return Tokenizer.from_bytes(container.to_bytes()).to_bytes()


def is_reserved(name: str) -> bool:
    return _RESERVED.fullmatch(name) is not None


def reserved_ids(data: bytes) -> list[int]:
    return sorted(entry.id for entry in read_entries(Container.from_bytes(data)) if is_reserved(entry.name))


def _slot_names() -> Iterator[str]:
    return (f"<|reserved_{number}|>" for number in count())


def _check_promotable(container: Container, name: str) -> None:
    record = container[Kind.MODEL]
    spelled = name.encode("latin-1") if record[Field.KIND] == ModelKind.LENGTH_MAX else chars_to_bytes(name)
    if record[Field.ALPHABET] == Alphabet.BYTES and spelled != name.encode():
        raise TokError(f"{name!r} is the vocabulary's name for the bytes {spelled!r}; choose another name")


def _output(container: Container, name: str) -> bytes:
    """What the file's decoder turns into the name."""
    if container[Kind.MODEL][Field.ALPHABET] == Alphabet.SWAPPED:
        return swap(name).encode()
    if container[Kind.DECODER][0] == Op.CHARS_TO_BYTES:
        return bytes_to_chars(name.encode()).encode()
    return name.encode()
