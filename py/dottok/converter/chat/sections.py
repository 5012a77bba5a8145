"""The program's place in a file."""

from __future__ import annotations

import warnings

from dottok.converter.chat.compiler import Compiled, compile_templates
from dottok.converter.chat.turns import end_of_turn
from dottok.format import AddedFlag, Container, Kind
from dottok.format.added_tokens import read_entries
from dottok.format.metadata import parse_metadata

_ADDED_KINDS = (Kind.ADDED_IDS, Kind.ADDED_FLAGS, Kind.ADDED_SIZES, Kind.ADDED_BYTES)


def write_program(container: Container, compiled: Compiled) -> None:
    container[Kind.CHAT_PROGRAM] = compiled.program
    container[Kind.CHAT_UNICODE] = compiled.unicode


def compile_on_the_spot(data: bytes, source: str | None) -> bytes:
    """A file with just what the chat calls read: for this Jinja source, or else for the stored templates."""
    whole = Container.from_bytes(data, only=(*_ADDED_KINDS, Kind.METADATA))
    metadata = parse_metadata(bytes(whole[Kind.METADATA]))
    templates = metadata["chat_templates"] if source is None else {"default": source}
    file = Container([section for section in whole.sections if section.kind in _ADDED_KINDS])
    write_program(file, compile_templates(templates, metadata["special_tokens"]))
    return file.to_bytes()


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
