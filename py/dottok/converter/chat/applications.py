"""Filters, tests, methods and calls. Most are a macro of the library; here is what takes more than that."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from jinja2 import nodes

from dottok.converter.chat import formats
from dottok.converter.chat.constants import UNKNOWN, constant, is_simple, resolved
from dottok.converter.chat.expressions import GLOBALS, recursive_loop
from dottok.converter.chat.instructions import Op
from dottok.converter.chat.library_calls import LibraryCalls, call_node, name_node
from dottok.converter.chat.parsing import environment, library
from dottok.converter.chat.scopes import Argument, LibraryScope, Meaning, Scope, Variable

_FILTER_ALIASES = {"d": "default", "e": "escape", "count": "length"}
_COMPARING_TESTS = {"==": "eq", "eq": "eq", "equalto": "eq", "!=": "ne", "ne": "ne", "<": "lt", "lt": "lt", "in": "in"}
_COMPARING_TESTS |= {"lessthan": "lt", "<=": "lteq", "le": "lteq", ">": "gt", "gt": "gt", "greaterthan": "gt"}
_COMPARING_TESTS |= {">=": "gteq", "ge": "gteq"}
_SELECTING_FILTERS = ("select", "reject", "selectattr", "rejectattr")
_METHODS_WITH_KEYWORDS = ("split", "rsplit", "splitlines")
_CHANGING_METHODS = ("append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "sort", "update")
_LACKED_METHODS = {"changed", "encode", "expandtabs", "format_map", "fromkeys", "maketrans", "swapcase", "translate"}
_LACKED_METHODS |= {"casefold", "isascii", "isidentifier", "isprintable", "istitle"}


class Applications(LibraryCalls):
    def __init__(self, special_tokens: Mapping[str, str], *, has_markup: bool, has_loose_formats: bool) -> None:
        super().__init__(special_tokens, has_markup=has_markup)
        #: Whether a `%` may have on its left a format that is known only at run time.
        self._has_loose_formats = has_loose_formats

    def application(self, node: nodes.Filter | nodes.Test | nodes.Call | nodes.Mod | nodes.Pow, scope: Scope) -> None:
        try:
            if isinstance(node, nodes.Pow):
                self.library_call("power", (node.left, node.right), scope)
            elif isinstance(node, nodes.Mod):
                self._modulo(node.left, node.right, scope)
            elif node.dyn_args or (node.dyn_kwargs and not _may_spread(node)):
                self.lack("this call with * or **", scope)
            elif isinstance(node, nodes.Call):
                self._call(node, scope)
            else:
                assert node.node
                apply = self._filter if isinstance(node, nodes.Filter) else self._test
                apply(node.name, [node.node, *node.args], _keywords(node), scope)
        except formats.WrongFormatError as error:
            self.fail(str(error), scope)
        except formats.UnsupportedFormatError as error:
            self.lack(str(error), scope)

    def _filter(self, name: str, arguments: list[nodes.Expr], keywords: list[nodes.Keyword], scope: Scope) -> None:
        name = _FILTER_ALIASES.get(name, name)
        if name in _SELECTING_FILTERS or name == "map":
            self._transform(name, arguments, keywords, scope)
        elif name == "format":
            self._format_filter(arguments, keywords, scope)
        elif name == "attr" and len(arguments) == 2:
            self.library_call("attribute", arguments, scope)
        elif f"filter_{name}" in library():
            self.library_call(f"filter_{name}", arguments, scope, keywords)
        elif name in environment().filters:
            self.lack(f"the filter {name!r}", scope)
        else:
            self.fail(f"no filter is named {name!r}", scope)

    def _test(self, name: str, arguments: list[nodes.Expr], keywords: list[nodes.Keyword], scope: Scope) -> None:
        if name in _COMPARING_TESTS and len(arguments) == 2 and not keywords:
            self.expression(nodes.Compare(arguments[0], [nodes.Operand(_COMPARING_TESTS[name], arguments[1])]), scope)
        elif f"test_{name}" in library():
            self.library_call(f"test_{name}", arguments, scope, keywords)
        elif name in environment().tests and name not in _COMPARING_TESTS:
            self.lack(f"the test {name!r}", scope)
        else:
            self.fail(f"no test is named {name!r} and takes these arguments", scope)

    def _transform(self, name: str, arguments: list[nodes.Expr], keywords: list[nodes.Keyword], scope: Scope) -> None:
        """`map`, `select` and their kin, as a generator whose step applies the filter or test that they name."""
        given = {f"argument{index}": node for index, node in enumerate(arguments[1:])}
        given |= {f"keyword_{keyword.key}": keyword.value for keyword in keywords}
        rest: list[nodes.Expr] = [name_node(f"argument{index}") for index in range(len(arguments) - 1)]
        named = [nodes.Keyword(keyword.key, name_node(f"keyword_{keyword.key}")) for keyword in keywords]
        outer = self.library_scope(scope.function, {key: Argument(node, scope) for key, node in given.items()})
        outer.names["source"] = Argument(arguments[0], scope)

        result: nodes.Expr = name_node("item")
        if name.endswith("attr") and rest:
            result = call_node("path", result, rest.pop(0))
        elif name == "map" and not rest and {"attribute"} <= {key.key for key in named} <= {"attribute", "default"}:
            result = call_node("path", result, *(key.value for key in sorted(named, key=lambda key: key.key)))
        elif name.endswith("attr") or (name == "map" and not rest):
            result = call_node("raised", nodes.Const(f"wrong arguments for filter {name}"))
        if rest:
            applied = constant(rest[0], outer)
            if not isinstance(applied, str):
                return self.lack(f"{name} with a name that is not constant", scope)
            result = (nodes.Filter if name == "map" else nodes.Test)(result, applied, rest[1:], named, None, None)
        if name != "map":
            result = call_node("kept_if", name_node("item"), nodes.Not(result) if name.startswith("reject") else result)
        source = nodes.Or(name_node("source"), nodes.Const(""))
        return self.expression(call_node("lazy", source, result, **{key: name_node(key) for key in given}), outer)

    def _with_values(self, values: Mapping[str, nodes.Expr], result: nodes.Expr, scope: Scope) -> None:
        """Computes each value once, in order, and then a library expression that names them."""
        used = [name.name for name in result.find_all(nodes.Name) if name.name in values]
        are_in_place = used == list(values)
        names: dict[str, Meaning] = {
            name: Argument(node, scope) if are_in_place or is_simple(node, scope) else self.held(node, scope)
            for name, node in values.items()
        }
        self.expression(result, self.library_scope(scope.function, names))

    def _modulo(self, left: nodes.Expr, right: nodes.Expr, scope: Scope) -> None:
        form = constant(left, scope)
        if isinstance(form, str):
            self._printf(form, *resolved(right, scope))
        elif self._has_loose_formats and not isinstance(scope, LibraryScope):
            self.library_call("modulo", (left, right), scope)
        else:
            self.expressions((left, right), scope)
            scope.function.add(Op.ARITHMETIC, "%")

    def _printf(self, form: str, given: nodes.Expr, scope: Scope) -> None:
        keys, result = formats.printf_keys(form), formats.printf(form)
        if any(keys) and not all(keys):
            raise formats.UnsupportedFormatError("a format with both named and plain fields")
        if isinstance(given, nodes.Tuple) and not any(keys) and len(given.items) == len(keys):
            return self._with_values({str(index): item for index, item in enumerate(given.items)}, result, scope)
        inner = self.library_scope(scope.function, {"given": Argument(given, scope)})
        if any(keys):
            inner.names["given"] = self.held(given, scope)
            values = [call_node("format_entry", name_node("given"), nodes.Const(key)) for key in keys]
            return self._with_values({str(index): item for index, item in enumerate(values)}, result, inner)
        self.library_call("format_values", (name_node("given"), nodes.Const(len(keys))), inner)
        scope.function.add(Op.UNPACK, len(keys))
        inner.names |= {str(index): self.hold(scope) for index in range(len(keys))}
        return self.expression(result, inner)

    def _format_filter(self, arguments: list[nodes.Expr], keywords: list[nodes.Keyword], scope: Scope) -> None:
        form, *values = arguments
        if values and keywords:
            return self.fail("format takes either plain or named arguments", scope)
        given = _dict_node(keywords) if keywords else nodes.Tuple(values, "load")
        if isinstance(constant(form, scope), str):
            return self._modulo(form, given, scope)
        return self.library_call("printf", (nodes.Filter(form, "string", [], [], None, None), given), scope)

    def _call(self, node: nodes.Call, scope: Scope) -> None:
        if isinstance(scope, LibraryScope) and self.call_in_library(node, scope):
            return None
        callee, code = node.node, scope.function
        if isinstance(callee, nodes.Getattr) and self._method(callee, node, scope):
            return None
        if (recursive := recursive_loop(callee, scope)) and recursive.recursion and len(node.args) == 1:
            self.load(recursive.recursion.macro, scope)
            self.expression(node.args[0], scope)
            self.expressions((nodes.Getattr(callee, "depth", "load"), nodes.Const(None)), scope)
            return code.add(Op.CALL, 2)
        if not (isinstance(callee, nodes.Name) and callee.name in GLOBALS):
            return self.macro_call(node, scope)
        if isinstance(scope, LibraryScope) or isinstance(scope.find(callee.name), Variable):
            return self._function(callee.name, node, scope)
        # The template has a variable of the function's name, which may not be set yet.
        self.expression(callee, scope)
        code.add(Op.IS, "method")
        own = code.jump(Op.JUMP_UNLESS)
        self._function(callee.name, node, scope)
        end = code.jump(Op.JUMP)
        code.place(own)
        self.macro_call(node, scope)
        code.place(end)
        return None

    def macro_call(self, node: nodes.Call, scope: Scope, make_caller: Callable[[], None] | None = None) -> None:
        code = scope.function
        self.expressions((node.node, *node.args), scope)
        if node.dyn_kwargs:
            self.library_call("spread", (_dict_node(node.kwargs), node.dyn_kwargs), scope)
        else:
            self.expression(_dict_node(node.kwargs) if node.kwargs or make_caller else nodes.Const(None), scope)
        if make_caller:
            code.add_text("caller")
            make_caller()
            code.add(Op.PUT)
        code.add(Op.CALL, len(node.args))

    def _method(self, callee: nodes.Getattr, node: nodes.Call, scope: Scope) -> bool:
        name, form = callee.attr, constant(callee.node, scope)
        if name == "format" and isinstance(form, str):
            values = {str(index): item for index, item in enumerate(node.args)}
            values |= {keyword.key: keyword.value for keyword in node.kwargs}
            self._with_values(values, formats.braces(form, values), scope)
        elif name == "format":
            self.library_call("braces", (callee.node, nodes.List(node.args), _dict_node(node.kwargs)), scope)
        elif name in _LACKED_METHODS:
            self.lack(f"the method {name!r}", scope)
        elif name in _CHANGING_METHODS:
            self.fail(f"the method {name!r} is unsafe: a template can't change a list or a dict", scope)
        elif f"method_{name}" not in library():
            return False
        elif node.kwargs and name not in _METHODS_WITH_KEYWORDS:
            self.fail(f"the method {name} takes no named arguments", scope)
        else:
            self.library_call(f"method_{name}", [callee.node, *node.args], scope, node.kwargs)
        return True

    def _function(self, name: str, node: nodes.Call, scope: Scope) -> None:
        form = constant(node.args[0], scope) if len(node.args) == 1 and not node.kwargs else UNKNOWN
        if name == "strftime_now" and isinstance(form, str):
            self.expression(formats.strftime(form), self.library_scope(scope.function, {}))
        elif name in ("dict", "namespace"):
            self._mapping(name, node, scope)
        elif name == "range" and not node.kwargs and 1 <= len(node.args) <= 3:
            bounds = node.args if len(node.args) > 1 else [nodes.Const(0), *node.args]
            self.expressions([*bounds, nodes.Const(1)][:3], scope)
            scope.function.add(Op.RANGE)
        elif name == "range":
            self.fail("wrong arguments for range", scope)
        elif f"function_{name}" in library():
            self.library_call(f"function_{name}", node.args, scope, node.kwargs)
        else:
            self.lack(f"the function {name!r}", scope)

    def _mapping(self, kind: str, node: nodes.Call, scope: Scope) -> None:
        if len(node.args) > 1:
            return self.fail(f"wrong arguments for {kind}", scope)
        if node.dyn_kwargs:
            given = node.args[0] if node.args else nodes.Dict([])
            return self.library_call(f"spread_{kind}", (given, _dict_node(node.kwargs), node.dyn_kwargs), scope)
        if node.args:
            self.library_call(f"new_{kind}", node.args, scope)
        else:
            scope.function.add(Op.MAPPING, kind)
        for keyword in node.kwargs:
            self.put(keyword.key, Argument(keyword.value, scope), scope, in_namespace=kind == "namespace")
        return None

    def put(self, name: str, value: Meaning, scope: Scope, *, in_namespace: bool) -> None:
        """Into the mapping on the stack, which stays there."""
        if in_namespace and name.startswith("_"):
            return self.fail(f"a namespace can't hold {name!r}, which starts with an underscore", scope)
        scope.function.add_text(name)
        self.load(value, scope)
        return scope.function.add(Op.PUT)


def _may_spread(node: nodes.Filter | nodes.Test | nodes.Call) -> bool:
    """Whether it calls a macro, `dict` or `namespace`, which take named arguments from `**`."""
    if not (isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name)):
        return False
    return node.node.name in ("dict", "namespace") or node.node.name not in (*GLOBALS, "loop")


def _keywords(node: nodes.Filter | nodes.Test) -> list[nodes.Keyword]:
    """Jinja declares them as pairs."""
    return [keyword for keyword in node.iter_child_nodes(only=("kwargs",)) if isinstance(keyword, nodes.Keyword)]


def _dict_node(keywords: Sequence[nodes.Keyword]) -> nodes.Dict:
    return nodes.Dict([nodes.Pair(nodes.Const(keyword.key), keyword.value) for keyword in keywords])
