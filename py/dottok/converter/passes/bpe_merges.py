"""Which of a BPE model's merges can ever happen."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

Merge = tuple[int, int, int]

_NO_RANK = 1 << 62
_ID_BITS = 32
_TOKENS_PER_REPORT = 8192


def merges_by_splitting(tokens: Mapping[int, str], ranks: Mapping[int, float]) -> tuple[list[Merge], list[int]]:
    """Merges and their ranks for a model that ranks tokens: every way to cut a ranked token in two, lowest first."""
    ids = {name: token_id for token_id, name in sorted(tokens.items())}
    levels = {rank: level for level, rank in enumerate(sorted(set(ranks.values())))}
    merges: list[Merge] = []
    for result in sorted(ranks, key=lambda token_id: (ranks[token_id], token_id)):
        name = tokens[result]
        if ids[name] == result:
            cuts = [cut for cut in range(1, len(name)) if name[:cut] in ids and name[cut:] in ids]
            merges += [(ids[name[:cut]], ids[name[cut:]], result) for cut in cuts]
    return merges, [levels[ranks[result]] for _, _, result in merges]


def live_merges(
    merges: Sequence[Merge],
    ranks: Sequence[int],
    symbols_of: Callable[[int], Iterable[int | None]],
    report: Callable[[float], None],
) -> list[int]:
    """The indexes of the merges that some text uses. `symbols_of` gives the ids of a token's characters.

    Every symbol must spell itself. Then, wherever a token is made, nothing outside it took one of its characters, and
    the merges inside it went by rank and then by place, just as they do when it is encoded alone. So only the last
    merge of a token's own encoding can ever make it, and none can if that encoding ends in several symbols.
    """
    rank_of = {left << _ID_BITS | right: rank for (left, right, _), rank in zip(merges, ranks, strict=True)}
    index_of = {left << _ID_BITS | right: index for index, (left, right, _) in enumerate(merges)}
    rank = rank_of.get
    results = dict.fromkeys(result for _, _, result in merges)
    live: list[int] = []
    for done, result in enumerate(results):
        if done % _TOKENS_PER_REPORT == 0:
            report(done / len(results))
        # A character without a token merges with nothing, as no pair has a negative key.
        symbols = [-1 if symbol is None else symbol for symbol in symbols_of(result)]
        pairs = [rank(left << _ID_BITS | right, _NO_RANK) for left, right in pairwise(symbols)]
        while pairs and (best := min(pairs)) != _NO_RANK:
            place = pairs.index(best)
            index = index_of[symbols[place] << _ID_BITS | symbols.pop(place + 1)]
            symbols[place] = merged = merges[index][2]
            del pairs[place]
            if place:
                pairs[place - 1] = rank(symbols[place - 1] << _ID_BITS | merged, _NO_RANK)
            if place < len(pairs):
                pairs[place] = rank(merged << _ID_BITS | symbols[place + 1], _NO_RANK)
            elif not pairs and merged == result:
                live.append(index)
    return sorted(live)
