"""What is known of an expression at compile time, so that a program holds only the branches that it can take."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from jinja2 import nodes

from dottok.converter.chat.scopes import Argument, LibraryScope, Scope, Variable

UNKNOWN: Any = object()

_TEXT_FILTERS = {"tojson", "trim", "string", "length", "count", "upper", "lower", "capitalize", "title", "join"}
_TEXT_FILTERS |= {"replace", "indent", "safe", "format", "int"}


def resolved(node: nodes.Expr, scope: Scope) -> Argument:
    """Follows the library's names to what was passed for them."""
    while isinstance(node, nodes.Name) and isinstance(scope, LibraryScope):
        meaning = scope.names.get(node.name)
        if not isinstance(meaning, Argument):
            break
        node, scope = meaning
    return Argument(node, scope)


def constant(node: nodes.Expr, scope: Scope) -> Any:
    """The value, or UNKNOWN."""
    node, scope = resolved(node, scope)
    if isinstance(node, nodes.Const):
        return node.value
    if not isinstance(scope, LibraryScope):
        return UNKNOWN
    match node:
        case nodes.Not(node=inner):
            return UNKNOWN if (value := constant(inner, scope)) is UNKNOWN else not value
        case nodes.Test(node=inner, name="none" | "string" as name):
            value = constant(inner, scope)
            return value if value is UNKNOWN else value is None if name == "none" else isinstance(value, str)
        case nodes.Compare(expr=left, ops=[nodes.Operand(op="eq" | "ne" as op, expr=right)]):
            first, second = constant(left, scope), constant(right, scope)
            return UNKNOWN if first is UNKNOWN or second is UNKNOWN else (first == second) == (op == "eq")
    chosen = taken_branch(node, scope)
    return UNKNOWN if chosen is None else constant(chosen, scope)


def taken_branch(node: nodes.Expr, scope: Scope) -> nodes.Expr | None:
    """The part that gives an `and`, `or` or `if` its value, where a constant decides that."""
    if isinstance(node, (nodes.And, nodes.Or)) and (left := constant(node.left, scope)) is not UNKNOWN:
        return node.right if bool(left) == isinstance(node, nodes.And) else node.left
    if isinstance(node, nodes.CondExpr) and (test := constant(node.test, scope)) is not UNKNOWN:
        return node.expr1 if test else node.expr2
    return None


def branches(statement: nodes.If, scope: Scope) -> Iterator[tuple[nodes.Expr | None, list[nodes.Node]]]:
    """Each test that may hold, with its body. The last has no test."""
    for branch in (statement, *statement.elif_):
        assert isinstance(branch.test, nodes.Expr)
        value = constant(branch.test, scope)
        if value is UNKNOWN:
            yield branch.test, branch.body
        elif value:
            yield None, branch.body
            return
    yield None, statement.else_


def is_simple(node: nodes.Expr, scope: Scope) -> bool:
    """Whether it is cheap and can't fail, so that it may be computed any number of times."""
    return isinstance(resolved(node, scope).node, (nodes.Const, nodes.Name))


def is_text(node: nodes.Expr, scope: Scope) -> bool:
    """Whether it surely is no container, whose printing needs to know the printable characters."""
    node, scope = resolved(node, scope)
    match node:
        case nodes.Const() | nodes.TemplateData() | nodes.Concat() | nodes.Compare() | nodes.Test() | nodes.Not():
            return True
        case nodes.Add(left=left, right=right):
            return is_text(left, scope) or is_text(right, scope)
        case nodes.CondExpr(expr1=first, expr2=second):
            return is_text(first, scope) and (second is None or is_text(second, scope))
        case nodes.Filter(name=name):
            return name in _TEXT_FILTERS
        # If the next two ever print a container that needs the table, the core declines.
        case nodes.Name(name=name):
            return name.endswith("_token") and isinstance(scope.find(name), Variable)
        case nodes.Call(node=nodes.Name(name=name)):
            return name in ("raise_exception", "strftime_now")
    return False
