"""Case-insensitive matching. Both dialects fold single characters; Oniguruma also equates `ß` with `ss`."""

from collections import defaultdict
from functools import cache

from dottok.converter.regex.syntax import Char, Node, char, choice, concat
from dottok.converter.unicode.data import load_mapping
from dottok.format.tables import CodePointSet


@cache
def _variants() -> dict[str, str]:
    """For each character with case, all that fold to the same character."""
    groups: dict[str, str] = {}
    for point, folded in load_mapping("regex", "simple_folds").items():
        groups[folded] = groups.get(folded, folded) + chr(point)
    return {member: group for group in groups.values() for member in group}


@cache
def _contractions() -> dict[str, str]:
    """For each text of several characters, the single characters that fold to it."""
    groups: dict[str, str] = defaultdict(str)
    for point, folded in load_mapping("regex", "full_folds").items():
        groups[folded] += chr(point)
    return dict(groups)


def fold_set(members: CodePointSet) -> CodePointSet:
    return members | CodePointSet.of("".join(group for member, group in _variants().items() if ord(member) in members))


def fold_chars(text: str) -> list[Node]:
    """One character for each of the text's."""
    return [char(_variants().get(member, member)) for member in text]


def fold_text_fully(text: str) -> list[Node]:
    """Oniguruma cuts a literal from the left, longest first, into chunks that some single character folds to."""
    simple, full = load_mapping("regex", "simple_folds"), load_mapping("regex", "full_folds")
    folded = text.translate(simple)
    nodes: list[Node] = []
    index = 0
    while index < len(text):
        chunks = [chunk for chunk in (folded[index : index + 3], folded[index : index + 2]) if chunk in _contractions()]
        if ord(text[index]) in full:
            chunk, size = full[ord(text[index])], 1
        elif chunks:
            chunk, size = chunks[0], len(chunks[0])
        else:
            chunk, size = text[index], 1
        spelled_out = concat(fold_chars(chunk))
        nodes.append(choice([spelled_out, char(_contractions()[chunk])]) if len(chunk) > 1 else spelled_out)
        index += size
    return nodes


def fold_class_fully(members: CodePointSet) -> Node:
    """In Oniguruma, brackets that are not negated also match what their members fold to."""
    texts = [text for text, singles in _contractions().items() if any(ord(single) in members for single in singles)]
    return choice([Char(fold_set(members)), *(concat(fold_chars(text)) for text in sorted(texts, key=len))])
