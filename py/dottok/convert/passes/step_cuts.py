"""For each step, the cuts that are safe in its input, given those that are safe in its output (see boundaries.py)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from dottok.convert.passes.steps import ALONE, BEHIND, JOINS_PREVIOUS, Step
from dottok.format import Behavior, Op
from dottok.format.tables import Automaton, CharTable, CodePointSet, Strings, Trie

#: For each follower, the characters that may stand before it.
Cuts = dict[str, CodePointSet]

#: One for each of the table's eight bits. None is a word character, a quote or a digit.
FOLLOWERS = " \n\r,.\u3001\u3002\uff0c"
#: The characters that are tried before a cut: ASCII and the main letters of common scripts. A few wide ranges keep the
#: table small, and most words end in one of them.
BEFORE = CodePointSet.from_ranges(
    [
        (0x20, 0x7E),
        (0x3B1, 0x3C9),  # Greek
        (0x430, 0x44F),  # Cyrillic
        (0x5D0, 0x5EA),  # Hebrew
        (0x627, 0x64A),  # Arabic
        (0x915, 0x939),  # Devanagari
        (0xE01, 0xE2E),  # Thai
        (0x3041, 0x3096),  # Hiragana
        (0x4E00, 0x9FA5),  # Han
        (0xAC00, 0xD7A3),  # Hangul
    ]
)
NO_CUTS: Cuts = dict.fromkeys(FOLLOWERS, CodePointSet())

_SELF = b"\xff"
_LETTER, _SPACE = 1, 4
_MAY_CHANGE = 256
_CLUSTER_CLASSES = 32
_STATE_MASK = 0xFFFF


def cuts_before(step: Step, cuts: Cuts) -> Cuts:
    rule = _RULES.get(step.op)
    return rule(cuts, *step.args) if rule else NO_CUTS


@lru_cache(maxsize=32)
def _runs(table: CharTable) -> dict[int, CodePointSet]:
    """The characters of BEFORE by their value."""
    ranges: dict[int, list[tuple[int, int]]] = {}
    joined = table.combined(CharTable.from_bits([(BEFORE, 1)]), lambda value, tried: value + 1 if tried else 0)
    for start, length, value in zip(joined.starts, joined.lengths, joined.values, strict=True):
        if value:
            ranges.setdefault(value - 1, []).append((start, start + length - 1))
    return {value: CodePointSet.from_ranges(spans) for value, spans in ranges.items()}


def _where(table: CharTable, wanted: Callable[[int], object]) -> CodePointSet:
    return CodePointSet.from_ranges(
        span for value, run in _runs(table).items() if wanted(value) for span in run.ranges()
    )


def _safe_for_all(cuts: Cuts, images: Iterable[str]) -> CodePointSet:
    """What may stand before a follower that becomes any of these texts. An empty one leaves the follower unknown."""
    safe = BEFORE
    for image in set(images):
        safe &= cuts.get(image[:1], CodePointSet())
    return safe


def _replace(cuts: Cuts, matcher: str | Automaton, content: str) -> Cuts:
    if isinstance(matcher, str):
        untouched = ~CodePointSet.of(matcher)
        images = {matcher[0]: [content] if len(matcher) == 1 else [content, matcher]}
    else:
        untouched = _never_matched(matcher)
        images = {follower: [content, follower] for follower in cuts if _may_start_match(matcher, follower)}
    return {follower: _safe_for_all(cuts, images.get(follower, [follower])) & untouched for follower in cuts}


def _prepend(cuts: Cuts, text: str, flags: int) -> Cuts:
    return (
        NO_CUTS if flags & BEHIND else {follower: before - CodePointSet.of(text) for follower, before in cuts.items()}
    )


def _strip(cuts: Cuts, table: CharTable, left: int, right: int) -> Cuts:
    return {follower: before - _where(table, bool) for follower, before in cuts.items()}


def _map(cuts: Cuts, table: CharTable, strings: Strings) -> Cuts:
    result = {}
    for follower in cuts:
        value = table[ord(follower)]
        image = strings[value - 1].replace(_SELF, follower.encode()).decode() if value else follower
        safe = _safe_for_all(cuts, [image])
        ranges: list[tuple[int, int]] = []
        for value, run in _runs(table).items():
            string = strings[value - 1] if value else _SELF
            if string.endswith(_SELF):
                ranges += (run & safe).ranges()
            elif string and ord(string.decode(errors="ignore")[-1]) in safe:
                ranges += run.ranges()
        result[follower] = CodePointSet.from_ranges(ranges)
    return result


def _unicode_form(cuts: Cuts, properties: CharTable, table: CharTable, strings: Strings, pairs: Trie | None) -> Cuts:
    """Nothing moves or composes across a stable starter. No follower is the first of a pair that composes."""
    stable = _where(properties, lambda value: not value & _MAY_CHANGE)
    return {
        follower: CodePointSet() if properties[ord(follower)] & _MAY_CHANGE else before & stable
        for follower, before in cuts.items()
    }


def _charsmap(cuts: Cuts, table: CharTable, trie: Trie, strings: Strings, clusters: Sequence[int] | None) -> Cuts:
    """The character before the cut must come out as it is, and a key or a cluster must start at the follower."""
    inner, single_keys, images = _key_facts(trie, strings)
    untouched = ~(inner | single_keys)
    if clusters:
        untouched &= _own_clusters(table, trie, clusters)
    return {
        follower: CodePointSet() if ord(follower) in inner else _safe_for_all(cuts, images[follower]) & untouched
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
    return _where(table, lambda value: value % _CLUSTER_CLASSES == plain)


def _scan(cuts: Cuts, family: int, table: CharTable, digits: int, options: int) -> Cuts:
    """In every family a match ends before a space unless it is whitespace, and after a letter before any follower."""
    letters = _where(table, lambda value: value & _LETTER)
    return dict.fromkeys(cuts, letters) | {" ": _where(table, lambda value: not value & _SPACE)}


def _split_classes(cuts: Cuts, table: CharTable) -> Cuts:
    """It decides from the left, so every cut is passed on."""
    if JOINS_PREVIOUS in table.values:
        return cuts
    result = {}
    for follower, before in cuts.items():
        own = table[ord(follower)]
        result[follower] = BEFORE if own <= ALONE else before | _where(table, own.__ne__)
    return result


def _split(cuts: Cuts, matcher: str | Automaton, behavior: Behavior, invert: bool) -> Cuts:
    if isinstance(matcher, Automaton):
        return _split_regex(cuts, matcher, behavior)
    outside = BEFORE - CodePointSet.of(matcher)
    joins_previous = Behavior.MERGED_WITH_NEXT if invert else Behavior.MERGED_WITH_PREVIOUS
    ends_piece = matcher if behavior != joins_previous else None
    return {follower: outside if follower == ends_piece else before & outside for follower, before in cuts.items()}


def _split_regex(cuts: Cuts, automaton: Automaton, behavior: Behavior) -> Cuts:
    """A cut is safe if every attempt that reaches it ends there just as it would at the end of the text."""
    if _may_match_empty(automaton):
        return NO_CUTS
    if behavior not in (Behavior.ISOLATED, Behavior.REMOVED):
        return {follower: before & _never_matched(automaton) for follower, before in cuts.items()}
    count, moves = automaton.class_count, automaton.transitions
    reached = {kind: {move & _STATE_MASK for move in moves[kind::count]} for kind in _runs(automaton.classes)}
    result = {}
    for follower, before in cuts.items():
        own = automaton.classes[ord(follower)]
        ends = {
            kind
            for kind, states in reached.items()
            if all(moves[state * count + own] == moves[state * count] & ~_STATE_MASK for state in states)
        }
        safe = _where(automaton.classes, ends.__contains__)
        result[follower] = safe if _always_starts_match(automaton, own) else safe & before
    return result


def _never_matched(automaton: Automaton) -> CodePointSet:
    """The characters that end every attempt. None, if a match may be empty."""
    if _may_match_empty(automaton):
        return CodePointSet()
    count, moves = automaton.class_count, automaton.transitions
    return _where(automaton.classes, lambda kind: not any(move & _STATE_MASK for move in moves[kind::count]))


def _row(automaton: Automaton, state: int) -> Sequence[int]:
    return automaton.transitions[state * automaton.class_count : (state + 1) * automaton.class_count]


def _may_match_empty(automaton: Automaton) -> bool:
    """Also true of any match that is reported late, whose length this cannot tell."""
    at_start = any(move >> 16 for state in set(automaton.starts) for move in _row(automaton, state))
    return (
        at_start
        or max(automaton.transitions) >> 16 > 2
        or any(
            move >> 16 == 2
            for start in set(automaton.starts)
            for state in {move & _STATE_MASK for move in _row(automaton, start)}
            for move in _row(automaton, state)
        )
    )


def _first_states(automaton: Automaton, kind: int) -> set[int]:
    return {_row(automaton, state)[kind] & _STATE_MASK for state in set(automaton.starts)}


def _may_start_match(automaton: Automaton, char: str) -> bool:
    return any(_first_states(automaton, automaton.classes[ord(char)]))


def _always_starts_match(automaton: Automaton, kind: int) -> bool:
    return all(move >> 16 for state in _first_states(automaton, kind) for move in _row(automaton, state))


_RULES: dict[Op, Callable[..., Cuts]] = {
    Op.REPLACE: _replace,
    Op.PREPEND: _prepend,
    Op.STRIP: _strip,
    Op.MAP: _map,
    Op.UNICODE_FORM: _unicode_form,
    Op.CHARSMAP: _charsmap,
    Op.SCAN: _scan,
    Op.SPLIT_CLASSES: _split_classes,
    Op.SPLIT: _split,
    Op.FIXED_LENGTH: lambda cuts, chars: cuts,
}
