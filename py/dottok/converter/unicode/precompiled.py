"""Tables for the `charsmap` step, from SentencePiece's `precompiled_charsmap`.

The blob is a 32-bit size, a double-array trie of that many bytes, and the replacements, each ended by a zero byte.
"""

import struct
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from dottok.converter.unicode.graphemes import cluster_machine
from dottok.errors import TokError
from dottok.format.tables import CharTable, CodePointSet, Strings, Trie

_KEY_CHARS_MAX = 64
_PREFIX_COUNT_MAX = 4_000_000
_CLUSTER_BYTES_MAX = 5
_IS_KEY, _IS_SECOND = 256, 512

# For each node, its edges: the byte, the next node, and whether a key ends there.
_Edges = dict[int, list[tuple[bytes, int, bool]]]


class Charsmap(NamedTuple):
    table: CharTable
    trie: Trie
    strings: Strings
    clusters: tuple[int, ...] | None


def _damaged(cause: str) -> TokError:
    return TokError(f"the precompiled_charsmap {cause}; download or export the tokenizer again")


def _offset(unit: int) -> int:
    return unit >> 10 << (8 if unit & 512 else 0)


def _read_edges(units: tuple[int, ...]) -> _Edges:
    """Inverts the double array, in which the edge from a node on a byte sits at their exclusive or."""
    edges: _Edges = defaultdict(list)
    for index, unit in enumerate(units):
        label = unit & 0x800000FF
        if 0 < label < 256:
            edges[index ^ label].append((bytes([label]), index ^ _offset(unit), bool(unit & 256)))
    return edges


def _check_finite(edges: _Edges, root: int) -> None:
    """Nodes are shared, so a small blob could spell endlessly many keys."""
    counts: dict[int, int | None] = {}

    def count_prefixes(node: int, depth: int) -> int:
        if node not in counts:
            if depth > 4 * _KEY_CHARS_MAX:
                raise _damaged(f"has a key of more than {_KEY_CHARS_MAX} characters")
            counts[node] = None
            counts[node] = 1 + sum(count_prefixes(child, depth + 1) for _, child, _ in edges[node])
        count = counts[node]
        if count is None:
            raise _damaged("has a cycle")
        if count > _PREFIX_COUNT_MAX:
            raise _damaged(f"has more than {_PREFIX_COUNT_MAX:,} prefixes of keys")
        return count

    count_prefixes(root, 0)


def _read_rules(blob: bytes, *, only_shortest: bool) -> dict[str, str]:
    """Every key and its replacement; or only those that can be the shortest match in a short cluster."""
    if not blob:
        return {}
    unit_count = int.from_bytes(blob[:4], "little") // 4
    if unit_count == 0 or len(blob) < 4 + 4 * unit_count:
        raise _damaged("is cut short")
    units = struct.unpack_from(f"<{unit_count}I", blob, 4)
    replacements = blob[4 + 4 * unit_count :]
    edges = _read_edges(units)
    _check_finite(edges, _offset(units[0]))
    if replacements and replacements[-1] != 0:
        raise _damaged("is cut short")

    rules = {}
    pending = [(b"", _offset(units[0]))]
    while pending:
        prefix, node = pending.pop()
        for label, child, ends_key in edges[node]:
            key = prefix + label
            if ends_key:
                start = units[child] & 0x7FFFFFFF if child < unit_count else len(replacements)
                if start >= len(replacements):
                    raise _damaged("is cut short")
                rules[key] = start
            if not only_shortest or (not ends_key and len(key) < _CLUSTER_BYTES_MAX):
                pending.append((key, child))
    try:
        texts = {start: replacements[start : replacements.index(0, start)].decode() for start in set(rules.values())}
        return {key.decode(): texts[start] for key, start in rules.items()}
    except UnicodeDecodeError:
        raise _damaged("has a key or a replacement that is not UTF-8") from None


def _with_kept(rules: dict[str, str], kept: tuple[str, ...]) -> dict[str, str]:
    """A kept text maps to itself, and wins over any longer key."""
    short = tuple(text for text in kept if 0 < len(text) <= _KEY_CHARS_MAX)
    for text in (text for text in kept if len(text) > _KEY_CHARS_MAX):
        # It is too long to be a key, which does no harm where no key can start inside it.
        endings = tuple(text[-size:] for size in range(1, _KEY_CHARS_MAX))
        if any(key in text or key.startswith(endings) for key in rules):
            raise TokError(
                f"the piece {text[:20]!r}... needs protecting from the normalizer; shorten it to 64 characters"
            )
    protected = set(short)
    others = (key for key in rules if not any(key[:size] in protected for size in range(1, len(key))))
    return {key: rules[key] for key in others} | {text: text for text in short}


@lru_cache(maxsize=4)
def charsmap(blob: bytes, *, sentencepiece: bool, kept: tuple[str, ...] = ()) -> Charsmap:
    """Follows the reference, or else SentencePiece, which leaves the `kept` texts as they are."""
    rules = _read_rules(blob, only_shortest=not sentencepiece)
    if any(len(key) > _KEY_CHARS_MAX for key in rules):
        raise _damaged(f"has a key of more than {_KEY_CHARS_MAX} characters")
    if rules and kept:
        rules = _with_kept(rules, kept)
    values: dict[str, int] = {}
    trie = Trie.from_mapping({key: values.setdefault(rules[key], len(values) + 1) for key in sorted(rules)})
    strings = tuple(text.encode() for text in values)
    singles = CodePointSet.of({ord(key) for key in rules if len(key) == 1})
    seconds = CodePointSet.of({ord(key[1]) for key in rules if len(key) > 1})
    table = CharTable.from_bits([(singles, _IS_KEY), (seconds, _IS_SECOND)])
    if sentencepiece:
        return Charsmap(table, trie, strings, None)
    classes, clusters = cluster_machine()
    return Charsmap(table.combined(classes, int.__or__), trie, strings, clusters)
