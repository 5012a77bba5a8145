"""Reads the JSON files beside this module, which scripts/generate_unicode_data.py writes."""

import json
from functools import cache
from importlib.resources import files
from itertools import accumulate

from dottok.format.tables import CodePointSet


@cache
def _load_file(file: str) -> dict[str, dict[str, str]]:
    content: dict[str, dict[str, str]] = json.loads((files(__package__) / f"{file}.json").read_bytes())
    return content


def load_group(file: str, group: str) -> dict[str, str]:
    """A group's entries by name, still packed."""
    return _load_file(file)[group]


@cache
def load_set(file: str, group: str, name: str) -> CodePointSet:
    return CodePointSet(tuple(accumulate(int(step, 16) for step in load_group(file, group)[name].split())))


def load_sets(file: str, group: str) -> dict[str, CodePointSet]:
    return {name: load_set(file, group, name) for name in load_group(file, group)}


@cache
def load_mapping(file: str, name: str) -> dict[int, str]:
    """Code points and their replacements."""
    entries = ([int(point, 16) for point in entry.split()] for entry in load_group(file, "mappings")[name].split(","))
    return {point: "".join(map(chr, replacement)) for point, *replacement in entries}
