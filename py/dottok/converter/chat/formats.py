"""Constant format strings, as expressions that join their pieces. Arguments are named `0`, `1`... or by keyword."""

from __future__ import annotations

import re
import string
from collections.abc import Collection, Iterator

from jinja2 import nodes

from dottok.converter.chat.library_calls import call_node, name_node

_PRINTF = re.compile(r"%(?:\(([^()]*)\))?([-0 +#]*)([0-9]*)(?:\.([0-9]+))?(.?)", re.DOTALL)
_SPECIFICATION = re.compile(r"(?:(.)?([<>^]))?(0)?([0-9]*)(?:\.([0-9]+))?([sdf]?)", re.DOTALL)
_TIME = re.compile(r"%(-?.?)", re.DOTALL)
_TIME_SHORTHANDS = {"F": "%Y-%m-%d", "T": "%H:%M:%S", "X": "%H:%M:%S", "R": "%H:%M", "D": "%m/%d/%y", "x": "%m/%d/%y"}
_TIME_SHORTHANDS |= {"c": "%a %b %e %H:%M:%S %Y", "r": "%I:%M:%S %p", "h": "%b", "n": "\n", "t": "\t", "z": "", "Z": ""}
_TIME_CODES = {*"YymdeHIMSfjpbBaAuw%", "-d", "-m", "-H", "-I", "-M", "-S"}


class WrongFormatError(Exception):
    """Python refuses it too."""


class UnsupportedFormatError(Exception):
    pass


def _joined(pieces: Iterator[nodes.Expr | str]) -> nodes.Expr:
    items = [nodes.Const(piece) if isinstance(piece, str) else piece for piece in pieces if piece != ""]
    return nodes.Concat([*items, *[nodes.Const("")] * (2 - len(items))])


def _const(text: str | None) -> nodes.Const:
    return nodes.Const(int(text) if text else None)


def _padded(text: nodes.Expr, width: str, align: str, fill: str) -> nodes.Expr:
    return call_node("padded", text, _const(width), nodes.Const(align), nodes.Const(fill)) if width else text


def printf_keys(form: str) -> list[str | None]:
    """For each value that the format takes, its key in a dict, if it has one."""
    return [match[1] for match in _PRINTF.finditer(form) if match[0] != "%%"]


def printf(form: str) -> nodes.Expr:
    """For `form % values`, with the values in the order of `printf_keys`."""

    def pieces() -> Iterator[nodes.Expr | str]:
        start = count = 0
        for match in _PRINTF.finditer(form):
            yield form[start : match.start()]
            start = match.end()
            _, flags, width, precision, conversion = match.groups()
            if match[0] == "%%":
                yield "%"
                continue
            value: nodes.Expr = name_node(str(count))
            count += 1
            if not conversion or conversion not in "srdiufFaceEgGoxX*hlL.":
                raise WrongFormatError(f"the format {match[0]!r} is wrong")
            if conversion in "sr":
                value = call_node("cut" if conversion == "s" else "cut_repr", value, _const(precision))
            elif set(flags) - set("-0") or conversion not in "diuf" or (precision and conversion != "f"):
                raise UnsupportedFormatError(f"the format {match[0]!r}")
            else:
                value = (
                    call_node("fixed", value, _const(precision or "6"))
                    if conversion == "f"
                    else call_node("whole", value)
                )
            has_zeros = "0" in flags and "-" not in flags and conversion not in "sr"
            yield _padded(value, width, "=" if has_zeros else "<" if "-" in flags else ">", "0" if has_zeros else " ")
        yield form[start:]

    return _joined(pieces())


def brace_names(form: str) -> list[str]:
    """The names of the arguments that `form.format(...)` reads."""
    try:
        fields = [field for _, field, _, _ in string.Formatter().parse(form) if field is not None]
    except ValueError as error:
        raise WrongFormatError(str(error)) from None
    written = [str(int(field)) if field.isdecimal() else field for field in fields if field]
    return [*written, *map(str, range(fields.count("")))]


def braces(form: str, names: Collection[str]) -> nodes.Expr:
    """For `form.format(...)` with arguments of these names."""

    def pieces() -> Iterator[nodes.Expr | str]:
        count, is_numbered = 0, False
        for literal, field, specification, conversion in string.Formatter().parse(form):
            yield literal
            if field is None:
                continue
            if not re.fullmatch(r"\w*", field, re.ASCII) or conversion == "a":
                raise UnsupportedFormatError(f"the format field {field!r}")
            name = str(int(field)) if field.isdigit() else field or str(count)
            count += not field
            is_numbered |= field.isdigit()
            if name not in names or (count and is_numbered) or conversion not in (None, "r", "s"):
                raise WrongFormatError(f"the format {form!r} doesn't fit its arguments")
            value: nodes.Expr = name_node(name)
            if conversion:
                value = call_node("cut" if conversion == "s" else "cut_repr", value, nodes.Const(None))
            yield _specified(value, specification) if specification else value

    try:
        return _joined(pieces())
    except ValueError as error:
        raise WrongFormatError(str(error)) from None


def _specified(value: nodes.Expr, specification: str) -> nodes.Expr:
    match = _SPECIFICATION.fullmatch(specification)
    if not match or (match[5] and match[6] == "d"):
        raise UnsupportedFormatError(f"the format {specification!r}")
    fill, align, zero, width, precision, code = match.groups()
    options = (code, align, fill or zero or " ", bool(zero), int(width or 0))
    return call_node("specified", value, _const(precision), *map(nodes.Const, options))


def strftime(form: str) -> nodes.Expr:
    def pieces(text: str) -> Iterator[nodes.Expr | str]:
        for index, piece in enumerate(_TIME.split(text)):
            if index % 2 == 0:
                yield piece
            elif piece in _TIME_SHORTHANDS:
                yield from pieces(_TIME_SHORTHANDS[piece])
            elif piece in _TIME_CODES:
                yield call_node("time_field", nodes.Const(piece))
            else:
                raise UnsupportedFormatError(f"the time format '%{piece}'")

    return _joined(pieces(form))
