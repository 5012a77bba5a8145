"""The part of the parser that reads one character's worth of pattern: an escape, or a class in brackets."""

import re

from dottok.converter.regex.folding import fold_set
from dottok.converter.regex.named_sets import posix_set, property_set, shorthand_set
from dottok.converter.regex.syntax import Dialect, Refusal
from dottok.format.tables import CODE_POINT_COUNT, SURROGATES, CodePointSet

NESTING_MAX = 50

_CONTROLS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_CODE_POINT = {
    "oniguruma": r"x\{([0-9a-fA-F]{1,8})\}|u([0-9a-fA-F]{4})|x([0-7][0-9a-fA-F]|[0-9a-fA-F](?![0-9a-fA-F]))",
    "fancy_regex": r"[xuU]\{([0-9a-fA-F]{1,8})\}|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})",
}
# Oniguruma takes any other letter after a backslash as itself.
_MEANINGFUL_LETTERS = "cCgkKMopPuxXyY0123456789"


class CharParser:
    def __init__(self, pattern: str, dialect: Dialect) -> None:
        self.pattern = pattern
        self.dialect: Dialect = dialect
        self.oniguruma = dialect == "oniguruma"
        self.position = 0
        self.depth = 0
        self.ignore_case = False

    def peek(self, syntax: str) -> re.Match[str] | None:
        return re.compile(syntax, re.DOTALL).match(self.pattern, self.position)

    def take(self, syntax: str) -> re.Match[str] | None:
        if found := self.peek(syntax):
            self.position = found.end()
        return found

    def take_char(self, missing: str) -> str:
        if found := self.take("."):
            return found[0]
        raise Refusal(missing)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > NESTING_MAX:
            raise Refusal(f"nesting deeper than {NESTING_MAX}")

    def escape(self, in_brackets: bool) -> str | CodePointSet:
        """The character or the set that follows a backslash."""
        if found := self.take("[dhswDHSW]"):
            members = shorthand_set(found[0].lower(), self.dialect, in_brackets)
            return ~members if found[0].isupper() else members
        if found := self.take(r"([pP])\{(\^?)([^}]*)\}" if self.oniguruma else r"([pP])(?:\{(\^?)([^}]*)\}|([A-Z]))"):
            members = self._fold_part(property_set(found[found.lastindex or 0], self.dialect, in_brackets))
            return ~members if (found[1] == "P") != bool(found[2]) else members
        if found := self.take(_CODE_POINT[self.dialect]):
            point = int(found[found.lastindex or 0], 16)
            if point >= CODE_POINT_COUNT or point in SURROGATES:
                raise Refusal(f"the escape \\{found[0]}, which is no character")
            return chr(point)
        if self.oniguruma and (encoded := self._encoded_char(in_brackets)):
            return encoded
        letter = self.take_char("a backslash at the end")
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter in _MEANINGFUL_LETTERS or (not self.oniguruma and letter.isascii() and letter.isalpha()):
            raise Refusal(f"the escape \\{letter}")
        return letter

    def _encoded_char(self, in_brackets: bool) -> str | None:
        """Oniguruma's octal and control escapes, and a character spelled as its UTF-8 bytes."""
        if found := self.take("0[0-7]{0,2}|1[0-7]{2}" + ("|[1-7][0-7]?(?![0-7])" if in_brackets else "")):
            return chr(int(found[0], 8))
        if found := self.take("(?:c|C-)([A-Za-z])"):
            return chr(ord(found[1]) & 0x1F)
        if found := self.take(r"x[c-fC-F][0-9a-fA-F](?:\\x[89abAB][0-9a-fA-F])+"):
            try:
                return bytes.fromhex(found[0][1:].replace("\\x", "")).decode()
            except UnicodeDecodeError:
                raise Refusal(f"the bytes \\{found[0]}, which are not UTF-8") from None
        return None

    def _fold_part(self, members: CodePointSet) -> CodePointSet:
        """fancy_regex folds each part of a class before negating it; Oniguruma folds only the whole."""
        return fold_set(members) if self.ignore_case and not self.oniguruma else members

    def brackets(self) -> tuple[CodePointSet, bool]:
        """After a `[`: the members, and whether the class is their negation."""
        self.descend()
        negated = bool(self.take(r"\^"))
        members = self._union(first=True)
        while operator := self.take(self._operators()):
            other = self._union(first=False)
            only_left, only_right = members - other, other - members
            members = {"&&": members - only_left, "--": only_left, "~~": only_left | only_right}[operator[0]]
        self.take(r"\]")
        self.depth -= 1
        return members, negated

    def _operators(self) -> str:
        return "&&" if self.oniguruma else "&&|--|~~"

    def _union(self, first: bool) -> CodePointSet:
        ranges: list[tuple[int, int]] = []
        start = self.position
        if first and not self.oniguruma and self.peek(r"--|\]-[^\]]"):
            raise Refusal("a class that starts with -- or ]-")
        while (first and self.position == start and self.peek(r"\]")) or not self.peek(rf"\]|{self._operators()}"):
            low = high = self._member()
            if self.take(r"-(?!\]|&&)" if self.oniguruma else r"-(?![\]-])"):
                high = self._member()
                if not isinstance(low, str) or not isinstance(high, str) or low > high:
                    raise Refusal("a range whose ends are not two characters in order")
            if isinstance(low, CodePointSet):
                ranges += low.ranges()
            elif isinstance(high, str):
                ranges.append((ord(low), ord(high)))
        return self._fold_part(CodePointSet.from_ranges(ranges))

    def _member(self) -> str | CodePointSet:
        if found := self.take(r"\[:(\^?)(\w*):\]"):
            members, negated = self._fold_part(posix_set(found[2], self.dialect)), bool(found[1])
        elif self.peek(r"\[:[^\]]*:\]" if self.oniguruma else r"\[\\?:[^\]]*:\]"):  # fancy_regex unescapes first.
            raise Refusal("a malformed POSIX class")
        elif self.take(r"\["):
            members, negated = self.brackets()
        else:
            return self.escape(in_brackets=True) if self.take(r"\\") else self.take_char("a [ that is never closed")
        return ~members if negated else members
