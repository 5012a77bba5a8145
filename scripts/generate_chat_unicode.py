"""Freezes the running Python's Unicode data as the tables that chat programs read.

python scripts/generate_chat_unicode.py
"""

import json
import sys
import unicodedata
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

OUTPUT = Path(__file__).parents[1] / "py" / "dottok" / "converter" / "chat" / "unicode.json"


def casing(char: str) -> int:
    """2 if a final sigma looks past the character, else 1 if it is cased. Only that rule shows Python's own sets."""
    if (char + "Σ").lower().endswith("ς"):
        return 1
    return 2 if ("A" + char + "Σ").lower().endswith("ς") else 0


def classes(char: str) -> int:
    """As library/strings.jinja reads it."""
    numeric = 6 if char.isdecimal() else 4 if char.isdigit() else 2 * char.isnumeric()
    case = 1 if char.islower() else 2 if char.isupper() else 3 * char.istitle()
    return char.isalpha() + numeric + 16 * case


def case_tables(name: str, change: Callable[[str], str]) -> dict[str, Callable[[str], int]]:
    def zigzag_distance(char: str) -> int:
        distance = ord(change(char)[0]) - ord(char)
        return 2 * distance if distance >= 0 else -2 * distance - 1

    return {
        name: zigzag_distance,
        f"{name}2": lambda char: ord(change(char)[1:2] or "\0"),
        f"{name}3": lambda char: ord(change(char)[2:3] or "\0"),
    }


TABLES: dict[str, Callable[[str], int]] = {
    "printing": lambda char: 1 if char.isprintable() else 2,
    "casing": casing,
    **case_tables("lower", str.lower),
    **case_tables("upper", str.upper),
    **case_tables("title", str.title),
    "classes": classes,
    "digits": lambda char: unicodedata.decimal(char, -1) + 1,
}


def runs(value_of: Callable[[str], int]) -> list[int]:
    groups = groupby(map(value_of, map(chr, range(sys.maxunicode + 1))))
    return [number for value, group in groups for number in (len(list(group)), value)]


def main() -> None:
    rows = [f'"{name}":{json.dumps(runs(value_of), separators=(",", ":"))}' for name, value_of in TABLES.items()]
    OUTPUT.write_text(f'{{"version":"{unicodedata.unidata_version}","tables":{{\n' + ",\n".join(rows) + "\n}}\n")


if __name__ == "__main__":
    main()
