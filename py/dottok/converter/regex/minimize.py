"""Makes an automaton as small as it can be and numbers it in a fixed order, so like behaviour gives like tables."""

from collections import defaultdict

from dottok.format.tables import Automaton

_STATE = 0xFFFF


def minimize(automaton: Automaton) -> Automaton:
    count = automaton.class_count
    rows = [automaton.transitions[start : start + count] for start in range(0, len(automaton.transitions), count)]
    rows = _without_superseded_matches(rows)
    blocks = _equivalent_states(rows)
    merged = {blocks[state]: [cell & ~_STATE | blocks[cell & _STATE] for cell in row] for state, row in enumerate(rows)}
    starts = [blocks[state] for state in automaton.starts]

    # Classes are numbered by their first character, so keeping the first of each kind keeps that order.
    columns = list(zip(starts[:count], starts[count:], *merged.values(), strict=True))
    firsts: dict[tuple[int, ...], int] = {}
    same_as = [0, *(firsts.setdefault(columns[kind], kind) for kind in range(1, count))]
    class_numbers = {kind: number for number, kind in enumerate([0, *firsts.values()])}

    order = [blocks[0]]
    numbers = {blocks[0]: 0}

    def renumber(cell: int) -> int:
        block = cell & _STATE
        if block not in numbers:
            numbers[block] = len(order)
            order.append(block)
        return cell & ~_STATE | numbers[block]

    return Automaton(
        automaton.classes.mapped(lambda kind: class_numbers[same_as[kind]]),
        tuple(renumber(starts[half + kind]) for half in (0, count) for kind in class_numbers),
        tuple(renumber(merged[block][kind]) for block in order for kind in class_numbers),
    )


def _without_superseded_matches(rows: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Only an attempt's last match counts, so one that is always followed by another need not be reported."""
    silent_sources = defaultdict(list)
    for state, row in enumerate(rows):
        for cell in set(row):
            if cell <= _STATE:
                silent_sources[cell].append(state)
    may_end_silently = {0}
    pending = [0]
    while pending:
        for state in silent_sources[pending.pop()]:
            if state not in may_end_silently:
                may_end_silently.add(state)
                pending.append(state)
    return [tuple(cell if cell & _STATE in may_end_silently else cell & _STATE for cell in row) for row in rows]


def _equivalent_states(rows: list[tuple[int, ...]]) -> list[int]:
    """Hopcroft's algorithm: each state's block, where a block's states report the same matches on any text."""
    outputs: dict[tuple[int, ...], int] = {}
    blocks = [outputs.setdefault(tuple(cell >> 16 for cell in row), len(outputs)) for row in rows]
    members: list[set[int]] = [set() for _ in outputs]
    arrivals: list[list[tuple[int, int]]] = [[] for _ in rows]
    for state, row in enumerate(rows):
        members[blocks[state]].add(state)
        for kind, cell in enumerate(row):
            arrivals[cell & _STATE].append((kind, state))

    pending = list(range(len(members)))
    while pending:
        sources = defaultdict(list)
        for target in members[pending.pop()]:
            for kind, state in arrivals[target]:
                sources[kind].append(state)
        for states in sources.values():
            touched = defaultdict(set)
            for state in states:
                touched[blocks[state]].add(state)
            for block, inside in touched.items():
                if len(inside) < len(members[block]):
                    smaller = inside if 2 * len(inside) <= len(members[block]) else members[block] - inside
                    members[block] -= smaller
                    for state in smaller:
                        blocks[state] = len(members)
                    pending.append(len(members))
                    members.append(smaller)
    return blocks
