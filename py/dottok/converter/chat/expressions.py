"""Expressions to instructions. Each leaves one value on the stack."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from jinja2 import nodes

from dottok.calls.chat.value_tree import number_bytes
from dottok.converter.chat.assembly import Function, Label
from dottok.converter.chat.constants import UNKNOWN, constant, is_text, taken_branch
from dottok.converter.chat.instructions import OPERAND_MAX, OUTER_DEPTH_MAX, Op
from dottok.converter.chat.scopes import Argument, LibraryScope, Meaning, Scope, Slot, TemplateScope, Variable
from dottok.converter.chat.uses import Uses

#: The functions that every template sees.
GLOBALS = ("cycler", "dict", "joiner", "lipsum", "namespace", "raise_exception", "range", "strftime_now")
NUMBERS = "boolean integer float huge"

_ORDERS = {"lt": "less", "lteq": "less equal", "gt": "greater", "gteq": "greater equal"}
# For these, `x.name` on a dict gives the method before any key, or nothing where the sandbox hides it.
_DICT_ATTRIBUTES = dict.fromkeys(("copy", "fromkeys", "get", "items", "keys", "values"), "dict_method")
_DICT_ATTRIBUTES |= dict.fromkeys(("clear", "pop", "popitem", "setdefault", "update"), "hidden_dict_method")


class Expressions(ABC):
    def __init__(self, special_tokens: Mapping[str, str], uses: Uses) -> None:
        self.special_tokens = special_tokens
        self.uses = uses
        self.renamed: dict[str, str] = {}
        #: The constructs that the core can't run, in the order found.
        self.unsupported: dict[str, None] = {}

    @abstractmethod
    def application(self, node: nodes.Filter | nodes.Test | nodes.Call | nodes.Mod | nodes.Pow, scope: Scope) -> None:
        """Whatever may need the library."""

    @abstractmethod
    def library_call(self, name: str, arguments: Sequence[nodes.Expr], scope: Scope) -> None: ...

    def fail(self, message: str, scope: Scope) -> None:
        """Code that fails where it is reached, as Jinja does."""
        scope.function.add_text(message)
        scope.function.add(Op.FAIL, "raised")

    def lack(self, construct: str, scope: Scope) -> None:
        self.unsupported[construct] = None
        scope.function.add_text(construct)
        scope.function.add(Op.FAIL, "unsupported")

    def expressions(self, items: Iterable[nodes.Expr], scope: Scope) -> None:
        for item in items:
            self.expression(item, scope)

    def printed(self, node: nodes.Expr, scope: Scope) -> None:
        """An expression that is about to be made a string."""
        if not is_text(node, scope):
            scope.function.program.tables.add("printing")
        self.expression(node, scope)

    def expression(self, node: nodes.Expr, scope: Scope) -> None:
        code = scope.function
        if (value := constant(node, scope)) is not UNKNOWN:
            return self.constant(value, scope)
        if (chosen := taken_branch(node, scope)) is not None:
            return self.expression(chosen, scope)
        match node:
            case nodes.TemplateData(data=text):
                self.constant(text, scope)
            case nodes.Name(name=name):
                self.load(scope.find(name), scope)
            case nodes.List(items=items) | nodes.Tuple(items=items):
                self.expressions(items, scope)
                code.add(Op.LIST if isinstance(node, nodes.List) else Op.TUPLE, len(items))
            case nodes.Dict(items=pairs):
                code.add(Op.MAPPING, "dict")
                for pair in pairs:
                    self.expressions((pair.key, pair.value), scope)
                    code.add(Op.PUT)
            case nodes.CondExpr():
                self._conditional(node, scope)
            case nodes.And() | nodes.Or():
                self.expression(node.left, scope)
                end = code.jump(Op.AND if isinstance(node, nodes.And) else Op.OR)
                self.expression(node.right, scope)
                code.place(end)
            case nodes.Not():
                self.expression(node.node, scope)
                code.add(Op.NOT)
            case nodes.Neg() | nodes.Pos():
                self._signed(node, scope)
            case nodes.Filter() | nodes.Test() | nodes.Call() | nodes.Mod() | nodes.Pow():
                self.application(node, scope)
            case nodes.BinExpr():
                self.expressions((node.left, node.right), scope)
                code.add(Op.ARITHMETIC, node.operator)
            case nodes.Concat():
                self.printed(node.nodes[0], scope)
                for item in node.nodes[1:]:
                    self.printed(item, scope)
                    code.add(Op.CONCATENATE)
            case nodes.Compare():
                self._comparison(node, scope)
            case nodes.Getattr():
                self._attribute(node, scope)
            case nodes.Getitem(arg=nodes.Slice() as bounds):
                parts = (node.node, bounds.start, bounds.stop, bounds.step)
                self.expressions((part or nodes.Const(None) for part in parts), scope)
                code.add(Op.SLICE)
            case nodes.Getitem() if self.uses.groups and constant(node.arg, scope) in ("grouper", "list"):
                self.library_call("group_field", (node.node, node.arg), scope)
            case nodes.Getitem():
                self.expressions((node.node, node.arg), scope)
                code.add(Op.ITEM)
            case _:
                self.lack(f"the expression {type(node).__name__}", scope)
        return None

    def constant(self, value: str | float | None, scope: Scope) -> None:
        code = scope.function
        if value is None or isinstance(value, bool):
            code.add(Op.CONSTANT, str(value).lower())
        elif isinstance(value, str):
            if any("\ud800" <= char <= "\udfff" for char in value):
                self.lack("a string with a lone surrogate", scope)
            else:
                code.add_text(value)
        elif isinstance(value, int) and abs(value) <= OPERAND_MAX:
            if value < 0:
                code.add(Op.INTEGER, 0)
            code.add(Op.INTEGER, abs(value))
            if value < 0:
                code.add(Op.ARITHMETIC, "-")
        else:
            code.add_literal(number_bytes(value))

    def load(self, meaning: Meaning, scope: Scope) -> None:
        code = scope.function
        match meaning:
            case Argument():
                self.expression(*meaning)
            case Slot(function=function, number=index) if function is code:
                code.add(Op.LOAD, index)
            case Slot(function=function, number=index):
                distance = _distance(code, function)
                if distance > OUTER_DEPTH_MAX:
                    self.lack(f"macros nested more than {OUTER_DEPTH_MAX} deep", scope)
                else:
                    code.add(Op.LOAD_OUTER, index * OUTER_DEPTH_MAX + distance - 1)
            case Variable(name="self"):
                self.lack("the variable 'self'", scope)
            case Variable(name=name):
                code.program.variables.add(name)
                code.add_text(self.renamed.get(name, name), Op.VARIABLE)
                if name in self.special_tokens or name in GLOBALS:
                    self._default_variable(name, scope)

    def held(self, node: nodes.Expr, scope: Scope) -> Slot:
        """Computes it now, into a slot of its own."""
        self.expression(node, scope)
        return self.hold(scope)

    def hold(self, scope: Scope) -> Slot:
        slot = Slot(scope.function, scope.function.new_slot())
        scope.function.add(Op.STORE, slot.number)
        return slot

    def _default_variable(self, name: str, scope: Scope) -> None:
        code = scope.function
        code.add(Op.DUPLICATE)
        code.add(Op.IS, "undefined")
        end = code.jump(Op.JUMP_UNLESS)
        code.add(Op.POP)
        if name in self.special_tokens:
            self.constant(self.special_tokens[name], scope)
        else:
            code.add(Op.CONSTANT, "method")
        code.place(end)

    def _conditional(self, node: nodes.CondExpr, scope: Scope) -> None:
        code = scope.function
        self.expression(node.test, scope)
        otherwise = code.jump(Op.JUMP_UNLESS)
        self.expression(node.expr1, scope)
        end = code.jump(Op.JUMP)
        code.place(otherwise)
        if node.expr2 is None:
            code.add(Op.CONSTANT, "undefined")
        else:
            self.expression(node.expr2, scope)
        code.place(end)

    def _signed(self, node: nodes.Neg | nodes.Pos, scope: Scope) -> None:
        sign = -1 if isinstance(node, nodes.Neg) else 1
        if isinstance(value := constant(node.node, scope), (int, float)):
            return self.constant(sign * value, scope)
        self.expression(node.node, scope)
        scope.function.add(Op.EXPECT, NUMBERS)
        self.constant(sign, scope)
        return scope.function.add(Op.ARITHMETIC, "*")

    def _comparison(self, node: nodes.Compare, scope: Scope) -> None:
        code = scope.function
        end = Label()
        self.expression(node.expr, scope)
        for operand in node.ops:
            middle = None if operand is node.ops[-1] else self.held(operand.expr, scope)
            self.load(middle or Argument(operand.expr, scope), scope)
            if operand.op in _ORDERS:
                code.add(Op.COMPARE, _ORDERS[operand.op])
            else:
                code.add(Op.EQUAL if operand.op in ("eq", "ne") else Op.CONTAINS)
            if operand.op in ("ne", "notin"):
                code.add(Op.NOT)
            if middle:
                code.jump(Op.AND, end)
                self.load(middle, scope)
        code.place(end)

    def _attribute(self, node: nodes.Getattr, scope: Scope) -> None:
        recursive = recursive_loop(node.node, scope)
        if recursive and recursive.recursion and node.attr in ("depth", "depth0"):
            self.load(recursive.recursion.depth, scope)
            self.constant(int(node.attr == "depth"), scope)
            scope.function.add(Op.ARITHMETIC, "+")
        elif isinstance(node.node, nodes.Getattr) and node.node.attr in dir(object):
            self.fail(f"the attribute {node.node.attr!r} is unsafe", scope)
        elif node.attr in _DICT_ATTRIBUTES:
            self.library_call(_DICT_ATTRIBUTES[node.attr], (node.node, nodes.Const(node.attr)), scope)
        else:
            self.expression(nodes.Getitem(node.node, nodes.Const(node.attr), "load"), scope)


def recursive_loop(node: nodes.Expr, scope: Scope) -> TemplateScope | None:
    """The scope of the recursive loop that this is the `loop` of."""
    if isinstance(scope, LibraryScope) or not (isinstance(node, nodes.Name) and node.name == "loop"):
        return None
    owner = scope.owner("loop")
    return owner if owner.recursion else None


def _distance(inner: Function | None, outer: Function) -> int:
    assert inner, "a function reads the slot of one that doesn't enclose it"
    return 0 if inner is outer else 1 + _distance(inner.outer, outer)
