"""The three ways in which a token's name maps to its stored text."""

from __future__ import annotations

from dottok.format import Alphabet

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_TO_CHAR = {byte: 0x100 + index for index, byte in enumerate(_HIDDEN)}
# A hidden byte's own character is no part of the alphabet: it maps out of Latin-1, so that encoding it fails.
_CHAR_TO_BYTE = {char: byte for byte, char in _BYTE_TO_CHAR.items()} | dict.fromkeys(_HIDDEN, 0xFFFD)

#: The bytes that UTF-8 text can have.
UTF8_BYTES = (*range(0xC0), *range(0xC2, 0xF5))

SPACE_MARK = "▁"
_SWAP = str.maketrans(" " + SPACE_MARK, SPACE_MARK + " ")


def bytes_to_chars(data: bytes) -> str:
    """The bytes spelled in GPT-2's byte-level characters."""
    return data.decode("latin-1").translate(_BYTE_TO_CHAR)


def chars_to_bytes(name: str) -> bytes | None:
    """The bytes that a name spells, or None if it has any other character."""
    try:
        return name.translate(_CHAR_TO_BYTE).encode("latin-1")
    except UnicodeEncodeError:
        return None


def swap(text: str) -> str:
    return text.translate(_SWAP)


def stored_text(name: str, alphabet: Alphabet) -> bytes | None:
    """None if the alphabet cannot spell the name."""
    if alphabet == Alphabet.BYTES:
        return chars_to_bytes(name)
    return (swap(name) if alphabet == Alphabet.SWAPPED else name).encode()
