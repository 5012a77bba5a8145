"""A vocabulary in the plain layout, or in the compact one, which packs better."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from dottok.format.container import Container, Section
from dottok.format.numbers import Field, Kind, ModelKind

#: With fewer tokens, or fewer runs of merges, the compact layout saves too little.
COMPACT_COUNT_MIN = 2048
_SHARED_SIZES = 16


def runs_of(ids: Iterable[int]) -> list[int]:
    runs: list[int] = []
    end = 0
    for token_id in ids:
        if runs and token_id == end:
            runs[-1] += 1
        else:
            runs += (token_id - end, 1)
        end = token_id + 1
    return runs


def ids_of(runs: Sequence[int]) -> list[int]:
    ids: list[int] = []
    end = 0
    for distance, length in zip(runs[::2], runs[1::2], strict=True):
        start = (end + distance) % 2**32
        end = start + length
        ids += range(start, end)
    return ids


def compacted(container: Container) -> Container:
    """The same tokenizer, as small as it can be."""
    result = Container([replace(section) for section in container.sections])
    kind = result[Kind.MODEL][Field.KIND]
    if _is_compact(result):
        return result
    if kind == ModelKind.BPE and len(result[Kind.MERGE_RUNS]) // 2 >= COMPACT_COUNT_MIN:
        _name_merges_by_place(result)
    elif kind in (ModelKind.UNIGRAM, ModelKind.WORDPIECE) and len(result[Kind.TOKEN_SIZES]) >= COMPACT_COUNT_MIN:
        _sort_tokens(result)
    return result


def merges_of(container: Container) -> list[tuple[int, int, int]]:
    """The ids of each merge's parts and result, in either layout. The core must have accepted the file."""
    ids = _read_order(container)
    named = zip(
        container[Kind.MERGE_LEFTS], container[Kind.MERGE_RIGHTS], ids_of(container[Kind.MERGE_RUNS]), strict=True
    )
    return [(ids[left], ids[right], ids[result]) for left, right, result in named]


def _is_compact(container: Container) -> bool:
    return any(section.kind in (Kind.ID_SWAPS, Kind.SORTED_SIZES) for section in container.sections)


def _name_merges_by_place(container: Container) -> None:
    """In the order in which tokens are made, the results are one run, and early, frequent parts have low numbers."""
    results = ids_of(container[Kind.MERGE_RUNS])
    order = list(dict.fromkeys([*ids_of(container[Kind.TOKEN_RUNS]), *results]))
    places = {token_id: place for place, token_id in enumerate(order)}
    container[Kind.MERGE_RUNS] = runs_of(places[result] for result in results)
    for kind in (Kind.MERGE_LEFTS, Kind.MERGE_RIGHTS):
        container[kind] = [places[part] for part in container[kind]]
    _write_order(container, order)


def _sort_tokens(container: Container) -> None:
    stored = _stored_strings(container, container[Kind.TOKEN_SIZES])
    tokens = sorted(zip(stored, ids_of(container[Kind.TOKEN_RUNS]), strict=True))
    texts = [text for text, _ in tokens]
    shared_sizes = [_shared_size(*pair) for pair in pairwise([b"", *texts])]
    rests = [text[size:] for text, size in zip(texts, shared_sizes, strict=True)]
    container[Kind.TOKEN_BYTES] = b"".join(rests)
    sizes = [len(rest) * _SHARED_SIZES + size for rest, size in zip(rests, shared_sizes, strict=True)]
    _exchange(container, Kind.TOKEN_SIZES, Kind.SORTED_SIZES, sizes)
    container[Kind.TOKEN_RUNS] = []
    _write_order(container, [token_id for _, token_id in tokens])


def _shared_size(first: bytes, second: bytes) -> int:
    size, size_max = 0, min(len(first), len(second), _SHARED_SIZES - 1)
    while size < size_max and first[size] == second[size]:
        size += 1
    return size


def _stored_strings(container: Container, sizes: Sequence[int]) -> list[bytes]:
    data = bytes(container[Kind.TOKEN_BYTES])
    return [data[start:end] for start, end in pairwise([0, *accumulate(sizes)])]


def _exchange(container: Container, old: Kind, new: Kind, numbers: list[int]) -> None:
    container.sections = [Section(new, numbers) if section.kind == old else section for section in container.sections]


def _write_order(container: Container, order: list[int]) -> None:
    """Each swap chooses among the ids that are left, so its number is smaller than an id."""
    ids = list(range(container[Kind.MODEL][Field.VOCAB_SIZE]))
    places, swaps = ids.copy(), []
    for place, token_id in enumerate(order):
        other = places[token_id]
        swaps.append(other - place)
        ids[other], places[ids[place]] = ids[place], other
    container[Kind.ID_SWAPS] = swaps


def _read_order(container: Container) -> list[int]:
    ids = list(range(container[Kind.MODEL][Field.VOCAB_SIZE]))
    for place, distance in enumerate(container[Kind.ID_SWAPS]):
        ids[place], ids[place + distance] = ids[place + distance], ids[place]
    return ids
