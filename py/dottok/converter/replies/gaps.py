"""The text that a template writes between two things of a message, cut into pieces that compare without whitespace."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

#: In a gap's text, where the template repeats an argument's key.
KEY_AGAIN = "\ue000"

#: Some vocabularies spell even these in ordinary tokens.
_BARRED_TAG = r"<[|｜][^\s<>|｜]+[|｜]?>|<\w+\|>"
_PIECE = re.compile(rf"(\s*)({_BARRED_TAG}|</?[A-Za-z][\w:.-]*>?|</|\[/?[A-Z][A-Z_ ]+\]|[^\W\d]+|\d+|\S)")
_TAG = re.compile(rf"{_BARRED_TAG}|</?[A-Za-z].*|\[.+\]")


@dataclass(frozen=True)
class Piece:
    text: str
    #: The whitespace before it.
    space: str = field(default="", compare=False)
    is_marker: bool = field(default=False, compare=False)

    @property
    def is_tag(self) -> bool:
        """Whether ordinary prose is unlikely to hold it."""
        return self.is_marker or bool(_TAG.fullmatch(self.text))


@dataclass(frozen=True)
class Gap:
    pieces: tuple[Piece, ...] = ()
    #: The whitespace after them.
    tail: str = field(default="", compare=False)

    def __len__(self) -> int:
        return len(self.pieces)

    def __add__(self, other: Gap) -> Gap:
        if not other:
            return Gap(self.pieces, self.tail or other.tail)
        first = replace(other.pieces[0], space=self.tail or other.pieces[0].space)
        return Gap((*self.pieces, first, *other.pieces[1:]), other.tail)

    def __str__(self) -> str:
        return "".join(piece.space + piece.text for piece in self.pieces) + self.tail

    @property
    def texts(self) -> list[str]:
        return [piece.text for piece in self.pieces]

    @property
    def has_tag(self) -> bool:
        return any(piece.is_tag for piece in self.pieces)

    @property
    def lead(self) -> str:
        """The whitespace that it starts with."""
        return self.pieces[0].space if self else self.tail

    def head(self, count: int) -> Gap:
        """The first pieces, or with a negative count all but the last."""
        return Gap(self.pieces[:count])

    def rest(self, count: int) -> Gap:
        return Gap(self.pieces[count:], self.tail)

    def from_first_tag(self) -> Gap:
        return self.rest(next((index for index, piece in enumerate(self.pieces) if piece.is_tag), 0))

    def spaced_head(self, count: int) -> Gap:
        """`head`, with the whitespace that follows."""
        return Gap(self.pieces[:count], self.rest(count).lead)

    def without_lead(self, space: str | None = None) -> Gap:
        """Without that whitespace at its start; by default, without any."""
        lead = "" if space is None else self.lead.removeprefix(space)
        return Gap((replace(self.pieces[0], space=lead), *self.pieces[1:]), self.tail) if self else Gap((), lead)

    def shared(self, *others: Gap) -> int:
        """How many pieces they all start with."""
        columns = list(zip(self.pieces, *(other.pieces for other in others), strict=False))
        return next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))

    def starts_with(self, other: Gap) -> bool:
        return bool(other) and self.shared(other) == len(other)

    def ends_with(self, other: Gap) -> bool:
        return bool(other) and self.pieces[-len(other) :] == other.pieces

    def after(self, other: Gap) -> Gap:
        """Without `other`, if it starts with that."""
        return self.rest(len(other)).without_lead() if self.starts_with(other) else self

    def places(self, other: Gap) -> list[int]:
        size = len(other)
        return [at for at in range(len(self)) if size and self.pieces[at : at + size] == other.pieces]

    def first(self, texts: Collection[str]) -> int | None:
        return next((index for index, piece in enumerate(self.pieces) if piece.text in texts), None)


class Cutter:
    def __init__(self, markers: Collection[str]) -> None:
        self._markers = sorted(filter(str.strip, markers), key=lambda name: (-len(name), name))

    def __call__(self, text: str) -> Gap:
        present = [re.escape(name) for name in self._markers if name in text]
        parts = re.split(f"({'|'.join(present)})", text) if present else [text]
        pieces: list[Piece] = []
        space = ""
        for index, part in enumerate(parts):
            if index % 2:
                pieces.append(Piece(part, space, is_marker=True))
            else:
                pieces += (Piece(found, before) for before, found in _PIECE.findall(part.rstrip()))
                space = part[len(part.rstrip()) :]
        return Gap(tuple(pieces), space)
