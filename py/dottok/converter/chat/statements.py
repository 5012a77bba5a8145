"""Statements to instructions, with the scopes that Jinja's own compiler gives them."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import idtracking, nodes
from jinja2.compiler import find_undeclared

from dottok.converter.chat.applications import Applications
from dottok.converter.chat.assembly import Function, Label
from dottok.converter.chat.constants import branches, constant
from dottok.converter.chat.instructions import Op
from dottok.converter.chat.library_calls import name_node
from dottok.converter.chat.parsing import is_generation
from dottok.converter.chat.scopes import Argument, LibraryScope, Recursion, Scope, Slot, TemplateScope, Variable

#: They follow a macro's parameters, in this order.
_SPECIAL_PARAMETERS = ("caller", "kwargs", "varargs")
#: The text of a block, for its filter. No template can spell this name.
_BLOCK = "<block>"


@dataclass
class _Loop:
    start: Label
    end: Label
    #: Of the blocks inside it that are being compiled. Each keeps a value on the stack.
    capture_count: int = 0


class Statements(Applications):
    _loop: _Loop | None = None

    def template(self, tree: nodes.Template, function: Function) -> None:
        scope = TemplateScope(function)
        scope.symbols.analyze_node(tree)
        self._block(tree.body, scope)
        self._return_none(scope)

    def statements(self, body: Sequence[nodes.Node], scope: Scope) -> None:
        for statement in body:
            self._statement(statement, scope)
            if _always_returns([statement], scope):
                break

    def _statement(self, node: nodes.Node, scope: Scope) -> None:
        code = scope.function
        match node:
            case nodes.If():
                self._if(node, scope)
            case nodes.Assign():
                assert isinstance(node.node, nodes.Expr)
                self._assign(node.target, Argument(node.node, scope), scope)
            case nodes.Break() | nodes.Continue():
                assert self._loop
                for _ in range(self._loop.capture_count):
                    code.add(Op.RELEASE)
                    code.add(Op.POP)
                code.jump(
                    *(Op.JUMP, self._loop.end) if isinstance(node, nodes.Break) else (Op.JUMP_BACK, self._loop.start)
                )
            case _ if isinstance(scope, TemplateScope):
                self._template_statement(node, scope)
            case nodes.ExprStmt(node=nodes.Expr() as result):
                self.expression(result, scope)
                code.add(Op.RETURN)
            case nodes.For(iter=nodes.Expr() as source):
                self.expression(source, scope)
                code.add(Op.LOOP)
                self._rounds(node, scope)

    def _template_statement(self, node: nodes.Node, scope: TemplateScope) -> None:
        code = scope.function
        match node:
            case nodes.Output():
                for item in node.nodes:
                    self.printed(item, scope)
                    code.add(Op.EMIT)
            case nodes.For():
                self._for(node, scope)
            case nodes.AssignBlock():
                self._filtered_block(node, scope.inner(node))
                self._store(node.target, scope)
            case nodes.FilterBlock():
                self._filtered_block(node, scope.inner(node))
                code.add(Op.EXPECT, "string")
                code.add(Op.EMIT)
            case nodes.Macro():
                self._macro(node, scope)
                code.add(Op.STORE, scope.slot(node.name).number)
            case nodes.CallBlock():
                self._call_block(node, scope)
            case nodes.With():
                inner = scope.inner(node)
                self._enter(node.body, inner)
                for target, value in zip(node.targets, node.values, strict=True):
                    self._assign(target, Argument(value, scope), inner)
                self.statements(node.body, inner)
            case nodes.Scope():
                self._block(node.body, scope.inner(node))
            case nodes.ScopedEvalContextModifier() if constant(node.options[0].value, scope) is False:
                self.statements(node.body, scope)
            case nodes.Extends() | nodes.Include() | nodes.Import() | nodes.FromImport():
                self.fail("a chat template can't load another", scope)
            case _:
                self.lack(f"the statement {'block' if isinstance(node, nodes.Block) else 'autoescape'!r}", scope)

    def _block(self, body: Sequence[nodes.Node], scope: TemplateScope) -> None:
        self._enter(body, scope)
        self.statements(body, scope)

    def _enter(self, body: Sequence[nodes.Node], scope: TemplateScope) -> None:
        """Gives the names that the frame assigns to the values that they have until then."""
        set_first = _set_first(body) if scope.symbols.stores else set()
        for name in sorted(scope.symbols.stores):
            start = scope.start(name)
            if start == idtracking.VAR_LOAD_PARAMETER or name in set_first:
                continue
            if start == idtracking.VAR_LOAD_UNDEFINED:
                scope.function.add(Op.CONSTANT, "undefined")
            else:
                is_alias = start == idtracking.VAR_LOAD_ALIAS
                self.load(scope.parent.find(name) if is_alias and scope.parent else Variable(name), scope)
            scope.function.add(Op.STORE, scope.slot(name).number)

    def _return_none(self, scope: Scope) -> None:
        self.constant(None, scope)
        scope.function.add(Op.RETURN)

    def _if(self, node: nodes.If, scope: Scope) -> None:
        code, end = scope.function, Label()
        cases = list(branches(node, scope))
        for index, (test, body) in enumerate(cases):
            if test is None:
                self.statements(body, scope)
                break
            self.expression(test, scope)
            otherwise = code.jump(Op.JUMP_UNLESS)
            self.statements(body, scope)
            if cases[index + 1 :] != [(None, [])] and not _always_returns(body, scope):
                code.jump(Op.JUMP, end)
            code.place(otherwise)
        code.place(end)

    def _assign(self, target: nodes.Node, value: Argument | Slot, scope: Scope) -> None:
        if not isinstance(target, nodes.NSRef):
            self.load(value, scope)
            return self._store(target, scope)
        self.load(scope.find(target.name), scope)
        scope.function.add(Op.EXPECT, "namespace")
        self.put(target.attr, value, scope, in_namespace=True)
        return scope.function.add(Op.POP)

    def _store(self, target: nodes.Node, scope: Scope) -> None:
        """Assigns the value on the stack."""
        if isinstance(target, nodes.Name):
            scope.function.add(Op.STORE, scope.slot(target.name).number)
        elif isinstance(target, nodes.Tuple):
            scope.function.add(Op.UNPACK, len(target.items))
            for item in target.items:
                self._store(item, scope)
        else:
            self._assign(target, self.hold(scope), scope)

    def _captured(self, body: Sequence[nodes.Node], scope: TemplateScope) -> None:
        """Leaves the body's text on the stack."""
        loop = self._loop or _Loop(Label(), Label())
        scope.function.add(Op.CAPTURE)
        loop.capture_count += 1
        self.statements(body, scope)
        loop.capture_count -= 1
        scope.function.add(Op.RELEASE)

    def _filtered_block(self, node: nodes.AssignBlock | nodes.FilterBlock, scope: TemplateScope) -> None:
        self._enter(node.body, scope)
        self._captured(node.body, scope)
        if node.filter is not None:
            scope.symbols.declare_parameter(_BLOCK)
            scope.function.add(Op.STORE, scope.slot(_BLOCK).number)
            self.expression(_applied_to_block(node.filter), scope)

    def _call_block(self, node: nodes.CallBlock, scope: TemplateScope) -> None:
        if is_generation(node):
            inner = scope.inner(node)
            self._enter(node.body, inner)
            self._captured(node.body, inner)
            scope.function.add(Op.GENERATION)
        else:
            self.macro_call(node.call, scope, lambda: self._macro(node, scope))
        scope.function.add(Op.EMIT)

    def _macro(self, node: nodes.Macro | nodes.CallBlock, scope: TemplateScope) -> None:
        """Leaves the macro on the stack."""
        names = [parameter.name for parameter in node.args]
        function = Function(scope.function.program, len(names), scope.function)
        function.slot_count += len(_SPECIAL_PARAMETERS)
        inner = scope.inner(node, function)
        special = find_undeclared(node.body, _SPECIAL_PARAMETERS) - set(names)
        for index, name in enumerate([*names, *_SPECIAL_PARAMETERS]):
            if index < len(names) or name in special:
                inner.bind_parameter(name, index)
        self._enter([*node.defaults, *node.body], inner)
        required_count = len(names) - len(node.defaults)
        for index, default in enumerate(node.defaults, required_count):
            function.add(Op.LOAD, index)
            function.add(Op.CONSTANT, "missing")
            function.add(Op.SAME)
            given = function.jump(Op.JUMP_UNLESS)
            self._assign(node.args[index], Argument(default, inner), inner)
            function.place(given)
        self._captured(node.body, inner)
        function.add(Op.RETURN)
        scope.function.add_text(" ".join([*names, *(special & {"caller"})]))
        scope.function.add(Op.INTEGER, 4 * required_count + 2 * ("varargs" in special) + ("kwargs" in special))
        scope.function.add(Op.MACRO, function.index)

    def _for(self, node: nodes.For, scope: TemplateScope) -> None:
        assert isinstance(node.iter, nodes.Expr)
        if not node.recursive:
            self.expression(node.iter, scope)
            return self._loop_over(node, scope)
        # The whole loop is a macro of the items and the depth.
        code = scope.function
        function = Function(code.program, 2, code)
        recursion = Recursion(Slot(code, code.new_slot()), Slot(function, 1))
        function.add(Op.CAPTURE)
        function.add(Op.LOAD, 0)
        self._loop_over(node, scope, function, recursion)
        function.add(Op.RELEASE)
        function.add(Op.RETURN)
        self.expressions((nodes.Const(None), nodes.Const(0)), scope)
        code.add(Op.MACRO, function.index)
        code.add(Op.DUPLICATE)
        code.add(Op.STORE, recursion.macro.number)
        self.expressions((node.iter, nodes.Const(0), nodes.Const(None)), scope)
        code.add(Op.CALL, 2)
        return code.add(Op.EMIT)

    def _loop_over(
        self,
        node: nodes.For,
        scope: TemplateScope,
        function: Function | None = None,
        recursion: Recursion | None = None,
    ) -> None:
        """Over the value on the stack."""
        code = function or scope.function
        body = TemplateScope(code, scope)
        body.recursion = recursion
        has_loop = node.recursive or bool(find_undeclared(node.body, ("loop",)))
        if has_loop:
            body.symbols.declare_parameter("loop")
        body.symbols.analyze_node(node, for_branch="body")
        if isinstance(node.test, nodes.Expr):
            self.generator(self._loop_filter(node, node.test, scope, code), nodes.Const(None), body)
        code.add(Op.LOOP)
        if has_loop:
            code.add(Op.DUPLICATE)
            code.add(Op.STORE, body.slot("loop").number)
        if has_loop and any(each.attr == "changed" for each in node.find_all(nodes.Getattr)):
            code.add(Op.MAPPING, "namespace")
            body.changes = self.hold(body)
        # As in Jinja, `else` runs unless a round has reached the end of the body.
        needs_else = self.held(nodes.Const(True), body) if node.else_ else None
        self._rounds(node, body, needs_else)
        if needs_else:
            self.load(needs_else, body)
            end = code.jump(Op.JUMP_UNLESS)
            self._block(node.else_, scope.inner(node, code, for_branch="else"))
            code.place(end)

    def _loop_filter(self, node: nodes.For, test: nodes.Expr, scope: TemplateScope, outer: Function) -> Function:
        step = Function(outer.program, 2, outer)
        inner = scope.inner(node, step, for_branch="test")
        self._assign(node.target, Slot(step, 0), inner)
        self.expression(test, inner)
        dropped = step.jump(Op.JUMP_UNLESS)
        assert isinstance(node.target, nodes.Expr)
        self.expression(node.target, inner)
        step.add(Op.RETURN)
        step.place(dropped)
        step.add(Op.CONSTANT, "missing")
        step.add(Op.RETURN)
        return step

    def _rounds(self, node: nodes.For, scope: Scope, needs_else: Slot | None = None) -> None:
        """Takes the cursor on the stack through the body."""
        code, outer = scope.function, self._loop
        self._loop = _Loop(code.place(Label()), code.jump(Op.NEXT))
        self._store(node.target, scope)
        if isinstance(scope, TemplateScope):
            self._enter(node.body, scope)
        self.statements(node.body, scope)
        if needs_else:
            self.constant(False, scope)
            code.add(Op.STORE, needs_else.number)
        code.jump(Op.JUMP_BACK, self._loop.start)
        code.place(self._loop.end)
        code.add(Op.POP)
        self._loop = outer


def _always_returns(body: Sequence[nodes.Node], scope: Scope) -> bool:
    return isinstance(scope, LibraryScope) and any(
        isinstance(node, nodes.ExprStmt)
        or (isinstance(node, nodes.If) and all(_always_returns(taken, scope) for _, taken in branches(node, scope)))
        for node in body
    )


def _set_first(body: Sequence[nodes.Node]) -> set[str]:
    """The names that the first statement to mention them only sets."""
    found: set[str] = set()
    seen: set[str | None] = set()
    for node in body:
        names = [getattr(each, "name", None) for each in node.find_all((nodes.Name, nodes.NSRef, nodes.Macro))]
        target = node.target if isinstance(node, (nodes.Assign, nodes.AssignBlock)) else None
        if isinstance(node, nodes.Macro):
            found |= {node.name} - seen
        elif isinstance(target, nodes.Name) and names.count(target.name) == 1:
            found |= {target.name} - seen
        seen.update(names)
    return found


def _applied_to_block(node: nodes.Expr | None) -> nodes.Expr:
    if not isinstance(node, nodes.Filter):
        return name_node(_BLOCK)
    applied = copy.copy(node)
    applied.node = _applied_to_block(node.node)
    return applied
