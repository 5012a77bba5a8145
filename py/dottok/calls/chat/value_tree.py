"""Python values as the value tree of docs/chat-format.md."""

from __future__ import annotations

import dataclasses
import numbers
import struct
from collections.abc import Mapping
from typing import Any

from dottok.engine.values import utf8
from dottok.errors import TokError
from dottok.prompts import Trusted

VERSION = b"\x01"
DEPTH_MAX = 200
NONE, FALSE, TRUE, INTEGER, FLOAT, STRING, TRUSTED, LIST, TUPLE, DICT, OPAQUE, HUGE = range(12)

_sized = struct.Struct("<BI").pack
_CONSTANTS = {None: bytes([NONE]), False: bytes([FALSE]), True: bytes([TRUE])}
#: Keys and roles are most of a conversation's strings.
_COMMON = {
    word: _sized(STRING, len(word)) + word.encode()
    for word in ("role", "content", "system", "user", "assistant", "type", "text", "name", "description", "function")
}


def number_bytes(number: float) -> bytes:
    if isinstance(number, int) and -(2**63) <= number < 2**63:
        return struct.pack("<Bq", INTEGER, number)
    try:
        text = repr(number).encode()
    except ValueError:
        raise TokError("an integer has more digits than Python will print; pass it as a str") from None
    nearest = number if isinstance(number, float) else float(text)
    return struct.pack("<BdI", FLOAT if isinstance(number, float) else HUGE, nearest, len(text)) + text


def tree_bytes(value: object) -> bytes:
    pieces = [VERSION]
    try:
        _write(value, pieces, DEPTH_MAX)
    except RecursionError:
        raise TokError("the messages, tools or variables are nested too deeply, or hold themselves") from None
    except struct.error:
        raise TokError("the input is over the limit of 1 GiB: split it") from None
    return b"".join(pieces)


def _write(value: Any, pieces: list[bytes], depth_left: int) -> None:
    kind = type(value)
    if depth_left < 0:
        raise RecursionError
    if kind is dict:
        pieces.append(_sized(DICT, len(value)))
        for pair in value.items():
            for item in pair:
                # Plain strings are written here, because a call for each would take as long as the rest.
                if type(item) is not str:
                    _write(item, pieces, depth_left - 1)
                elif len(item) < 16 and item in _COMMON:
                    pieces.append(_COMMON[item])
                else:
                    data = utf8(item)
                    pieces += _sized(STRING, len(data)), data
    elif kind is list or kind is tuple:
        pieces.append(_sized(LIST if kind is list else TUPLE, len(value)))
        for item in value:
            _write(item, pieces, depth_left - 1)
    elif isinstance(value, str):
        data = utf8(str.__str__(value))
        pieces += _sized(TRUSTED if isinstance(value, Trusted) else STRING, len(data)), data
    elif value is None or kind is bool:
        pieces.append(_CONSTANTS[value])
    elif kind is int or kind is float:
        pieces.append(number_bytes(value))
    elif (simpler := plain_value(value)) is not value:
        _write(simpler, pieces, depth_left - (not isinstance(simpler, (dict, list, tuple))))
    else:
        name = utf8(kind.__name__)
        pieces += _sized(OPAQUE, len(name)), name


def plain_value(value: Any) -> Any:
    """One level of an object as the JSON type that `transformers` makes of it; or else the object itself."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (list, tuple)):
        return list(value) if isinstance(value, list) else tuple(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if callable(getattr(value, "model_dump", None)):
        return value.model_dump()
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return value.item()
    return value
