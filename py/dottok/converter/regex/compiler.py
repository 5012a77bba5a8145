"""From a regex's source to an automaton, or to something simpler where that will do."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from dottok.converter.regex.determinize import determinize
from dottok.converter.regex.minimize import minimize
from dottok.converter.regex.parser import parse
from dottok.converter.regex.syntax import Char, Concat, Dialect, Node, Refusal, Repeat
from dottok.errors import TokError
from dottok.format.tables import SURROGATES, Automaton, CodePointSet

_SHOWN_CHARS_MAX = 60


@contextmanager
def _refusing(pattern: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, RecursionError) as error:
        construct = str(error) if isinstance(error, Refusal) else "too long a chain of optional or nested parts"
        shown = pattern if len(pattern) <= _SHOWN_CHARS_MAX else pattern[:_SHOWN_CHARS_MAX] + "..."
        message = f"the regex `{shown}` has {construct}; rewrite it without that"
        raise TokError("".join(char if char.isprintable() else ascii(char)[1:-1] for char in message)) from None


@lru_cache(maxsize=64)
def compile_regex(pattern: str, dialect: Dialect = "oniguruma") -> Automaton:
    """The smallest automaton that finds the same matches as the dialect's own engine."""
    with _refusing(pattern):
        return minimize(determinize(parse(pattern, dialect)))


def compile_set(members: CodePointSet) -> Automaton:
    """Matches one character of the set."""
    return minimize(determinize(Char(members)))


def literal_text(pattern: str, dialect: Dialect = "oniguruma") -> str | None:
    """The one text that the regex matches, if it is that simple and not empty."""
    with _refusing(pattern):
        items = _flatten(parse(pattern, dialect))
    points = [item.members.bounds[0] for item in items if isinstance(item, Char) and len(item.members) == 1]
    if not items or len(points) < len(items) or any(point in SURROGATES for point in points):
        return None
    return "".join(map(chr, points))


def char_class(pattern: str, dialect: Dialect = "oniguruma") -> tuple[CodePointSet, bool] | None:
    """For `[set]` and `[set]+`: the set, and whether it is repeated."""
    with _refusing(pattern):
        items = _flatten(parse(pattern, dialect))
    match items:
        case [Char(members)]:
            return members, False
        case [Repeat(Char(members), least=1, most=None, lazy=False)]:
            return members, True
    return None


def _flatten(node: Node) -> list[Node]:
    return [part for item in node.items for part in _flatten(item)] if isinstance(node, Concat) else [node]
