"""Makes text from a tokenizer file safe to show: a token can hold a terminal's escape sequences."""

from __future__ import annotations

import sys

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_LINE_AND_DIRECTION_MARKS = [*range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {point: chr(point).encode("unicode_escape").decode() for point in _CONTROLS + _LINE_AND_DIRECTION_MARKS}
_ESCAPES_BUT_LAYOUT = {point: escape for point, escape in _ESCAPES.items() if chr(point) not in "\n\t"}


def escaped(text: str, *, keep_layout: bool = False) -> str:
    """The text with its control characters spelled out; `keep_layout` spares line feeds and tabs."""
    return text.translate(_ESCAPES_BUT_LAYOUT if keep_layout else _ESCAPES)


def tell(kind: str, message: str) -> None:
    print(f"dottok: {kind}: {escaped(message)}", file=sys.stderr)
