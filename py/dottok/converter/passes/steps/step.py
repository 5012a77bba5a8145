"""What every kind of step can be asked. Each default is the safe answer, so a new kind overrides only for gain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import ClassVar

from dottok.converter import spec
from dottok.converter.passes.steps.cuts import NO_CUTS, Cuts
from dottok.format import Op, Scope
from dottok.format.tables import Automaton, CharTable, Strings, Trie

#: A number, or a table that is stored by reference. None is the reference 0.
Argument = int | str | CharTable | Trie | Automaton | Strings | tuple[int, ...] | None


@dataclass(frozen=True)
class Step(spec.Ready):
    op: ClassVar[Op]
    #: The build flag that the step needs.
    feature: ClassVar[str | None] = None
    #: It only cuts or drops text, and so brings in no character.
    only_cuts: ClassVar[bool] = False
    #: In the reference it rewrites every character of the text, and not only those that it changes.
    rewrites_all: ClassVar[bool] = False

    scope: Scope = field(default=Scope.ALL, kw_only=True)

    def arguments(self) -> Sequence[Argument]:
        """In the format's order, which is that of the fields."""
        return [getattr(self, own.name) for own in fields(self) if own.name != "scope"]

    def features(self) -> set[str]:
        needed = {
            self.feature: True,
            "regex": any(isinstance(argument, Automaton) for argument in self.arguments()),
            "last_scope": self.scope in (Scope.LAST, Scope.NOT_LAST),
        }
        return {name for name, is_needed in needed.items() if name and is_needed}

    def does_nothing(self) -> bool:
        return False

    def needed_text(self) -> str:
        """A text without which the step changes nothing; empty if there is none."""
        return ""

    def leaves(self, char: str) -> bool | None:
        """Whether its output may have `char`. None: only if its input has."""
        return None if self.only_cuts else True

    def joined(self, following: Step) -> Step | None:
        """One step that does the work of both."""
        return None

    def swapped(self) -> Step | None:
        """The step for text in which the space and its mark are exchanged."""
        return None

    def cuts_before(self, cuts: Cuts) -> Cuts:
        """The cuts that are safe in its input, given those that are safe in its output."""
        return NO_CUTS

    def restarts_before(self, cuts: Cuts) -> Cuts:
        """The same for restarts. A step must narrow them if what it does after a cut depends on more than the one
        character before it.
        """
        return self.cuts_before(cuts)
