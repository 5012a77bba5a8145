"""Unicode 16 properties by name, as regex engines offer them."""

from functools import cache

from dottok.converter.unicode.data import load_group, load_set, load_sets
from dottok.format.tables import CodePointSet

_MORE_ALIASES = {
    "Combining_Mark": "M",
    "punct": "P",
    "cntrl": "Cc",
    "digit": "Nd",
    "space": "White_Space",
    "Qaac": "Coptic",
    "Qaai": "Inherited",
}


def loose_name(name: str) -> str:
    """The form in which property names are compared."""
    return "".join(char for char in name if char not in " _-").lower()


@cache
def category(*prefixes: str) -> CodePointSet:
    """The union of general categories, such as "Lu", or of whole groups, such as "L"."""
    names = [name for name in load_group("regex", "categories") if name.startswith(prefixes)]
    return CodePointSet.from_ranges(found for name in names for found in load_set("regex", "categories", name).ranges())


def binary(name: str) -> CodePointSet:
    return load_set("regex", "binary", name)


def whitespace() -> CodePointSet:
    return binary("White_Space")


@cache
def rust_word() -> CodePointSet:
    r"""`\w` in Rust's regex crates."""
    return binary("Alphabetic") | category("M", "Nd", "Pc") | binary("Join_Control")


@cache
def _names(group: str) -> dict[str, str]:
    """The loose names and aliases in a group of the data, each with its name there."""
    names = list(load_group("regex", group))
    if group == "categories":
        names += [*"CLMNPSZ", "LC"]
    aliases = load_group("regex", "aliases") | _MORE_ALIASES
    known = {name: name for name in names} | {alias: name for alias, name in aliases.items() if name in names}
    return {loose_name(alias): name for alias, name in known.items()}


def find_property(group: str, name: str) -> CodePointSet | None:
    """Looks in "categories", "binary", "scripts", "script_extensions" or "blocks"."""
    found = _names("scripts" if group == "script_extensions" else group).get(loose_name(name))
    if found is None:
        return None
    if group == "categories":
        return category("Lu", "Ll", "Lt") if found == "LC" else category(found)
    if group == "script_extensions":
        extensions = load_sets("regex", group)
        listed = CodePointSet.from_ranges(run for members in extensions.values() for run in members.ranges())
        return (load_set("regex", "scripts", found) - listed) | extensions.get(found, CodePointSet())
    return load_set("regex", group, found)
