r"""Writes out backreferences to one character of a small set: `([ab])\1` is `aa|bb`."""

from dataclasses import replace

from dottok.converter.regex.syntax import (
    Ahead,
    Atomic,
    Backreference,
    Capture,
    Char,
    Choice,
    Concat,
    Node,
    Refusal,
    Repeat,
    char,
    descendants,
)

COPIES_MAX = 256
_COPIED_NODES_MAX = 100_000


def expand_backreferences(tree: Node) -> Node:
    """The same pattern with no backreference and no capturing group."""
    referenced = {node.number for node in descendants(tree) if isinstance(node, Backreference)}
    copied_count = 0

    def expand(node: Node, captured: dict[int, Char]) -> Node:
        nonlocal copied_count
        copied_count += bool(captured)
        if copied_count > _COPIED_NODES_MAX:
            raise Refusal("backreferences with too many combinations")
        match node:
            case Backreference(number):
                if number not in captured:
                    raise Refusal(f"a backreference to anything but one earlier character out of {COPIES_MAX}")
                return captured[number]
            case Capture(body):
                return expand(body, captured)
            case Concat(items):
                return expand_sequence(items, captured)
            case Choice(branches):
                return Choice(tuple(expand(branch, captured) for branch in branches))
            case Repeat(body) | Atomic(body) | Ahead(body):
                return replace(node, body=expand(body, captured))
        return node

    def expand_sequence(items: tuple[Node, ...], captured: dict[int, Char]) -> Node:
        done: list[Node] = []
        for index, item in enumerate(items):
            match item:
                case Capture(Char(members), number) if number in referenced and 0 < len(members) <= COPIES_MAX:
                    rest = items[index + 1 :]
                    options = [char(chr(point)) for point in members]
                    copies = (Concat((one, expand_sequence(rest, captured | {number: one}))) for one in options)
                    return Concat((*done, Choice(tuple(copies))))
            done.append(expand(item, captured))
        return Concat(tuple(done))

    return expand(tree, {})
