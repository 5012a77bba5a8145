"""Reads RWKV's vocabulary: on each line an id, its bytes as a Python literal, and their count."""

from __future__ import annotations

import ast
import re

from dottok.converter import spec
from dottok.errors import TokError
from dottok.format.alphabets import bytes_to_chars

SOURCE = "rwkv"

_LINE = re.compile(r"""([0-9]{1,9}) (b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*") ([0-9]{1,9})[ \t]*""")
#: The models end a text with id 0, which the file leaves out. This is its name in their Hub folders.
_END_OF_TEXT = "<|rwkv_tokenizer_end_of_text|>"


def is_rwkv_vocab(text: str) -> bool:
    lines = [line for line in text[:4096].split("\n") if line.strip()][:2]
    return len(lines) == 2 and all(map(_LINE.fullmatch, lines))


def parse_rwkv_vocab(text: str) -> dict[int, bytes]:
    tokens: dict[int, bytes] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            match = _LINE.fullmatch(line)
            token = _literal(match[2]) if match else None
            if not (match and token and len(token) == int(match[3])) or int(match[1]) in tokens:
                raise TokError(
                    f"line {number} is not a new id, a token and its size ({line[:40]!r}); it is cut or damaged"
                )
            tokens[int(match[1])] = token
    return tokens


def read_rwkv_vocab(text: str) -> spec.Spec:
    """The longest token wins, again and again."""
    tokens = {id: bytes_to_chars(token) for id, token in parse_rwkv_vocab(text).items()}
    result = spec.Spec(
        source=SOURCE,
        model=spec.LengthMax(tokens=tokens),
        pre_tokenizer=[spec.BytesToChars()],
        decoder=[spec.CharsToBytes(), spec.Fuse()],
    )
    if 0 not in tokens:
        result.added_tokens.append(spec.AddedToken(0, _END_OF_TEXT, special=True))
        result.special_tokens["eos_token"] = _END_OF_TEXT
    return result


def _literal(spelled: str) -> bytes | None:
    if "\\" not in spelled:
        return spelled.removeprefix("b")[1:-1].encode()
    try:
        value: str | bytes = ast.literal_eval(spelled)
        return value.encode() if isinstance(value, str) else value
    except (SyntaxError, ValueError):
        return None
