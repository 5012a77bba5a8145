"""The edges of tool calls: what the template writes, and what models make of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from dottok.converter.replies import probes
from dottok.converter.replies.arguments import SAMPLE, Arguments
from dottok.converter.replies.gaps import Gap
from dottok.converter.replies.graph import (
    BETWEEN,
    BROKEN,
    CLOSED,
    CONTENT,
    END,
    START,
    Action,
    Code,
    Edge,
    Graph,
    Item,
    Kind,
    UnderivedError,
    spell,
)
from dottok.converter.replies.probes import Probes, Shape, Trace, turn
from dottok.converter.replies.turns import Turns

_SLOTS = ("name", "id", "arguments")
_ARGUMENTS_KEYS = ("arguments", "parameters")


@dataclass(frozen=True)
class _Call:
    """`gaps[n]` follows `slots[n]`, so the last closes the call."""

    openers: tuple[tuple[str, Gap], ...]
    slots: tuple[str, ...]
    gaps: tuple[Gap, ...]


def find_shape(asker: Probes) -> Shape | None:
    """The first that makes the template write a call's name and arguments, and those as JSON if it can."""
    named = None
    for shape in probes.SHAPES:
        text = asker.text(turn(calls=[SAMPLE], shape=shape)) or ""
        if probes.NAMES[0] in text:
            named = named or shape
            if probes.KEYS[0] in text and f'\\"{probes.KEYS[0]}' not in text:
                as_text = replace(shape, has_text_arguments=True)
                is_repr = f"'{probes.KEYS[0]}'" in text
                return as_text if is_repr and Arguments(asker, as_text).kind == Kind.JSON_ARGUMENTS else shape
    return named


class Calls:
    def __init__(self, graph: Graph, asker: Probes, turns: Turns, shape: Shape) -> None:
        self._graph, self._probes, self._turns, self._shape = graph, asker, turns, shape
        self._arguments = Arguments(asker, shape)
        one = self._arguments.trace(1)
        if one is None or "arguments" not in one.slots or not turns.call_openers:
            raise UnderivedError("it writes a call's name, but not its arguments in a way that can be told")
        self._size = sum(slot in _SLOTS for slot in one.slots)
        start = one.place(*_SLOTS) or 0
        self._whole_tail = one.gaps[start + self._size]
        self._tail_count = 0
        self._separator: Gap | None = None
        self._list_closers: list[Gap] = []
        closer = self._add_tails(one)
        separators: list[tuple[str, Gap]] = [] if self._separator is None else [(BETWEEN, self._separator)]
        self._call = _Call(
            (*turns.call_openers, *separators),
            tuple(one.slots[start : start + self._size]),
            (*one.gaps[start + 1 : start + self._size], closer),
        )
        self._is_marked = any(gap.has_tag for _, gap in turns.call_openers) or bool(turns.content_openers)
        graph.sorts_keys = self._arguments.sorts_keys()
        self._describe_ids()
        self._add(self._call, Action.NONE)
        self._add_keys()
        self._add_python_object()
        for variation in self._variations():
            self._add(variation, Action.LENIENT)
        self._add_recovery(closer)
        self._add_result_opener()

    def _after_calls(self, trace: Trace | None, count: int) -> Gap | None:
        """The gap after that many calls, if the template writes them."""
        if trace is None or sum(slot in _SLOTS for slot in trace.slots) < count * self._size:
            return None
        return trace.gaps[(trace.place(*_SLOTS) or 0) + count * self._size]

    def _add_tails(self, one: Trace) -> Gap:
        """Adds the ways on from a call but that to the next, and returns what closes each."""
        graph, turns = self._graph, self._turns
        two = self._arguments.trace(2)
        spoken = self._arguments.trace(1, content=probes.CONTENT)
        found = [self._after_calls(one, 1), self._after_calls(two, 2), self._after_calls(spoken, 1)]
        # Content may follow the calls, and the turn then ends in their way.
        ending, is_stopped = turns.until_stop(spoken.gaps[-1] if spoken and spoken.slots[-1:] == ["content"] else Gap())
        turns.add_ending(CONTENT, ending, is_stopped)
        tails = [turns.until_stop(gap) for gap in found if gap is not None]
        between = self._after_calls(two, 1) if found[1] is not None else None
        separator = None if between is None or turns.crosses_turns(between) else between
        first = tails[0][0]
        count = first.shared(*(gap for gap, _ in tails), *([] if separator is None else [separator]))
        if separator is None and first.head(count).ends_with(turns.ending):
            count -= len(turns.ending)
        self._tail_count = len(self._whole_tail) - count
        for gap, has_stop in tails:
            rest = gap.rest(count)
            self._list_closers.append(rest)
            turns.add_ending(BETWEEN, rest, has_stop or not (turns.ends_turn(rest) or rest.ends_with(ending)))
        graph.add(Edge(BETWEEN, END, (Code.SPACES, Code.END)))
        graph.add(Edge(BETWEEN, CLOSED, ()))
        if separator is not None and (end := turns.header_end(separator)):
            graph.link(BETWEEN, separator.head(end).rest(count), CLOSED)
        elif separator is not None:
            self._separator = separator.rest(count)
        return first.head(count)

    def _add_result_opener(self) -> None:
        """Where nothing ends a turn of calls, as in GLM, the marker that starts their result does."""
        answered = Arguments(self._probes, replace(self._shape, is_answered=True)).trace(1)
        gap, has_stop = self._turns.until_stop(self._after_calls(answered, 1) or Gap())
        opener = gap.rest(len(self._whole_tail)).head(1)
        if opener and opener.pieces[0].is_marker and not (has_stop or self._turns.ends_turn(self._whole_tail)):
            self._graph.link(BETWEEN, self._list_closers[0] + opener, END)
            self._graph.link(CONTENT, opener, END, Action.LENIENT)

    def _describe_ids(self) -> None:
        graph, slots = self._graph, self._call.slots
        graph.id_follows_arguments = "id" in slots[slots.index("arguments") :]
        graph.id_prefix = probes.ID_PREFIX if self._shape.id_holds_name else ""
        messages = turn(calls=[SAMPLE], shape=self._shape)
        messages[0]["tool_calls"][0]["id"] = "a"
        if "id" in slots and self._probes.text(messages) is None:
            graph.id_size = len(probes.IDS[0])

    def _states(self, call: _Call) -> list[str]:
        """Calls that start alike share states. The template's own are named after their slots."""
        names = []
        for index, slot in enumerate(call.slots):
            path = call.slots[: index + 1]
            is_own = path == self._call.slots[: index + 1] and slot not in path[:-1]
            name = slot if is_own else " ".join(path) + "'"
            if slot != "arguments":
                names.append(self._graph.state(name, Kind[slot.upper()]))
            elif self._arguments.kind:
                names.append(self._arguments.add_literal(self._graph, name))
            else:
                names.append(self._graph.state("key", Kind.KEY))
        return names

    def _add(self, call: _Call, actions: Action) -> None:
        openers = [(source, gap, self._guard(source, gap, call)) for source, gap in call.openers]
        # Only a name that comes first can tell an unmarked call from text.
        if not (openers := [opener for opener in openers if call.slots[0] == "name" or Code.TOOL not in opener[2]]):
            return
        states = self._states(call)
        for source, gap, guard in openers:
            self._graph.link(source, gap, states[0], actions | Action.OPEN, guard)
        for source, gap, target in zip(states, call.gaps, [*states[1:], BETWEEN], strict=True):
            if source != "key":
                self._graph.link(source, gap, target, actions | (Action.CLOSE * (target == BETWEEN)))

    def _guard(self, source: str, gap: Gap, call: _Call) -> tuple[Item, ...]:
        """What must follow an opener that ordinary text could hold."""
        is_sure = (
            gap.has_tag or (source == BETWEEN and self._is_marked) or (source == START and self._turns.content_openers)
        )
        if gap and is_sure:
            return ()
        follows = call.gaps[0].head(1)
        is_named = is_sure and (source == BETWEEN or follows.has_tag)
        return (Code.WORD if is_named else Code.TOOL, *spell(follows))

    def _add_keys(self) -> None:
        if self._arguments.kind:
            return
        call, graph = self._call, self._graph
        at = call.slots.index("arguments")
        target = [*self._states(call), BETWEEN][at + 1]
        closes = Action.CLOSE if target == BETWEEN else Action.NONE

        def leave(source: str, gap: Gap, actions: Action) -> None:
            gap = gap.head(len(gap) - self._tail_count) if closes else gap
            is_weak = closes and not gap.has_tag and graph.kinds[source] in (Kind.STRING, Kind.TYPED)
            for peek in self._what_follows() if is_weak else [()]:
                graph.link(source, gap, target, actions | closes, peek)

        self._arguments.add_keys(graph, leave)
        bare = self._arguments.without_any()
        if bare and (start := bare.place(*_SLOTS)) is not None and len(bare.gaps) > start + at:
            leave(self._states(call)[at - 1], bare.gaps[start + at], Action.NONE)

    def _add_python_object(self) -> None:
        """Where the template prints a string of JSON as it is, it prints an object as Python does."""
        given = Arguments(self._probes, replace(self._shape, has_text_arguments=False))
        if (self._arguments.kind, given.kind) == (Kind.JSON_ARGUMENTS, Kind.PYTHON_ARGUMENTS):
            at, states = self._call.slots.index("arguments"), [*self._states(self._call), BETWEEN]
            name = given.add_literal(self._graph, "python arguments")
            self._graph.link(states[at - 1], self._call.gaps[at - 1], name, Action.LENIENT, (Code.SPACES, "{'"))
            closes = Action.CLOSE * (states[at + 1] == BETWEEN)
            self._graph.link(name, self._call.gaps[at], states[at + 1], Action.LENIENT | Action(closes))

    def _what_follows(self) -> Iterator[tuple[Item, ...]]:
        """Punctuation alone ends a value only before the next call or the end of the list."""
        if self._separator is not None:
            yield (*spell(self._separator), Code.SPACES, Code.WORD, *spell(self._call.gaps[0].head(1)))
        for closer in self._list_closers:
            is_last = not closer.has_tag and len(self._list_closers) == self._list_closers.count(closer)
            yield (*spell(closer), Code.SPACES, Code.END) if is_last or not closer else tuple(spell(closer))

    def _variations(self) -> Iterator[_Call]:
        calls = [self._call]
        if "id" in self._call.slots and not self._shape.id_holds_name:
            calls += self._without_id(self._call)
        for call in calls:
            yield call
            yield from self._other_objects(call)
        # Llama marks a call in one mode and not in another, and parts calls with a semicolon.
        start = [gap for source, gap in self._call.openers if source == START and gap.texts[:1] == ["{"]][:1]
        for gap in [] if self._is_marked else start:
            tag = self._probes.cut("<|python_tag|>")
            openers = [(source, tag + gap) for source in (START, CONTENT) if tag.pieces[0].is_marker]
            openers.append((BETWEEN, self._probes.cut("; ") + gap))
            if gap.ends_with(name := self._probes.cut('"name": "')):
                typed = gap.head(-len(name)) + self._probes.cut('"type": "function", ') + name
                openers += [(START, typed), *((source, tag + typed) for source, _ in openers[:-1])]
            yield replace(self._call, openers=tuple(openers))

    def _without_id(self, call: _Call) -> Iterator[_Call]:
        at = call.slots.index("id")
        after = call.gaps[at]
        is_json = after.texts[:1] == ['"']

        def joined(before: Gap) -> Gap:
            if not is_json:
                return after
            kept = before.head(-len(self._probes.cut('"id": "')))
            has_comma = kept.texts[-1:] == [","]
            return (kept.head(-1) if has_comma else kept) + after.rest(1 if has_comma else 2)

        slots, rest = call.slots[:at] + call.slots[at + 1 :], call.gaps[at + 1 :]
        if at:
            yield _Call(call.openers, slots, (*call.gaps[: at - 1], joined(call.gaps[at - 1]), *rest))
        elif is_json:
            yield _Call(tuple((source, joined(gap)) for source, gap in call.openers), slots, rest)

    def _other_objects(self, call: _Call) -> Iterator[_Call]:
        """A call that is a JSON object may have its keys in the other order, the other word for arguments, or none."""
        cut, middle = self._probes.cut, call.gaps[0]
        if call.slots != ("name", "arguments") or len(middle) != 6 or middle.texts[:3] != ['"', ",", '"']:
            return
        closer = call.gaps[1]
        yield _Call(call.openers, ("name",), (cut('"') + closer,))
        for key in _ARGUMENTS_KEYS:
            yield replace(call, gaps=(cut(f'", "{key}": '), closer))
        count = len(cut('"name": "'))
        openers = [(source, gap) for source, gap in call.openers if gap.texts[-count:][::2] == ['"', '"', '"']]
        if openers:
            name = cut(", ") + openers[0][1].rest(len(openers[0][1]) - count)
            first = [(source, gap.head(-count) + middle.rest(2).without_lead()) for source, gap in openers]
            yield _Call(tuple(first), ("arguments", "name"), (name, cut('"') + closer))

    def _add_recovery(self, closer: Gap) -> None:
        """A call that starts well and goes on badly is broken, up to its last tag or the next call."""
        graph = self._graph
        for source, gap in self._call.openers:
            skipped = gap.shared(self._turns.ending)
            tags = [at for at, piece in enumerate(gap.pieces) if piece.is_tag and at >= skipped]
            tags = [at for at in tags if gap.texts[at] not in self._turns.tokens.stops]
            if tags and (count := tags[0] + (1 if gap.pieces[tags[0]].is_marker else 2)) < len(gap):
                graph.link(source, gap.head(count), BROKEN, Action.OPEN | Action.LENIENT)
            elif source == BETWEEN and len(gap) > 1 and not tags and self._is_marked:
                graph.link(source, gap.head(1), BROKEN, Action.OPEN | Action.LENIENT)
            if tags and source != CONTENT:
                opener = gap.rest(tags[0] - (gap.texts[tags[0] - 1 : tags[0]] == ["<"]))
                graph.link(BROKEN, opener, self._states(self._call)[0], Action.OPEN | Action.LENIENT)
        closers = [(gap, END if self._turns.ends_turn(gap) else CLOSED) for gap in self._list_closers]
        for gap, target in ((closer, BETWEEN), *closers):
            if gap.has_tag:
                graph.link(BROKEN, _last_tag(gap), target, Action.CLOSE | Action.LENIENT)


def _last_tag(gap: Gap) -> Gap:
    """The end of a gap, from the start of its last closing tag; or all of it, where markers spell tags together."""
    last = max(at for at, piece in enumerate(gap.pieces) if piece.is_tag)
    if last == len(gap) - 1 and (last == 0 or not gap.texts[last - 1].isalpha()):
        return gap.rest(last)
    return gap.rest(max(0, last - 2))
