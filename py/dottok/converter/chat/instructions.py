"""The numbers of docs/chat-format.md. They are permanent, and zig/chat has the same."""

from enum import IntEnum

VERSION = 1
#: Ends each of the program's strings. UTF-8 never has this byte.
STRING_END = b"\xff"
OPERAND_MAX = 2**28 - 1
#: How many frames out an instruction can reach.
OUTER_DEPTH_MAX = 4


class Op(IntEnum):
    # These have an operand.
    CONSTANT = 0
    INTEGER = 1
    TEXT = 2
    LOAD = 3
    LOAD_OUTER = 4
    STORE = 5
    VARIABLE = 6
    JUMP = 7
    JUMP_BACK = 8
    JUMP_UNLESS = 9
    AND = 10
    OR = 11
    NEXT = 12
    LIST = 13
    TUPLE = 14
    MAPPING = 15
    UNPACK = 16
    MACRO = 17
    INVOKE = 18
    CALL = 19
    FAIL = 20
    IS = 21
    EXPECT = 22
    ARITHMETIC = 23
    COMPARE = 24
    VIEW = 25
    STRING = 26
    STRIP = 27
    AFFIX = 28
    CHANGE_CASE = 29
    LOOK_UP = 30
    # These have none.
    RETURN = 31
    POP = 32
    DUPLICATE = 33
    LITERAL = 34
    NOW = 35
    EMIT = 36
    CAPTURE = 37
    RELEASE = 38
    GENERATION = 39
    NOT = 40
    SAME = 41
    EQUAL = 42
    CONTAINS = 43
    TRUNCATE = 44
    LENGTH = 45
    ITEM = 46
    SLICE = 47
    PUT = 48
    RANGE = 49
    LOOP = 50
    GENERATOR = 51
    COLLECT = 52
    SORT = 53
    CONCATENATE = 54
    JOIN = 55
    SPLIT = 56
    SPLIT_LINES = 57
    JSON = 58
    READ_JSON = 59

    @property
    def has_operand(self) -> bool:
        return self < Op.RETURN


_KINDS = (
    "undefined none boolean method integer float huge string list tuple range keys values items dict namespace macro "
    "generator loop opaque safe"
)
#: A case mapping takes three tables: how far the first character moves, and any second and third character.
_TABLES = "printing casing lower lower2 lower3 upper upper2 upper3 title title2 title3 classes digits"
TABLES = _TABLES.split()

_CHOICES = {
    Op.CONSTANT: "undefined none false true missing method",
    Op.MAPPING: "dict namespace",
    Op.FAIL: "raised unsupported",
    Op.ARITHMETIC: "+ - * / // %",
    Op.VIEW: "keys values items",
    Op.STRING: "plain safe soft escaped repr",
    Op.AFFIX: "start end",
    Op.CHANGE_CASE: _TABLES,
    Op.LOOK_UP: _TABLES,
}
_SETS = {Op.IS: _KINDS, Op.EXPECT: _KINDS, Op.COMPARE: "less equal greater", Op.STRIP: "start end"}


def named_operand(op: Op, names: str) -> int:
    """The number of one choice, or the bits of several members of a set."""
    if op in _CHOICES:
        return _CHOICES[op].split().index(names)
    return sum(1 << _SETS[op].split().index(name) for name in names.split())


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)
