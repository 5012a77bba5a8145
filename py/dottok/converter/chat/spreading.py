"""Calls with `*` and `**`. An instruction has a fixed number of arguments, so the code has a branch for each number."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import TypeVar

from jinja2 import nodes

from dottok.converter.chat.assembly import Label
from dottok.converter.chat.instructions import Op
from dottok.converter.chat.library_calls import LibraryCalls, call_node, name_node
from dottok.converter.chat.parsing import library
from dottok.converter.chat.scopes import Argument, Scope, Slot

Application = TypeVar("Application", bound=nodes.Filter | nodes.Test | nodes.Call)

#: The most values that `*` may give to a macro, and to a filter, test, method or function.
MACRO_COUNT_MAX = 32
BUILT_IN_COUNT_MAX = 5


class Spreading(LibraryCalls):
    def positional(self, node: nodes.Filter | nodes.Test | nodes.Call, scope: Scope) -> Slot:
        """Computes the plain arguments, as a tuple."""
        self.expression(nodes.Tuple(node.args, "load"), scope)
        if node.dyn_args:
            self.library_call("as_tuple", [node.dyn_args], scope)
            scope.function.add(Op.ARITHMETIC, "+")
        return self.hold(scope)

    def named(self, node: nodes.Filter | nodes.Test | nodes.Call, scope: Scope) -> None:
        """Leaves the named arguments on the stack, as a dict."""
        written = dict_node(keywords_of(node))
        if node.dyn_kwargs:
            return self.library_call("spread", (written, node.dyn_kwargs), scope)
        return self.expression(written, scope)

    def by_count(self, values: Slot, count_max: int, compile_for: Callable[[int], None], scope: Scope) -> None:
        code, end = scope.function, Label()
        for count in range(count_max + 1):
            self.load(values, scope)
            code.add(Op.LENGTH)
            code.add(Op.INTEGER, count)
            code.add(Op.EQUAL)
            other = code.jump(Op.JUMP_UNLESS)
            compile_for(count)
            code.jump(Op.JUMP, end)
            code.place(other)
        self.library_call("declined", [nodes.Const(f"* with more than {count_max} values")], scope)
        code.place(end)

    def with_plain_arguments(self, node: Application, scope: Scope) -> None:
        """Applies a filter, test, method or function to what `*` gives."""
        inner = self.library_scope(scope.function, {})
        plain = copy.copy(node)
        plain.dyn_args = None

        def kept(value: nodes.Expr) -> nodes.Name:
            name = f"<{len(inner.names)}>"
            inner.names[name] = Argument(value, scope) if isinstance(value, nodes.Const) else self.held(value, scope)
            return name_node(name)

        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            plain.node = nodes.Getattr(kept(node.node.node), node.node.attr, "load")
        elif not isinstance(node, nodes.Call) and node.node:
            plain.node = kept(node.node)
        written = list(map(kept, node.args))
        assert node.dyn_args
        self.library_call("filter_list", [node.dyn_args], scope)
        values = inner.names["values"] = self.hold(scope)
        plain.kwargs = [nodes.Keyword(keyword.key, kept(keyword.value)) for keyword in keywords_of(node)]
        plain.dyn_kwargs = kept(node.dyn_kwargs) if node.dyn_kwargs else None

        def compile_for(count: int) -> None:
            items = [nodes.Getitem(name_node("values"), nodes.Const(index), "load") for index in range(count)]
            plain.args = [*written, *items]
            self.application(plain, inner)

        self.by_count(values, BUILT_IN_COUNT_MAX, compile_for, scope)

    def built_in(self, name: str, subject: Sequence[nodes.Expr], node: Application, scope: Scope) -> None:
        """Calls a macro of the library, whose parameters `**` may name."""
        arguments = [*subject, *node.args]
        if not node.dyn_kwargs:
            return self.library_call(name, arguments, scope, keywords_of(node))
        macro = library()[name]
        inner = self.library_scope(scope.function, {str(n): self.held(item, scope) for n, item in enumerate(arguments)})
        self.named(node, scope)
        inner.names["given"] = self.hold(scope)
        rest = [parameter.name for parameter in macro.args[len(arguments) :]]
        allowed = nodes.List(list(map(nodes.Const, rest)))
        inner.names["named"] = self.held(call_node("only_among", name_node("given"), allowed), inner)
        defaults = dict(zip((parameter.name for parameter in macro.args[::-1]), macro.defaults[::-1], strict=False))
        values: list[nodes.Expr] = [name_node(str(index)) for index in range(len(arguments))]
        values += [
            call_node("method_get", name_node("named"), nodes.Const(key), defaults[key])
            if key in defaults
            else call_node("argument_named", name_node("named"), nodes.Const(key))
            for key in rest
        ]
        return self.library_call(name, values, inner)


def without_literal_spreads(node: Application) -> Application:
    """`f(*[a], **{'b': c})` is `f(a, b=c)`."""
    plain = copy.copy(node)
    if isinstance(node.dyn_args, (nodes.List, nodes.Tuple)):
        plain.args, plain.dyn_args = [*node.args, *node.dyn_args.items], None
    if isinstance(node.dyn_kwargs, nodes.Dict):
        pairs = [(pair.key.value, pair.value) for pair in node.dyn_kwargs.items if isinstance(pair.key, nodes.Const)]
        keywords = [*keywords_of(node), *(nodes.Keyword(key, value) for key, value in pairs if isinstance(key, str))]
        if len({keyword.key for keyword in keywords}) == len(node.kwargs) + len(node.dyn_kwargs.items):
            plain.kwargs, plain.dyn_kwargs = keywords, None
    return plain


def keywords_of(node: nodes.Filter | nodes.Test | nodes.Call) -> list[nodes.Keyword]:
    """Jinja declares those of a filter as pairs."""
    return [keyword for keyword in node.iter_child_nodes(only=("kwargs",)) if isinstance(keyword, nodes.Keyword)]


def dict_node(keywords: Sequence[nodes.Keyword]) -> nodes.Dict:
    return nodes.Dict([nodes.Pair(nodes.Const(keyword.key), keyword.value) for keyword in keywords])
