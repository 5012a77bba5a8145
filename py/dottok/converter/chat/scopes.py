"""What a name means at one place in a template or in the library."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jinja2 import idtracking, nodes

from dottok.converter.chat.assembly import Function


class Slot(NamedTuple):
    function: Function
    number: int


class Variable(NamedTuple):
    """One that the caller may pass."""

    name: str


class Argument(NamedTuple):
    """An expression that is compiled where its name is used."""

    node: nodes.Expr
    scope: Scope


Meaning = Slot | Variable | Argument


@dataclass(eq=False)
class LibraryScope:
    """One for a whole macro: in the library a `set` in a loop lasts."""

    function: Function
    names: dict[str, Meaning] = field(default_factory=dict)

    def find(self, name: str) -> Meaning:
        return self.names[name]

    def slot(self, name: str) -> Slot:
        meaning = self.names.get(name)
        if not isinstance(meaning, Slot):
            assert meaning is None, f"the library assigns to {name}, which may be a constant"
            meaning = self.names[name] = Slot(self.function, self.function.new_slot())
        return meaning


class Recursion(NamedTuple):
    """Of a recursive loop."""

    macro: Slot
    depth: Slot


class TemplateScope:
    """One of Jinja's frames. Its own analysis says which names a frame has, and what each is at the start."""

    def __init__(self, function: Function, parent: TemplateScope | None = None) -> None:
        self.function = function
        self.parent = parent
        self.symbols: idtracking.Symbols = idtracking.Symbols(parent.symbols if parent else None)
        self.recursion: Recursion | None = None
        #: Of a loop's body that calls `loop.changed`: a namespace for the values that it last got.
        self.changes: Slot | None = None
        # Frames of one level are never live together, so they share slots.
        self._slots: dict[str, Slot] = parent._slots if parent and parent.function is function else {}

    def inner(self, node: nodes.Node, function: Function | None = None, **branch: Any) -> TemplateScope:
        scope = TemplateScope(function or self.function, self)
        scope.symbols.analyze_node(node, **branch)
        return scope

    def owner(self, name: str) -> TemplateScope:
        return self if name in self.symbols.refs or not self.parent else self.parent.owner(name)

    def start(self, name: str) -> str:
        """How the name gets its first value, as one of the `VAR_LOAD_` constants."""
        return str(self.symbols.loads[self.symbols.refs[name]][0])

    def find(self, name: str) -> Meaning:
        owner = self.owner(name)
        return owner.slot(name) if name in owner.symbols.stores else Variable(name)

    def slot(self, name: str) -> Slot:
        reference = self.symbols.refs[name]
        if reference not in self._slots:
            self._slots[reference] = Slot(self.function, self.function.new_slot())
        return self._slots[reference]

    def bind_parameter(self, name: str, index: int) -> None:
        self._slots[self.symbols.declare_parameter(name)] = Slot(self.function, index)


Scope = TemplateScope | LibraryScope
