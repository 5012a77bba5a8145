"""How a template writes a call's arguments: as one literal, or key by key."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dottok.converter.replies.gaps import KEY_AGAIN, Gap
from dottok.converter.replies.graph import Action, Code, Edge, Graph, Item, Kind, UnderivedError, spell
from dottok.converter.replies.probes import KEYS, STRING, Probes, Shape, Trace, turn

_NUMBER = 7351
_ODD_CHARS = "\"'\\\n\t<>&"
_APART = "zqx"
_ODD_STRING = STRING + _APART.join(_ODD_CHARS) + STRING
_ODD_PATTERN = f"{STRING}.*?{STRING}"
_QUOTED = f"[\"']{STRING}[\"']"
#: Values, and how templates spell them.
_LITERALS: list[tuple[Any, str]] = [
    (_NUMBER, f"{_NUMBER}"),
    (_NUMBER + 0.5, rf"{_NUMBER}\.5"),
    (True, r"(?<![\"\w])[Tt]rue|(?<=\")[Tt]rue(?!\"\s*>)"),
    (None, r"\b(?:null|None)\b(?!\"\s*(?:>|<\|))"),
    ([STRING], rf"\[\s*{_QUOTED}\s*\]"),
    ({STRING: _NUMBER}, rf"\{{\s*{_QUOTED}: ?{_NUMBER}\s*\}}"),
]
SAMPLE = {KEYS[0]: STRING, KEYS[1]: _NUMBER}
#: `SAMPLE` as one literal, with any quotes.
_OBJECT = (
    rf"\{{\s*[\"']?{KEYS[0]}[\"']?\s*:\s*(?:\S{{1,20}}?){STRING}(?:\S{{1,20}}?)\s*,"
    rf"\s*[\"']?{KEYS[1]}[\"']?\s*:\s*{_NUMBER}\s*\}}"
)
_ANY_KEY = "|".join(KEYS)
#: Such as `city`, `$filter`, `ids[]` and `dc:title`.
_KEY_FORMS: list[tuple[Item, ...]] = [
    *((Code.WORD,), ("$", Code.WORD), ("@", Code.WORD), (Code.WORD, "[]"), (Code.WORD, "[", Code.WORD, "]")),
    *((Code.WORD, joint, Code.WORD) for joint in ":/ "),
]
_QUOTES = ('"', "'")

#: Adds the edge from a state, by the text that follows the last value, to whatever follows the arguments.
Leave = Callable[[str, Gap, Action], None]


@dataclass(frozen=True)
class _Value:
    """The text around one kind of value: after its key, before the next key, and after the last."""

    enter: Gap
    to_key: Gap
    last: Gap


class Arguments:
    def __init__(self, asker: Probes, shape: Shape) -> None:
        self._probes, self._shape = asker, shape
        odd = self._text(dict.fromkeys(KEYS, _ODD_STRING))
        spelled = re.search(f"{STRING}(.*?){STRING}", odd or "", re.DOTALL)
        parts = spelled[1].split(_APART) if spelled else []
        #: How the template spells the characters that it doesn't leave as they are.
        self._escapes = {char: part for char, part in zip(_ODD_CHARS, parts, strict=False) if part and part != char}
        self._quote = Gap()
        #: That of a literal for the whole, or none.
        self.kind = self._kind_of_literal()

    def _text(self, *calls: dict[str, Any]) -> str | None:
        return self._probes.text(turn(calls=calls, shape=self._shape))

    def _escapes_properly(self, quote: str) -> bool:
        return all(self._escapes.get(char) == f"\\{char}" for char in (quote, "\\"))

    def _kind_of_literal(self) -> Kind | None:
        found = re.search(_OBJECT, self._text(SAMPLE) or "")
        quoted = found and re.search(rf":\s*(\S+){STRING}\1", found[0])
        if not quoted:
            return None
        if quoted[1] not in _QUOTES:
            self._quote = self._probes.cut(quoted[1])
            return Kind.BARE_ARGUMENTS
        if not self._escapes_properly(quoted[1]):
            return None
        if quoted.string[1:].lstrip()[0] not in _QUOTES:
            return Kind.BARE_ARGUMENTS
        return Kind.JSON_ARGUMENTS if quoted[1] == '"' else Kind.PYTHON_ARGUMENTS

    def trace(self, call_count: int, **message: str) -> Trace | None:
        """Of calls whose arguments are one slot, which ends with a string if they go key by key."""
        arguments = SAMPLE if self.kind else {KEYS[0]: STRING}
        text = self._probes.text(turn(calls=[arguments] * call_count, shape=self._shape, **message))
        if text and not self.kind:
            text = re.sub(f"({STRING}(?:(?!zq).)*){KEYS[0]}", rf"\1{KEY_AGAIN}", text, flags=re.DOTALL)
        return self._probes.trace(text, arguments=_OBJECT if self.kind else f"{KEYS[0]}.*?{STRING}")

    def sorts_keys(self) -> bool:
        text = self._text(dict.fromkeys(reversed(KEYS), STRING)) or ""
        return 0 <= text.find(KEYS[0]) < text.find(KEYS[1])

    def without_any(self) -> Trace | None:
        return self._probes.trace(self._text({}))

    def add_literal(self, graph: Graph, name: str) -> str:
        graph.state(name, self.kind)
        if self._quote:
            graph.add(Edge(name, name, tuple(spell(self._quote)), Action.QUOTE))
        return name

    def _value(self, value: Any, pattern: str) -> _Value | None:
        trace = self._probes.trace(self._text(dict.fromkeys(KEYS, value)), key=_ANY_KEY, value=pattern)
        at = trace.place("key") if trace else None
        if trace is None or at is None or trace.slots[at : at + 4] != ["key", "value"] * 2:
            return None
        return _Value(trace.gaps[at + 1], trace.gaps[at + 2], trace.gaps[at + 4])

    def add_keys(self, graph: Graph, leave: Leave) -> None:
        """The states that follow `key`."""
        string = self._value(STRING, STRING)
        if string is None:
            raise UnderivedError("its arguments are neither one literal nor keys and values by turns")
        if KEY_AGAIN in string.to_key.texts and self._add_nesting(graph, string, leave):
            return
        others = [found for value, pattern in _LITERALS if (found := self._value(value, pattern))]
        is_typed = not others or others[0].enter == string.enter
        quote = string.enter.rest(len(string.enter) - 1).without_lead()
        is_quoted = string.to_key.starts_with(quote) and string.last.starts_with(quote) and not quote.tail
        is_quoted &= str(quote) in _QUOTES or string.to_key.texts[1:2] == [","]
        if is_quoted and str(quote) in _QUOTES and not is_typed and self._escapes_properly(str(quote)):
            others.insert(0, _unquoted(string))
        else:
            self._add_raw(graph, graph.state("value", Kind.TYPED if is_typed else Kind.STRING), string, leave)
            odd = self._value(_ODD_STRING, _ODD_PATTERN)
            if odd and odd.enter != string.enter:
                self._add_raw(graph, graph.state("odd string", Kind.STRING), odd, leave)
                # No edge leads here. But masks keep its edge out of every string, so none passes for an odd one.
                opener = spell(odd.enter.rest(len(string.enter)))
                graph.add(Edge(graph.state("no string", Kind.STRING), "key", tuple(opener), Action.LENIENT))
        states: dict[tuple[Gap, Gap], str] = {}
        lenient = [_unquoted(string)] if is_quoted else []
        is_json = string.to_key.has_tag and not re.search("True|'", (self._text({KEYS[0]: [True, STRING]}) or ""))
        kind = Kind.BARE if is_quoted and str(quote) not in _QUOTES else Kind.JSON if is_json else Kind.PYTHON
        for value in [*(other for other in others if other.enter != string.enter), *lenient]:
            name = states.setdefault((value.to_key, value.last), f"literal {len(states) or ''}".strip())
            actions = Action.NONE if value in others else Action.LENIENT
            graph.link("key", value.enter, graph.state(name, kind), actions)
            graph.link(name, value.to_key, "key", actions)
            leave(name, value.last, actions)
            if kind == Kind.BARE:
                graph.add(Edge(name, name, tuple(spell(quote)), Action.QUOTE))

    def _add_raw(self, graph: Graph, name: str, value: _Value, leave: Leave) -> None:
        graph.link("key", value.enter, name)
        # Punctuation alone ends a value only before a key.
        peeks = [(*key, Code.SPACES, *spell(value.enter.head(1))) for key in _KEY_FORMS]
        for peek in [()] if value.to_key.has_tag else peeks:
            graph.link(name, value.to_key, "key", peek=peek)
        leave(name, value.last, Action.NONE)
        ways_out = [edge for edge in graph.edges if edge.source == name]
        for char, spelled in self._escapes.items():
            graph.add(Edge(name, name, (spelled,), put=char))
        quote = value.to_key.texts[0] if value.to_key else ""
        if quote in _QUOTES and not self._escapes:
            # The template escapes nothing, but models escape a quote, unless that ends the value.
            graph.add(Edge(name, name, ("\\", quote), Action.LENIENT, quote))
            # What looks like the next key is code inside the value, if its quote is escaped too.
            inner = (*spell(value.to_key.rest(1)), Code.SPACES, Code.WORD, *spell(value.enter.head(1)), "\\")
            graph.add(Edge(name, name, ("\\", quote, Code.PEEK, *inner), Action.LENIENT, quote))
            for edge in ways_out:
                items = (item for item in edge.items if item != Code.PEEK)
                graph.add(Edge(name, name, ("\\", Code.PEEK, *items), Action.LENIENT, "\\"))

    def _add_nesting(self, graph: Graph, string: _Value, leave: Leave) -> bool:
        """For values that hold others as elements, each of which is closed by its own key."""
        size = string.to_key.texts.index(KEY_AGAIN) + 1 + len(string.enter)
        closer, opener = string.to_key.head(size), string.to_key.rest(size)
        inner = re.escape(str(string.enter).strip()) + r"\s*" + re.escape(str(opener).strip())
        item = re.search(rf"{KEYS[0]}{inner}(\w{{1,40}})", self._text({KEYS[0]: [STRING]}) or "")
        if not item:
            return False
        graph.list_key = item[1]
        value, elements = graph.state("value", Kind.TYPED), graph.state("elements")
        graph.link("key", string.enter, value)
        # A closing tag starts like an element, so a value that is blank would be taken for one that holds others.
        closer_start = closer.head(size - 1 - len(string.enter))
        graph.link("key", string.enter, value, peek=(Code.SPACES, *spell(closer_start)))
        graph.link("key", string.enter + opener, "key", Action.NEST)
        graph.link(value, closer, elements)
        graph.link(elements, opener, "key")
        outer = [Code.OUTER_KEY if item == Code.KEY else item for item in spell(closer)]
        graph.add(Edge(elements, elements, (Code.SPACES, *outer), Action.UNNEST))
        leave(elements, string.last.rest(size), Action.NONE)
        return True


def _unquoted(string: _Value) -> _Value:
    return _Value(string.enter.spaced_head(len(string.enter) - 1), string.to_key.rest(1), string.last.rest(1))
