"""Questions that several tests put to the reference."""

from dottok.format import Container, Kind
from dottok.format.tables import CharTable


def boundary_test(data):
    """Tells whether the file lets a text be cut between two characters."""
    container = Container.from_bytes(data)
    if not container[Kind.BOUNDARIES]:
        return lambda before, after: False
    reference = container[Kind.BOUNDARIES][0]
    table = CharTable(tuple(container.table(reference)), tuple(container.table(reference + 1)))
    return lambda before, after: bool(table[ord(before)] & table[ord(after)] >> 8)


def boundaries_in(text, is_boundary):
    return [place for place in range(1, len(text)) if is_boundary(text[place - 1], text[place])]


def plain_ids(reference, text):
    return reference.encode(text, add_special_tokens=False).ids


def unsafe_cuts(reference, text, places):
    """The prefixes, of those that end at `places`, whose ids are not the first ids of the whole text."""
    whole = plain_ids(reference, text)
    return [text[:place] for place in places if (ids := plain_ids(reference, text[:place])) != whole[: len(ids)]]


def special_ids(reference):
    return {token_id for token_id, token in reference.get_added_tokens_decoder().items() if token.special}
