"""Calls of the library's macros, which are inlined where they are one expression, and else linked when first used."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from jinja2 import nodes

from dottok.converter.chat.assembly import Function
from dottok.converter.chat.constants import UNKNOWN, branches, constant, is_simple, resolved, taken_branch
from dottok.converter.chat.expressions import Expressions
from dottok.converter.chat.instructions import Op
from dottok.converter.chat.parsing import library
from dottok.converter.chat.scopes import Argument, LibraryScope, Meaning, Scope
from dottok.converter.chat.uses import Uses

#: A macro is compiled anew for each constant that is passed for one of these, as it is for each none, true or false.
_SHAPING_PARAMETERS = ("attribute", "by", "method", "code", "align", "field_count")
#: These make a string of whatever they get.
_PRINTING_OPS = (Op.STRING, Op.JOIN)


def name_node(name: str) -> nodes.Name:
    return nodes.Name(name, "load")


def call_node(name: str, *arguments: nodes.Expr, **named: nodes.Expr) -> nodes.Call:
    keywords = [nodes.Keyword(key, value) for key, value in named.items()]
    return nodes.Call(name_node(name), list(arguments), keywords, None, None)


class LibraryCalls(Expressions):
    def __init__(self, special_tokens: Mapping[str, str], uses: Uses) -> None:
        super().__init__(special_tokens, uses)
        #: The names in capitals that the library's macros see.
        self.constants: dict[str, object] = {"MARKUP": uses.markup, "JOINERS": uses.joiners}
        self._linked: dict[str, Function] = {}

    @abstractmethod
    def statements(self, body: Sequence[nodes.Node], scope: Scope) -> None: ...

    def library_scope(self, function: Function, names: Mapping[str, Meaning]) -> LibraryScope:
        scope = LibraryScope(function, dict(names))
        scope.names |= {name: Argument(nodes.Const(value), scope) for name, value in self.constants.items()}
        return scope

    def library_call(
        self, name: str, arguments: Sequence[nodes.Expr], scope: Scope, keywords: Sequence[nodes.Keyword] = ()
    ) -> None:
        macro = library()[name]
        bound = _bind(macro, arguments, keywords)
        if bound is None:
            return self.fail(f"wrong arguments for {name.replace('_', ' ', 1)}", scope)
        inlined = self.library_scope(scope.function, {key: Argument(node, scope) for key, node in bound.items()})
        result = _sole_result(macro.body, inlined)
        if result is not None:
            uses = Counter(_uses(result, inlined))
            if all(uses[key] == 1 or is_simple(node, scope) for key, node in bound.items()):
                return self.expression(result, inlined)

        fixed = {key: value for key, node in bound.items() if _shapes(macro, key, node, value := constant(node, scope))}
        passed = [key for key in bound if key not in fixed]
        self.expressions((bound[key] for key in passed), scope)
        signature = repr((name, fixed))
        if signature not in self._linked:
            function = self._linked[signature] = Function(scope.function.program, 0)
            own = self.library_scope(function, {key: Argument(nodes.Const(fixed[key]), scope) for key in fixed})
            for key in passed:
                own.slot(key)
            function.parameter_count = len(passed)
            self.statements(macro.body, own)
        return scope.function.add(Op.INVOKE, self._linked[signature].index)

    def call_in_library(self, node: nodes.Call, scope: LibraryScope) -> bool:
        """Compiles the calls that only the library may make, and says whether this was one."""
        match node.node:
            case nodes.Getattr(node=nodes.Name(name="op"), attr=name):
                self._instruction(Op[name.upper()], node.args, scope)
            case nodes.Name(name="lazy"):
                self._lazy(node, scope)
            case nodes.Name(name="lacks"):
                self.lack(constant(node.args[0], scope), scope)
            case nodes.Name(name="path") if (attribute := constant(node.args[1], scope)) is not UNKNOWN:
                self._path(node, attribute, scope)
            case nodes.Name(name="paths") if isinstance(attribute := constant(node.args[1], scope), str):
                keys = [
                    call_node("sort_key", node.args[0], node.args[2], nodes.Const(one)) for one in attribute.split(",")
                ]
                self.expression(nodes.List(keys), scope)
            case nodes.Name(name=name) if name in library():
                self.library_call(name, node.args, scope, node.kwargs)
            case _:
                return False
        return True

    def _instruction(self, op: Op, arguments: Sequence[nodes.Expr], scope: LibraryScope) -> None:
        operand, inputs = (constant(arguments[0], scope), arguments[1:]) if op.has_operand else (0, arguments)
        for item in inputs:
            (self.printed if op in _PRINTING_OPS else self.expression)(item, scope)
        scope.function.add(op, operand)

    def _path(self, node: nodes.Call, attribute: object, scope: LibraryScope) -> None:
        """`path(item, attribute, default)`, for an attribute that is known."""
        keys: list[object] = [] if attribute is None else [attribute]
        if isinstance(attribute, str):
            keys = [int(key) if key.isdecimal() else key for key in attribute.split(".")]
        value = node.args[0]
        for key in keys:
            value = call_node("path_step", value, nodes.Const(key), *node.args[2:])
        self.expression(value, scope)

    def _lazy(self, node: nodes.Call, scope: LibraryScope) -> None:
        """`lazy(source, result, name=value, ...)`: a generator of `result` for each `item`, with those names kept."""
        source, result = node.args
        step = self.library_scope(Function(scope.function.program, 0), {})
        step.slot("item")
        step.slot("kept")
        step.function.parameter_count = 2
        kept: list[nodes.Expr] = []
        for keyword in node.kwargs:
            meaning = resolved(keyword.value, scope).node
            if not isinstance(meaning, nodes.Const):
                meaning = nodes.Getitem(name_node("kept"), nodes.Const(len(kept)), "load")
                kept.append(keyword.value)
            step.names[keyword.key] = Argument(meaning, step)
        self.expression(result, step)
        step.function.add(Op.RETURN)
        self.expression(source, scope)
        self.generator(step.function, nodes.Tuple(kept, "load"), scope)

    def generator(self, step: Function, kept: nodes.Expr, scope: Scope) -> None:
        """Of the value on the stack."""
        self.expressions((nodes.Const(None), nodes.Const(0)), scope)
        scope.function.add(Op.MACRO, step.index)
        self.expression(kept, scope)
        scope.function.add(Op.GENERATOR)


def _bind(
    macro: nodes.Macro, arguments: Sequence[nodes.Expr], keywords: Sequence[nodes.Keyword]
) -> dict[str, nodes.Expr] | None:
    """Each parameter's expression, or None if the call doesn't fit."""
    names = [parameter.name for parameter in macro.args]
    given = dict(zip(names, arguments, strict=False))
    if len(arguments) > len(names) or any(keyword.key in given or keyword.key not in names for keyword in keywords):
        return None
    given |= {keyword.key: keyword.value for keyword in keywords}
    given = dict(zip(names[len(names) - len(macro.defaults) :], macro.defaults, strict=True)) | given
    return {name: given[name] for name in names} if len(given) == len(names) else None


def _shapes(macro: nodes.Macro, name: str, node: nodes.Expr, value: object) -> bool:
    """Whether the macro is compiled with this argument as a constant."""
    if value is UNKNOWN or any(each.name == name and each.ctx == "store" for each in macro.find_all(nodes.Name)):
        return False
    is_default = any(node is default for default in macro.defaults)
    return is_default or value is None or isinstance(value, bool) or name in _SHAPING_PARAMETERS


def _sole_result(body: Sequence[nodes.Node], scope: Scope) -> nodes.Expr | None:
    """The expression that the body returns, if constants decide all that comes before."""
    for index, statement in enumerate(body):
        if isinstance(statement, nodes.ExprStmt):
            assert isinstance(statement.node, nodes.Expr)
            return statement.node
        if isinstance(statement, nodes.If):
            test, taken = next(branches(statement, scope))
            return None if test else _sole_result([*taken, *body[index + 1 :]], scope)
        if not isinstance(statement, nodes.Output):
            break
    return None


def _uses(node: nodes.Node, scope: Scope) -> Iterator[str]:
    """The names that an expression reads. One that may be skipped counts twice, like one that is read twice."""
    if isinstance(node, nodes.Expr) and (chosen := taken_branch(node, scope)) is not None:
        yield from _uses(chosen, scope)
    elif isinstance(node, nodes.Name):
        yield node.name
    elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and node.node.name == "lazy":
        for part in (node.args[0], *node.kwargs):
            yield from _uses(part, scope)
    else:
        is_conditional = isinstance(node, (nodes.CondExpr, nodes.And, nodes.Or))
        for index, child in enumerate(node.iter_child_nodes()):
            yield from list(_uses(child, scope)) * (2 if is_conditional and index else 1)
