"""The program's place in a file."""

from __future__ import annotations

import warnings

from dottok.converter.chat.compiler import Compiled, compile_templates
from dottok.converter.chat.turns import end_of_turn
from dottok.format import AddedFlag, Container, Kind
from dottok.format.added_tokens import read_entries
from dottok.format.metadata import parse_metadata


def write_program(container: Container, compiled: Compiled) -> None:
    container[Kind.CHAT_PROGRAM] = compiled.program
    container[Kind.CHAT_UNICODE] = compiled.unicode


def add_program(container: Container) -> set[int]:
    """Compiles the templates in the file's metadata, and warns of what the core can't run.

    Gives the id with which the default template ends an assistant's turn, if there is one.
    """
    metadata = parse_metadata(bytes(container[Kind.METADATA]))
    if not metadata["chat_templates"]:
        return set()
    compiled = compile_templates(metadata["chat_templates"], metadata["special_tokens"])
    for warning in compiled.warnings():
        warnings.warn(warning, stacklevel=1)
    alone = Container()
    write_program(alone, compiled)
    write_program(container, compiled)
    controls = {entry.name: entry.id for entry in read_entries(container) if entry.flags & AddedFlag.CONTROL}
    ending = end_of_turn(alone.to_bytes(), controls)
    return set() if ending is None else {controls[ending]}
