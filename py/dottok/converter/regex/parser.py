"""Parses Oniguruma's syntax, which tokenizer.json uses, and fancy_regex's, which tiktoken uses."""

from dataclasses import dataclass

from dottok.converter.regex import assertions
from dottok.converter.regex.backreferences import expand_backreferences
from dottok.converter.regex.char_parser import NESTING_MAX, CharParser
from dottok.converter.regex.folding import fold_chars, fold_class_fully, fold_set, fold_text_fully
from dottok.converter.regex.named_sets import word_set
from dottok.converter.regex.syntax import (
    ANY,
    NEWLINE,
    Ahead,
    Atomic,
    Backreference,
    Capture,
    Char,
    Choice,
    Concat,
    Dialect,
    Node,
    Refusal,
    Repeat,
    SearchStart,
    char,
    choice,
    concat,
    descendants,
    width,
)
from dottok.format.tables import SURROGATES

PATTERN_CHARS_MAX = 100_000
REPEAT_MAX = 100_000

_QUANTIFIER = r"[?*+]|\{([0-9]+)\}|\{(?!,\})([0-9]*),([0-9]*)\}"
_SIMPLE_BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_LINE_BREAK = Atomic(Choice((Concat((char("\r"), char("\n"))), char("\n\v\f\r\x85\u2028\u2029"))))
_ESCAPED_ATOMS: dict[str, Node] = {"R": _LINE_BREAK, "N": Char(~NEWLINE), "O": Char(ANY)}
_UNSUPPORTED_GROUPS = {"(": "a conditional group", "~": "an absent group", "|": "a branch reset group"}


@dataclass(frozen=True)
class _Text:
    """A literal whose case is not yet folded, because Oniguruma folds adjacent literals together."""

    text: str
    ignore_case: bool


def parse(pattern: str, dialect: Dialect) -> Node:
    if len(pattern) > PATTERN_CHARS_MAX:
        raise Refusal(f"more than {PATTERN_CHARS_MAX:,} characters")
    if any(ord(member) in SURROGATES for member in pattern):
        raise Refusal("a lone surrogate")
    parser = _Parser(pattern, dialect)
    tree = parser.finish(parser.alternation())
    if parser.position < len(pattern):
        raise Refusal("a ) that closes nothing")
    if dialect == "fancy_regex" and width(tree)[0] == 0 and SearchStart() in descendants(tree):
        raise Refusal(r"\G in a fancy_regex pattern that can match nothing")
    return expand_backreferences(tree)


class _Parser(CharParser):
    def __init__(self, pattern: str, dialect: Dialect) -> None:
        super().__init__(pattern, dialect)
        self.dot_all = self.extended = False
        self.multi_line = self.oniguruma
        self.flags_end_with_group = True
        self.capture_names: list[str | None] = []
        self.anchors = assertions.escaped_anchors(dialect, word_set(dialect, in_brackets=False))

    def finish(self, item: Node | _Text) -> Node:
        if not isinstance(item, _Text):
            return item
        if not item.ignore_case:
            return concat([char(member) for member in item.text])
        return concat(fold_text_fully(item.text) if self.oniguruma else fold_chars(item.text))

    def alternation(self) -> Node | _Text:
        branches = [self._sequence()]
        while self.take(r"\|"):
            branches.append(self._sequence())
        return branches[0] if len(branches) == 1 else choice([self.finish(branch) for branch in branches])

    def _sequence(self) -> Node | _Text:
        items: list[Node | _Text] = []
        while self._skip_comments() and not self.peek(r"[|)]"):
            item = self._quantified(self._atom())
            last = items[-1] if items else None
            if isinstance(item, _Text) and isinstance(last, _Text) and item.ignore_case == last.ignore_case:
                items[-1] = _Text(last.text + item.text, item.ignore_case)
            else:
                items.append(item)
        return items[0] if len(items) == 1 else concat([self.finish(item) for item in items])

    def _skip_comments(self) -> bool:
        """Whether any pattern is left."""
        while self.take(r"\(\?#(?:\\.|[^\\)])*\)") or (self.extended and self.take(r"[ \t\n\r]|#[^\n]*")):
            pass
        if self.extended and self.peek(r"[\f\v]"):
            raise Refusal("a form feed or vertical tab under the x flag")
        return self.position < len(self.pattern)

    def _quantified(self, item: Node | _Text) -> Node | _Text:
        count = 0
        while self._skip_comments() and (found := self.take(_QUANTIFIER)):
            count += 1
            if count > (NESTING_MAX - self.depth if self.oniguruma else 1):
                raise Refusal(f"the repeat {found[0]} of a repeat")
            exact = found[1] is not None
            least, most = _SIMPLE_BOUNDS.get(found[0]) or _interval(found[1] or found[2], found[1] or found[3])
            # For Oniguruma, the ? of {n}? and the + of {n,m}+ are further repeats.
            lazy = not (self.oniguruma and exact) and bool(self.take(r"\?"))
            may_possess = not self.oniguruma or (found[0] in _SIMPLE_BOUNDS and not lazy)
            possessive = may_possess and self.take(r"\+")
            if (least, most) != (1, 1):
                item = self._repeat(self.finish(item), least, most, lazy)
            if possessive:
                item = Atomic(self.finish(item))
        if not self.oniguruma and self.peek(r"\{,\}"):
            raise Refusal("the repeat {,}")
        return item

    def _repeat(self, body: Node, least: int, most: int | None, lazy: bool) -> Node:
        # Engines agree on little here. Oniguruma's rule for * and + is plain: an empty round is the last.
        if most not in (0, 1) and width(body)[0] == 0 and not (self.oniguruma and most is None and least <= 1):
            raise Refusal("a repeat of something that can match nothing")
        return Repeat(body, least, most, lazy)

    def _atom(self) -> Node | _Text:
        if found := self.peek(_QUANTIFIER):
            raise Refusal(f"the repeat {found[0]} with nothing before it")
        match self.take_char("an early end"):
            case "(":
                return self._group()
            case "[":
                return self._class()
            case ".":
                return Char(ANY if self.dot_all else ~NEWLINE)
            case "^":
                return assertions.line_start(self.dialect) if self.multi_line else assertions.TEXT_START
            case "$":
                return assertions.LINE_END if self.multi_line else assertions.TEXT_END
            case "\\":
                return self._escaped_atom()
            case "{" if self.extended and not self.oniguruma:
                # fancy_regex also skips blanks and comments inside a repeat's braces.
                raise Refusal("a { that starts no plain repeat, under the x flag")
            case literal:
                return _Text(literal, self.ignore_case)

    def _class(self) -> Node:
        members, negated = self.brackets()
        if self.ignore_case and self.oniguruma:
            return Char(~fold_set(members)) if negated else fold_class_fully(members)
        return Char(~members if negated else members)

    def _escaped_atom(self) -> Node | _Text:
        if not self.oniguruma and self.peek(r"[bB]\{"):
            raise Refusal(r"the boundary \b{...}")
        letter = self.pattern[self.position : self.position + 1]
        if node := self.anchors.get(letter) or _ESCAPED_ATOMS.get(letter):
            self.position += 1
            return node
        if found := self.take(r"([1-9])(?![0-9])|k<(\w+)>|k'(\w+)'"):
            return self._backreference(found[found.lastindex or 0])
        if len(self.capture_names) >= 100 and self.peek("[1-9]"):
            raise Refusal("a backreference to a group after the ninth")
        if self.ignore_case and not self.oniguruma and not letter.isascii():
            raise Refusal(f"the escape \\{letter} under the i flag")  # fancy_regex doesn't fold it.
        escaped = self.escape(in_brackets=False)
        return _Text(escaped, self.ignore_case) if isinstance(escaped, str) else Char(escaped)

    def _backreference(self, name: str) -> Node:
        if self.ignore_case:
            raise Refusal("a case-insensitive backreference")
        if self.capture_names.count(name) == 1:
            return Backreference(self.capture_names.index(name) + 1)
        if name not in tuple("123456789") or any(self.capture_names):
            raise Refusal(f"the backreference to {name}, which names no single group")
        return Backreference(int(name))

    def _group(self) -> Node | _Text:
        if found := self.take(r"\?([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])"):
            return self._flag_group(found[1], found[2] or "", isolated=found[3] == ")")
        if found := self.take(r"\?(<?)([=!])"):
            body = self.finish(self._group_body())
            return assertions.look_behind(body, found[2] == "!") if found[1] else Ahead(body, found[2] == "!")
        if self.take(r"\?>"):
            return Atomic(self.finish(self._group_body()))
        named = self.take(r"\?P?<([^\W\d]\w*)>|\?'([^\W\d]\w*)'")
        if not named and (found := self.peek(r"\?(.?)|\*")):
            raise Refusal(_UNSUPPORTED_GROUPS.get(found[1], f"the group ({found[0]}"))
        self.capture_names.append(named and (named[1] or named[2]))
        number = len(self.capture_names)
        return Capture(self.finish(self._group_body()), number)

    def _group_body(self, *, restores_flags: bool = False, closed: bool = True) -> Node | _Text:
        self.descend()
        outer, self.flags_end_with_group = self.flags_end_with_group, restores_flags
        body = self.alternation()
        if closed and not self.take(r"\)"):
            raise Refusal("a ( that is never closed")
        self.flags_end_with_group = outer
        self.depth -= 1
        return body

    def _flag_group(self, on: str, off: str, isolated: bool) -> Node | _Text:
        before = (self.ignore_case, self.dot_all, self.multi_line, self.extended)
        for flag in on + off:
            self._set_flag(flag, flag not in off)
        if isolated and not self.oniguruma:
            # fancy_regex lets such flags leak out of some kinds of group.
            if not self.flags_end_with_group:
                raise Refusal(f"the flags (?{on}) inside a capturing, atomic or look-around group")
            return Concat(())
        # For Oniguruma, a(?i)b|c is a(?i:b|c).
        body = self._group_body(restores_flags=True, closed=not isolated)
        self.ignore_case, self.dot_all, self.multi_line, self.extended = before
        return self.finish(body) if on or off else body

    def _set_flag(self, flag: str, value: bool) -> None:
        if flag == "i":
            self.ignore_case = value
        elif flag == "x":
            self.extended = value
        elif flag == ("m" if self.oniguruma else "s"):
            self.dot_all = value
        elif flag == "m":
            self.multi_line = value
        elif (flag, value, self.dialect) != ("u", True, "fancy_regex"):
            raise Refusal(f"the flag {flag}")


def _interval(low: str, high: str) -> tuple[int, int | None]:
    if any(len(digits) > 9 or int(digits or 0) > REPEAT_MAX for digits in (low, high)):
        raise Refusal(f"a repeat count above {REPEAT_MAX:,}")
    if high and int(high) < int(low or 0):
        raise Refusal(f"the backward interval {{{low},{high}}}")
    return int(low or 0), int(high) if high else None
