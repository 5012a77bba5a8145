"""Whether one .tok can stand in for another, before a model whose embeddings were trained with the older."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from dottok.editing.registry import is_reserved
from dottok.format import AddedFlag, Container, Field, Kind, ModelFlag, Op
from dottok.format.added_tokens import read_entries
from dottok.format.layouts import merges_of
from dottok.tokenizer import Tokenizer

_TEXT, _CHAR_TABLE, _STRINGS, _TRIE, _AUTOMATON = 1, 2, 2, 4, 4
#: How many sections each argument of a step refers to; 0 for a plain number. A matcher's depends on its kind.
_ARGUMENT_SECTIONS: dict[int, tuple[int, ...]] = {
    Op.REPLACE: (0, _TEXT, _TEXT),
    Op.PREPEND: (_TEXT,),
    Op.STRIP: (_CHAR_TABLE,),
    Op.MAP: (_CHAR_TABLE, _STRINGS),
    Op.UNICODE_FORM: (_CHAR_TABLE, _CHAR_TABLE, _STRINGS, _TRIE),
    Op.CHARSMAP: (_CHAR_TABLE, _TRIE, _STRINGS, 1),
    Op.JOIN_WORD: (_TEXT,),
    Op.SCAN: (0, _CHAR_TABLE),
    Op.SPLIT_CLASSES: (_CHAR_TABLE,),
    Op.SPLIT: (0, _TEXT),
}
_SECTIONS_THAT_DECIDE_NO_ID = {
    Kind.SETTINGS: "token roles, padding or truncation",
    Kind.METADATA: "chat templates",
    Kind.STOP_IDS: "where a reply ends",
}
_FLAGS_THAT_DECIDE_IDS = ModelFlag.IGNORE_MERGES | ModelFlag.FUSE_UNKNOWN | ModelFlag.SENTENCEPIECE


@dataclass
class Differences:
    #: An id that moved or went, or a rule that now gives other ids or other text.
    breaking: list[str] = field(default_factory=list)
    #: Appended tokens and renamed reserved slots.
    additions: list[str] = field(default_factory=list)
    #: What decides no id of a text.
    notes: list[str] = field(default_factory=list)


def compare(old_data: bytes, new_data: bytes) -> Differences:
    found = Differences()
    old_tokenizer = Tokenizer.from_bytes(old_data)
    _compare_names(old_tokenizer, Tokenizer.from_bytes(new_data), found)
    old, new = (Container.from_bytes(data) for data in (old_data, new_data))
    _compare_added_tokens(old, new, found)
    _compare_models(old, new, old_tokenizer.vocab_size, found)
    for kind in (Kind.NORMALIZER, Kind.PRE_TOKENIZER, Kind.DECODER):
        if list(_resolved_steps(old, kind)) != list(_resolved_steps(new, kind)):
            found.breaking.append(f"the {_spoken(kind)} differs")
    for kind in (Kind.SINGLE_TEMPLATE, Kind.PAIR_TEMPLATE):
        if list(old[kind]) != list(new[kind]):
            found.breaking.append(f"the {_spoken(kind)} differs")
    for kind, meaning in _SECTIONS_THAT_DECIDE_NO_ID.items():
        if list(old[kind]) != list(new[kind]):
            found.notes.append(f"{_spoken(kind)} changed (such as {meaning})")
    return found


def _spoken(kind: Kind) -> str:
    return kind.name.lower().replace("_", " ")


def _compare_names(old: Tokenizer, new: Tokenizer, found: Differences) -> None:
    for id in range(max(old.vocab_size, new.vocab_size)):
        before, after = old.id_to_token(id), new.id_to_token(id)
        if before == after:
            continue
        if before is None:
            if id >= old.vocab_size:
                found.additions.append(f"id {id} is appended as {after!r}")
            else:
                found.breaking.append(f"id {id} was a gap, and is now {after!r}")
        elif after is None:
            found.breaking.append(f"id {id}, {before!r}, is gone")
        else:
            (found.additions if is_reserved(before) else found.breaking).append(
                f"id {id}, {before!r}, is now {after!r}"
            )


def _compare_added_tokens(old: Container, new: Container, found: Differences) -> None:
    before, after = ({entry.id: entry for entry in read_entries(container)} for container in (old, new))
    for id, entry in sorted(before.items()):
        other = after.get(id)
        if other is None:
            if entry.pattern and id < new[Kind.MODEL][Field.VOCAB_SIZE]:
                found.breaking.append(f"id {id}, {entry.name!r}, is no longer an added token")
        elif other.name == entry.name and other != entry:
            only_control = (other.pattern, other.output) == (entry.pattern, entry.output)
            if only_control and other.flags ^ entry.flags == AddedFlag.CONTROL:
                found.notes.append(f"id {id}, {entry.name!r}, is a control token in only one of the files")
            else:
                found.breaking.append(f"id {id}, {entry.name!r}, is matched or decoded in another way")
    for id, entry in sorted(after.items()):
        if id not in before and id < old[Kind.MODEL][Field.VOCAB_SIZE] and entry.pattern:
            found.additions.append(f"id {id}, {entry.name!r}, is now matched whole")


def _compare_models(old: Container, new: Container, old_size: int, found: Differences) -> None:
    if _parameters(old) != _parameters(new):
        found.breaking.append("the model's kind or parameters differ")
    old_merges, new_merges = _merges(old), _merges(new)
    if old_merges != new_merges[: len(old_merges)] or any(
        merge[2] < old_size for merge in new_merges[len(old_merges) :]
    ):
        found.breaking.append("the merges differ")
    elif len(new_merges) > len(old_merges):
        found.additions.append(f"{len(new_merges) - len(old_merges):,} merges are appended, so text gets the new ids")
    if _scores(old, old_size) != _scores(new, old_size):
        found.breaking.append("the Unigram scores differ")


def _parameters(container: Container) -> list[object]:
    record = container[Kind.MODEL]
    fields = [record[index] for index in (Field.KIND, Field.ALPHABET, Field.UNKNOWN, Field.WORD_CHARS_MAX)]
    sections = [list(container[kind]) for kind in (Kind.BYTE_IDS, Kind.PREFIX, Kind.SUFFIX)]
    return [fields, record[Field.FLAGS] & _FLAGS_THAT_DECIDE_IDS, sections]


def _merges(container: Container) -> list[tuple[int, int, int, int]]:
    """Each merge's parts, result and rank."""
    merges = merges_of(container)
    ranks = container[Kind.MERGE_RANKS] or range(len(merges))
    return [(*merge, rank) for merge, rank in zip(merges, ranks, strict=True)]


def _scores(container: Container, count: int) -> list[tuple[int, int]]:
    """The scores of the first ids, and of an unknown character."""
    scores = container[Kind.SCORES]
    exact = list(zip(scores, container[Kind.SCORE_CORRECTIONS] or [0] * len(scores), strict=True))
    return exact[:-1][:count] + exact[-1:]


def _resolved_steps(container: Container, kind: Kind) -> Iterator[object]:
    """The steps' numbers, with tables in place of references: equal tables may stand in other sections."""
    for op, scope, *arguments in container.steps(kind):
        sizes = dict(enumerate(_ARGUMENT_SECTIONS.get(op, ())))
        if op in (Op.REPLACE, Op.SPLIT) and arguments[0]:
            sizes[1] = _AUTOMATON
        yield op, scope
        for index, argument in enumerate(arguments):
            yield _tables(container, argument, sizes[index]) if argument and sizes.get(index) else argument


def _tables(container: Container, reference: int, count: int) -> list[Sequence[int]]:
    return [list(container.table(reference + offset)) for offset in range(count)]
