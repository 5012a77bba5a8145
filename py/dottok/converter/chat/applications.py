"""Filters, tests, methods and calls. Most are a macro of the library; here is what takes more than that."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from jinja2 import nodes

from dottok.converter.chat import formats
from dottok.converter.chat.constants import UNKNOWN, constant, is_simple, resolved
from dottok.converter.chat.expressions import GLOBALS, recursive_loop
from dottok.converter.chat.instructions import Op
from dottok.converter.chat.library_calls import call_node, name_node
from dottok.converter.chat.parsing import environment, library
from dottok.converter.chat.scopes import Argument, LibraryScope, Meaning, Scope, TemplateScope, Variable
from dottok.converter.chat.spreading import MACRO_COUNT_MAX, Spreading, dict_node, keywords_of, without_literal_spreads

_FILTER_ALIASES = {"d": "default", "e": "escape", "count": "length"}
_COMPARING_TESTS = {"==": "eq", "eq": "eq", "equalto": "eq", "!=": "ne", "ne": "ne", "<": "lt", "lt": "lt", "in": "in"}
_COMPARING_TESTS |= {"lessthan": "lt", "<=": "lteq", "le": "lteq", ">": "gt", "gt": "gt", "greaterthan": "gt"}
_COMPARING_TESTS |= {">=": "gteq", "ge": "gteq"}
_SELECTING_FILTERS = ("select", "reject", "selectattr", "rejectattr")
_METHODS_WITH_KEYWORDS = ("split", "rsplit", "splitlines", "expandtabs")
_CHANGING_METHODS = ("append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "sort", "update")
_LACKED_METHODS = ("casefold", "encode", "isidentifier", "maketrans", "translate")


class Applications(Spreading):
    def application(self, node: nodes.Filter | nodes.Test | nodes.Call | nodes.Mod | nodes.Pow, scope: Scope) -> None:
        try:
            if isinstance(node, nodes.Pow):
                self.library_call("power", (node.left, node.right), scope)
            elif isinstance(node, nodes.Mod):
                self._modulo(node.left, node.right, scope)
            elif isinstance(node, nodes.Call):
                self._call(without_literal_spreads(node), scope)
            elif (plain := without_literal_spreads(node)).name == "format" and isinstance(plain, nodes.Filter):
                self._format_filter(plain, scope)
            elif plain.dyn_args:
                self.with_plain_arguments(plain, scope)
            elif isinstance(plain, nodes.Filter):
                self._filter(plain, scope)
            else:
                self._test(plain, scope)
        except formats.WrongFormatError as error:
            self.fail(str(error), scope)
        except formats.UnsupportedFormatError as error:
            self.lack(str(error), scope)

    def _filter(self, node: nodes.Filter, scope: Scope) -> None:
        assert node.node
        name, arguments = _FILTER_ALIASES.get(node.name, node.name), [node.node, *node.args]
        if f"filter_{name}" in library():
            self.built_in(f"filter_{name}", [node.node], node, scope)
        elif node.dyn_kwargs:
            self.lack(f"** for the filter {name!r}", scope)
        elif name in _SELECTING_FILTERS or name == "map":
            self._transform(name, arguments, keywords_of(node), scope)
        elif name == "attr":
            self.built_in("attribute", [node.node], node, scope)
        elif name in environment().filters:
            self.lack(f"the filter {name!r}", scope)
        else:
            self.fail(f"no filter is named {name!r}", scope)

    def _test(self, node: nodes.Test, scope: Scope) -> None:
        name, is_plain = node.name, not (node.kwargs or node.dyn_kwargs)
        if name in _COMPARING_TESTS and len(node.args) == 1 and is_plain:
            self.expression(nodes.Compare(node.node, [nodes.Operand(_COMPARING_TESTS[name], node.args[0])]), scope)
        elif name in ("filter", "test") and not node.args and is_plain:
            known = sorted(environment().filters if name == "filter" else environment().tests)
            names = nodes.Dict([nodes.Pair(nodes.Const(each), nodes.Const(None)) for each in known])
            self.expression(nodes.Compare(node.node, [nodes.Operand("in", names)]), scope)
        elif f"test_{name}" in library():
            self.built_in(f"test_{name}", [node.node], node, scope)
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
        elif self.uses.loose_formats and not isinstance(scope, LibraryScope):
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

    def _format_filter(self, node: nodes.Filter, scope: Scope) -> None:
        assert node.node
        form, keywords = node.node, keywords_of(node)
        given: nodes.Expr = dict_node(keywords) if keywords else nodes.Tuple(node.args, "load")
        if node.dyn_args or node.dyn_kwargs:
            scope = self._with_arguments(form, node, scope)
            form, given = name_node("subject"), call_node("format_arguments", name_node("values"), name_node("named"))
        elif node.args and keywords:
            return self.fail("format takes either plain or named arguments", scope)
        if isinstance(constant(form, scope), str):
            return self._modulo(form, given, scope)
        return self.library_call("printf", (nodes.Filter(form, "string", [], [], None, None), given), scope)

    def _with_arguments(self, subject: nodes.Expr, node: nodes.Filter | nodes.Call, scope: Scope) -> LibraryScope:
        """Computes the `subject`, a tuple of the plain `values` and a dict of the `named` ones, under those names."""
        is_constant = constant(subject, scope) is not UNKNOWN
        names: dict[str, Meaning] = {"subject": Argument(subject, scope) if is_constant else self.held(subject, scope)}
        names["values"] = self.positional(node, scope)
        self.named(node, scope)
        return self.library_scope(scope.function, {**names, "named": self.hold(scope)})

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
            has_arguments = node.args or node.kwargs or node.dyn_args or node.dyn_kwargs
            if self.uses.joiners and isinstance(scope, TemplateScope) and not has_arguments:
                return self.library_call("called", [callee], scope)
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
        self.expressions([node.node] if node.dyn_args else [node.node, *node.args], scope)
        values = self.positional(node, scope) if node.dyn_args else None
        if node.kwargs or node.dyn_kwargs or make_caller:
            self.named(node, scope)
        else:
            self.constant(None, scope)
        if make_caller:
            code.add_text("caller")
            make_caller()
            code.add(Op.PUT)
        if values is None:
            return code.add(Op.CALL, len(node.args))
        named = self.hold(scope)
        # `unpack` leaves the first item on top.
        reverse = nodes.Getitem(name_node("values"), nodes.Slice(None, None, nodes.Const(-1)), "load")
        backwards = self.held(reverse, self.library_scope(code, {"values": values}))

        def call_with(count: int) -> None:
            self.load(backwards, scope)
            code.add(Op.UNPACK, count)
            self.load(named, scope)
            code.add(Op.CALL, count)

        return self.by_count(values, MACRO_COUNT_MAX, call_with, scope)

    def _method(self, callee: nodes.Getattr, node: nodes.Call, scope: Scope) -> bool:
        name, subject = callee.attr, callee.node
        if name == "format":
            self._format_method(subject, node, scope)
        elif name == "format_map" and len(node.args) == 1:
            self._format_method(subject, nodes.Call(callee, [], [], None, node.args[0]), scope)
        elif name == "cycle":
            self._with_items("loop_cycle", Argument(subject, scope), node, scope)
        elif name == "changed" and (state := _changes(subject, scope)):
            self._with_items("loop_changed", state, node, scope)
        elif name in ("next", "reset") and self.uses.cyclers:
            self.built_in(f"cycler_{name}", [subject], node, scope)
        elif name in _LACKED_METHODS or name == "changed":
            self.lack(f"the method {name!r}", scope)
        elif name in _CHANGING_METHODS:
            self.fail(f"the method {name!r} is unsafe: a template can't change a list or a dict", scope)
        elif f"method_{name}" not in library():
            return False
        elif node.kwargs and name not in _METHODS_WITH_KEYWORDS:
            self.fail(f"the method {name} takes no named arguments", scope)
        elif node.dyn_args:
            self.with_plain_arguments(node, scope)
        else:
            self.built_in(f"method_{name}", [subject], node, scope)
        return True

    def _with_items(self, name: str, subject: Meaning | None, node: nodes.Call, scope: Scope) -> None:
        """Calls a macro of the library with any number of plain arguments, as one tuple."""
        if node.kwargs or node.dyn_kwargs:
            return self.fail(f"wrong arguments for {name.partition('_')[2]}", scope)
        names: dict[str, Meaning] = {} if subject is None else {"subject": subject}
        names["items"] = self.positional(node, scope)
        return self.library_call(name, list(map(name_node, names)), self.library_scope(scope.function, names))

    def _format_method(self, subject: nodes.Expr, node: nodes.Call, scope: Scope) -> None:
        form = constant(subject, scope)
        values = {str(index): item for index, item in enumerate(node.args)}
        values |= {keyword.key: keyword.value for keyword in node.kwargs}
        if not isinstance(form, str):
            arguments = [name_node("subject"), name_node("values"), name_node("named")]
            return self.library_call("braces", arguments, self._with_arguments(subject, node, scope))
        if node.dyn_args or node.dyn_kwargs:
            scope = self._with_arguments(subject, node, scope)
            values = {
                name: call_node("argument_at", name_node("values"), nodes.Const(int(name)))
                if name.isdecimal()
                else call_node("argument_named", name_node("named"), nodes.Const(name))
                for name in formats.brace_names(form)
            }
        return self._with_values(values, formats.braces(form, values), scope)

    def _function(self, name: str, node: nodes.Call, scope: Scope) -> None:
        is_plain = not (node.kwargs or node.dyn_kwargs)
        form = constant(node.args[0], scope) if len(node.args) == 1 and is_plain else UNKNOWN
        if name == "cycler":
            self._with_items("new_cycler", None, node, scope)
        elif node.dyn_args:
            self.with_plain_arguments(node, scope)
        elif name == "strftime_now" and isinstance(form, str):
            self.expression(formats.strftime(form), self.library_scope(scope.function, {}))
        elif name in ("dict", "namespace"):
            self._mapping(name, node, scope)
        elif name == "range" and is_plain and 1 <= len(node.args) <= 3:
            bounds = node.args if len(node.args) > 1 else [nodes.Const(0), *node.args]
            self.expressions([*bounds, nodes.Const(1)][:3], scope)
            scope.function.add(Op.RANGE)
        elif name == "range":
            self.fail("wrong arguments for range", scope)
        elif f"function_{name}" in library():
            self.built_in(f"function_{name}", [], node, scope)
        else:
            self.lack(f"the function {name!r}", scope)

    def _mapping(self, kind: str, node: nodes.Call, scope: Scope) -> None:
        if len(node.args) > 1:
            return self.fail(f"wrong arguments for {kind}", scope)
        if node.dyn_kwargs:
            inner = self._with_arguments(nodes.Const(None), node, scope)
            source = nodes.Getitem(name_node("values"), nodes.Const(0), "load") if node.args else nodes.Dict([])
            return self.library_call(f"spread_{kind}", (source, name_node("named")), inner)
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


def _changes(node: nodes.Expr, scope: Scope) -> Meaning | None:
    """What `changed` remembers, if this is a loop's own `loop`."""
    is_loop = isinstance(node, nodes.Name) and node.name == "loop"
    return scope.owner("loop").changes if is_loop and isinstance(scope, TemplateScope) else None
