"""A .tok as the source: the same tokenizer, written again, with its chat templates compiled."""

from dottok.converter.chat import add_program
from dottok.converter.passes.entries import is_spelled_in
from dottok.converter.replies import add_syntax
from dottok.converter.writer.settings import write_stop_ids
from dottok.engine.core import Core
from dottok.format import AddedFlag, Container, Kind
from dottok.format.added_tokens import read_entries
from dottok.format.layouts import compacted
from dottok.format.metadata import parse_metadata, updated_metadata


def rewrite(data: bytes, chat_template: str | None = None, reply_edges: object = None) -> bytes:
    Core(data)
    container = Container.from_bytes(data)
    if chat_template is not None:
        _replace_templates(container, chat_template)
    write_stop_ids(container, add_program(container))
    add_syntax(container, reply_edges)
    return compacted(container).to_bytes()


def _replace_templates(container: Container, source: str) -> None:
    """The added tokens that the new one spells become control tokens. None stops being one."""
    data = bytes(container[Kind.METADATA])
    parse_metadata(data)
    container[Kind.METADATA] = updated_metadata(data, {"chat_templates": {"default": source}})
    container[Kind.ADDED_FLAGS] = [
        flags | AddedFlag.CONTROL.value if is_spelled_in([source], entry.name) else flags
        for flags, entry in zip(container[Kind.ADDED_FLAGS], read_entries(container), strict=True)
    ]
