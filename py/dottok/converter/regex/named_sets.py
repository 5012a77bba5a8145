r"""What `\w`, `\p{...}` and `[:alpha:]` hold in each dialect."""

import string
from functools import cache

from dottok.converter.regex.syntax import ANY, Dialect, Refusal
from dottok.converter.unicode.properties import binary, category, find_property, loose_name, rust_word, whitespace
from dottok.format.tables import CodePointSet

_ASCII = CodePointSet.from_ranges([(0, 0x7F)])
_HEX_DIGITS = CodePointSet.of(string.hexdigits)
_KEYED_GROUPS = {
    "gc": "categories",
    "generalcategory": "categories",
    "sc": "scripts",
    "script": "scripts",
    "scx": "script_extensions",
    "scriptextensions": "script_extensions",
}


@cache
def _posix_sets() -> dict[str, CodePointSet]:
    """As Oniguruma extends them to Unicode."""
    graph = ~(whitespace() | category("Cc", "Cn", "Cs"))
    return {
        "alnum": binary("Alphabetic") | category("Nd"),
        "alpha": binary("Alphabetic"),
        "ascii": _ASCII,
        "blank": category("Zs") | CodePointSet.of("\t"),
        "cntrl": category("Cc"),
        "digit": category("Nd"),
        "graph": graph,
        "lower": binary("Lowercase"),
        "print": graph | category("Z"),
        "punct": category("P", "S"),
        "space": whitespace(),
        "upper": binary("Uppercase"),
        "word": binary("Alphabetic") | category("M", "Nd", "Pc"),
        "xdigit": _HEX_DIGITS,
    }


def posix_set(name: str, dialect: Dialect) -> CodePointSet:
    if name not in _posix_sets():
        raise Refusal(f"the unknown POSIX class [:{name}:]")
    return _posix_sets()[name] if dialect == "oniguruma" else _posix_sets()[name] & _ASCII


@cache
def word_set(dialect: Dialect, in_brackets: bool) -> CodePointSet:
    if dialect == "fancy_regex":
        return rust_word()
    # Outside brackets, Oniguruma looks up the first 256 code points in a Latin-1 table of its own.
    return _posix_sets()["word"] | CodePointSet.of("" if in_brackets else "²³¹¼½¾")


def shorthand_set(letter: str, dialect: Dialect, in_brackets: bool) -> CodePointSet:
    """For one of the letters d, h, s and w."""
    if letter == "w":
        return word_set(dialect, in_brackets)
    return {"d": category("Nd"), "h": _HEX_DIGITS, "s": whitespace()}[letter]


def property_set(name: str, dialect: Dialect, in_brackets: bool) -> CodePointSet:
    loose = loose_name(name)
    found = {"any": ANY, "ascii": _ASCII, "assigned": ~category("Cn")}.get(loose)
    if loose == "word":
        found = word_set(dialect, in_brackets)
    elif dialect == "oniguruma" and loose != "punct" and loose in _posix_sets():
        found = _posix_sets()[loose]
    places = [("categories", loose), ("scripts", loose), ("binary", loose)]
    if dialect == "oniguruma" and loose.startswith("in"):
        places.append(("blocks", loose.removeprefix("in")))
    key, _, value = loose.replace(":", "=").partition("=")
    if dialect == "fancy_regex" and key in _KEYED_GROUPS:
        places.append((_KEYED_GROUPS[key], value))
    for group, wanted in places:
        found = found or find_property(group, wanted)
    if found is None:
        raise Refusal(f"the unknown property \\p{{{name}}}")
    return found
