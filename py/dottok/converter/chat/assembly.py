"""Instructions to bytes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from dottok.converter.chat.instructions import STRING_END, TABLES, VERSION, Op, named_operand, varint
from dottok.converter.chat.parsing import BrokenTemplateError

#: A few constructs compile their parts twice, so nesting them could take any time.
INSTRUCTION_COUNT_MAX = 2**18


class Label:
    """A place in a function's code."""


class Function:
    def __init__(self, program: Program, parameter_count: int, outer: Function | None = None) -> None:
        self.program = program
        self.index = len(program.functions)
        program.functions.append(self)
        self.parameter_count = self.slot_count = parameter_count
        #: The function whose slots this one may read.
        self.outer = outer
        self._items: list[bytes | Label | tuple[Op, Label]] = []

    def new_slot(self) -> int:
        self.slot_count += 1
        return self.slot_count - 1

    def add(self, op: Op, operand: int | str = 0) -> None:
        self.program.instruction_count += 1
        if self.program.instruction_count > INSTRUCTION_COUNT_MAX:
            self.program.instruction_count = 0
            raise BrokenTemplateError(f"it is over the limit of {INSTRUCTION_COUNT_MAX:,} instructions")
        number = named_operand(op, operand) if isinstance(operand, str) else operand
        if op in (Op.CHANGE_CASE, Op.LOOK_UP):
            self.program.tables.add(TABLES[number])
        self._items.append(bytes([op]) + (varint(number) if op.has_operand else b""))

    def add_text(self, text: str, op: Op = Op.TEXT) -> None:
        self.add(op, self.program.strings.setdefault(text, len(self.program.strings)))

    def add_literal(self, tree: bytes) -> None:
        self._items.append(bytes([Op.LITERAL]) + tree)

    def jump(self, op: Op, label: Label | None = None) -> Label:
        label = label or Label()
        self._items.append((op, label))
        return label

    def place(self, label: Label) -> Label:
        self._items.append(label)
        return label

    def fail_always(self, message: str) -> None:
        """Replaces whatever code it has."""
        self._items = []
        self.add_text(message.encode(errors="replace").decode())
        self.add(Op.FAIL, "raised")

    def to_bytes(self) -> bytes:
        code = self._code()
        return b"".join(map(varint, (self.parameter_count, self.slot_count - self.parameter_count, len(code)))) + code

    def _code(self) -> bytes:
        # A longer jump moves others, which may then grow too. None ever shrinks, so this ends.
        pieces = [b"" if isinstance(item, (Label, tuple)) else item for item in self._items]
        while True:
            offset, ends, places = 0, [], {}
            for item, piece in zip(self._items, pieces, strict=True):
                offset += len(piece)
                ends.append(offset)
                if isinstance(item, Label):
                    places[item] = offset
            settled = [
                bytes([item[0]]) + varint(abs(places[item[1]] - end)) if isinstance(item, tuple) else piece
                for item, piece, end in zip(self._items, pieces, ends, strict=True)
            ]
            if settled == pieces:
                return b"".join(pieces)
            pieces = settled


@dataclass
class Program:
    template_count: int
    strings: dict[str, int]
    functions: list[Function] = field(default_factory=list)
    #: The names of the Unicode tables that it reads.
    tables: set[str] = field(default_factory=set)
    #: The names that it looks for among the request's variables.
    variables: set[str] = field(default_factory=set)
    instruction_count: int = 0

    @classmethod
    def of_templates(cls, names: Iterable[str]) -> Program:
        """With an empty function for each template."""
        strings = {name: index for index, name in enumerate(names)}
        program = cls(len(strings), strings)
        for _ in strings:
            Function(program, 0)
        return program

    def to_bytes(self) -> bytes:
        header = b"".join(map(varint, (VERSION, self.template_count, len(self.functions))))
        functions = b"".join(function.to_bytes() for function in self.functions)
        return header + functions + b"".join(text.encode() + STRING_END for text in self.strings)
