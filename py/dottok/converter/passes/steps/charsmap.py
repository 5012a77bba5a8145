"""The `charsmap` step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from dottok.converter.passes.steps.cuts import FOLLOWERS, Cuts, safe_for_all, tried_where
from dottok.converter.passes.steps.step import Step
from dottok.format import Op
from dottok.format.tables import CharTable, CodePointSet, Strings, Trie

_IS_KEY = 256
_CLUSTER_CLASSES = 32


@dataclass(frozen=True)
class Charsmap(Step):
    op = Op.CHARSMAP
    feature = "charsmap"
    rewrites_all = True

    table: CharTable
    trie: Trie
    strings: Strings
    clusters: tuple[int, ...] | None

    def leaves(self, char: str) -> bool:
        return char.encode() in b"".join(self.strings) or not self.table[ord(char)] & _IS_KEY

    def cuts_before(self, cuts: Cuts) -> Cuts:
        """The character before the cut must come out as it is, and a key or a cluster must start at the follower."""
        inner, single_keys, images = _key_facts(self.trie, self.strings)
        untouched = ~(inner | single_keys)
        if self.clusters:
            untouched &= _own_clusters(self.table, self.trie, self.clusters)
        return {
            follower: CodePointSet() if ord(follower) in inner else safe_for_all(cuts, images[follower]) & untouched
            for follower in cuts
        }


@lru_cache(maxsize=4)
def _key_facts(trie: Trie, strings: Strings) -> tuple[CodePointSet, CodePointSet, dict[str, list[str]]]:
    """The characters inside keys, those that are keys, and all that each follower's place may come to start with."""
    root_edges = range(trie.ends[0])
    inner = CodePointSet.of(set(trie.labels[len(root_edges) :]))
    single_keys = CodePointSet.of(trie.labels[edge] for edge in root_edges if trie.values[trie.targets[edge]])
    images = {follower: [] if ord(follower) in single_keys else [follower] for follower in FOLLOWERS}
    pending = {(chr(trie.labels[edge]), trie.targets[edge]) for edge in root_edges if chr(trie.labels[edge]) in images}
    seen = set(pending)
    while pending:
        follower, node = pending.pop()
        if trie.values[node]:
            images[follower].append(strings[trie.values[node] - 1].decode())
        children = {(follower, child) for child in trie.targets[trie.ends[node - 1] : trie.ends[node]]}
        pending |= children - seen
        seen |= children
    return inner, single_keys, images


@lru_cache(maxsize=4)
def _own_clusters(table: CharTable, trie: Trie, clusters: Sequence[int]) -> CodePointSet:
    """The characters that end a cluster before every follower, and that no key before them can swallow.

    Followers and letters have the same class. Such a character joins a cluster only after a prefixed mark.
    """
    plain = table[ord("a")] % _CLUSTER_CLASSES
    joining = {
        state
        for state in range(len(clusters) // _CLUSTER_CLASSES)
        if not clusters[state * _CLUSTER_CLASSES + plain] & 1
    }
    prefixed = {index % _CLUSTER_CLASSES for index, target in enumerate(clusters) if target >> 1 in joining}
    if any(table[label] % _CLUSTER_CLASSES in prefixed for label in trie.labels[: trie.ends[0]]):
        return CodePointSet()
    return tried_where(table, lambda value: value % _CLUSTER_CLASSES == plain)
