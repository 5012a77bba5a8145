"""The texts that a template builds from its own constants, as in `'<think{}>'.format(suffix)`, in any branch."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, product

from jinja2 import nodes

#: Stands for whatever is not known. No token has it.
_UNKNOWN = "\0"
_ROLES = ("system", "developer", "user", "assistant", "model", "tool", "function", "ipython", "observation")
_FIELD = re.compile(r"\{\w*\}|%[sd]")
_CHOICES_MAX = 64
_LENGTH_MAX = 4096
#: A name that is built from another is known one round later.
_ROUND_COUNT = 3
_WORK_MAX = 1 << 24


def built_texts(tree: nodes.Template) -> set[str]:
    """A name stands for all that it is ever given, whatever the order."""
    builder = _Builder()
    macros = {macro.name: macro for macro in tree.find_all(nodes.Macro)}
    given: list[tuple[nodes.Node, nodes.Node]] = [(each.target, each.node) for each in tree.find_all(nodes.Assign)]
    given += [(each.target, each.iter) for each in tree.find_all(nodes.For)]
    for call in tree.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in macros:
            given += zip(macros[call.node.name].args, call.args, strict=False)
        given += [(nodes.Name(keyword.key, "store"), keyword.value) for keyword in call.kwargs]
    for _ in range(_ROUND_COUNT):
        for target, value in given:
            name = target.attr if isinstance(target, nodes.NSRef) else getattr(target, "name", "")
            builder.names[name] = _some([*builder.names[name], *builder.texts(value)])
    builders = tree.find_all((nodes.Output, nodes.Add, nodes.Concat, nodes.Mod, nodes.Call, nodes.Filter))
    return {text for node in builders for text in builder.texts(node)}


class _Builder:
    def __init__(self) -> None:
        self.names: dict[str, list[str]] = defaultdict(list, role=list(_ROLES))
        self._work = 0

    def texts(self, node: nodes.Node | None) -> list[str]:
        """What it may be; for a list or a dict, what its items may be."""
        found = _some(self._texts(node)) if self._work < _WORK_MAX else []
        self._work += 16 + sum(map(len, found))
        return found or [_UNKNOWN]

    def _texts(self, node: nodes.Node | None) -> Iterable[str]:
        match node:
            case nodes.Const(value=str(text)) | nodes.TemplateData(data=text):
                return [text]
            case nodes.Const(value=int(number)) if 0 <= number < _LENGTH_MAX:
                return [str(number)]
            case nodes.Name(name=name):
                return self.names[name]
            case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))) if self.names[name]:
                return self.names[name]
            case nodes.Getitem(node=inner) | nodes.Filter(node=inner, name="string" | "safe" | "trim"):
                return self.texts(inner)
            case nodes.Output(nodes=parts) | nodes.Concat(nodes=parts):
                return _joined(map(self.texts, parts))
            case nodes.Add(left=left, right=right):
                return _joined((self.texts(left), self.texts(right)))
            case nodes.CondExpr(expr1=first, expr2=second) | nodes.Or(left=first, right=second):
                return [*self.texts(first), *self.texts(second)]
            case nodes.Filter(name="default" | "d", node=first, args=[second, *_]):
                return [*self.texts(first), *self.texts(second)]
            case nodes.List(items=items) | nodes.Tuple(items=items):
                return [text for item in items for text in self.texts(item)]
            case nodes.Dict(items=pairs):
                return [text for pair in pairs for text in self.texts(pair.value)]
            case nodes.Mod(left=form, right=right):
                return self._formatted(form, right.items if isinstance(right, nodes.Tuple) else [right])
            case nodes.Call(node=nodes.Getattr(node=form, attr="format")) | nodes.Filter(node=form, name="format"):
                return self._formatted(form, [*node.args, *(keyword.value for keyword in node.kwargs)])
            case nodes.Filter(node=inner, name=name) | nodes.Call(node=nodes.Getattr(node=inner, attr=name)) if (
                name in ("upper", "lower", "capitalize", "title")
            ):
                return [getattr(text, name)() for text in self.texts(inner)]
        return []

    def _formatted(self, form: nodes.Node | None, arguments: list[nodes.Expr]) -> Iterable[str]:
        """Any argument may stand in any field."""
        values = _some(text for argument in arguments for text in self.texts(argument)) or [_UNKNOWN]
        for text in self.texts(form):
            first, *rest = _FIELD.split(text)
            yield from _joined([[first], *(choices for piece in rest for choices in (values, [piece]))])


def _some(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(text[-_LENGTH_MAX:] for text in islice(texts, 4 * _CHOICES_MAX)))[:_CHOICES_MAX]


def _joined(parts: Iterable[list[str]]) -> list[str]:
    """Only what follows the last unknown can grow, so the rest is set aside, and the choices don't multiply."""
    done: dict[str, None] = {}
    growing = [""]
    for choices in parts:
        pieces = [
            (start + choice).rpartition(_UNKNOWN)
            for start, choice in islice(product(growing, choices), 4 * _CHOICES_MAX)
        ]
        done |= {before + _UNKNOWN: None for before, unknown, _ in pieces if unknown}
        growing = _some(unknown + after for _, unknown, after in pieces)
    return [*growing, "".join(done)] if done else growing
