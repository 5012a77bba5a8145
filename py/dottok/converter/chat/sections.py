"""The chat sections of a file, and what else in it follows from its templates."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress

from dottok.converter.chat.compiler import Compiled, compile_templates
from dottok.converter.chat.facts import facts_section
from dottok.converter.chat.parsing import BrokenTemplateError, parse
from dottok.converter.chat.probing import Prober
from dottok.converter.chat.shapes import Trial
from dottok.converter.chat.spelling import built_texts
from dottok.converter.chat.turns import Markers, Turns
from dottok.format import AddedFlag, Container, Kind, Setting
from dottok.format.added_tokens import read_entries
from dottok.format.alphabets import SPACE_MARK
from dottok.format.metadata import parse_metadata

_ADDED_KINDS = (Kind.ADDED_IDS, Kind.ADDED_FLAGS, Kind.ADDED_SIZES, Kind.ADDED_BYTES)
_PROGRAM_KINDS = (Kind.CHAT_PROGRAM, Kind.CHAT_UNICODE)


def write_program(container: Container, compiled: Compiled) -> None:
    container[Kind.CHAT_PROGRAM] = compiled.program
    container[Kind.CHAT_UNICODE] = compiled.unicode


def compile_on_the_spot(data: bytes, source: str | None) -> bytes:
    """A file with just what the chat calls read: for this Jinja source, or else for the stored templates."""
    whole = Container.from_bytes(
        data, only=(*_ADDED_KINDS, *_PROGRAM_KINDS, Kind.METADATA, Kind.SETTINGS, Kind.STOP_IDS)
    )
    metadata = parse_metadata(bytes(whole[Kind.METADATA]))
    templates = metadata["chat_templates"] if source is None else {"default": source}
    file = Container([section for section in whole.sections if section.kind in (*_ADDED_KINDS, *_PROGRAM_KINDS)])
    if source is not None or not file[Kind.CHAT_PROGRAM]:
        write_program(file, compile_templates(templates, metadata["special_tokens"]))
    _write_facts(file, _probed(templates, metadata["special_tokens"]), _stop_ids(whole))
    return file.to_bytes()


def add_program(container: Container) -> set[int]:
    """Compiles and probes the templates in the file's metadata, and warns of what the core can't run.

    Gives the ids with which they end an assistant's turn.
    """
    metadata = parse_metadata(bytes(container[Kind.METADATA]))
    templates, special_tokens = metadata["chat_templates"], metadata["special_tokens"]
    if not templates:
        return set()
    is_older = bool(container[Kind.CHAT_PROGRAM]) and not container[Kind.CHAT_FACTS]
    compiled = compile_templates(templates, special_tokens)
    for warning in compiled.warnings():
        warnings.warn(warning, stacklevel=1)
    write_program(container, compiled)
    probed = _probed(templates, special_tokens)
    _guard_built_markers(container, probed.values())
    found = _write_facts(container, probed, _stop_ids(container))
    ids = _control_ids(container)
    inside = {name for markers in found for name in markers.inside}
    if is_older:
        # Its converter took whatever followed the answer for a stop.
        wrong = {ids[name] for markers in found for name in markers.after_answer & inside} - _eos_ids(container)
        container[Kind.STOP_IDS] = [id for id in container[Kind.STOP_IDS] if id not in wrong]
    return {ids[name] for markers in found for name in markers.stops - inside}


def _probed(templates: Mapping[str, str], special_tokens: Mapping[str, object]) -> dict[str, Turns]:
    return {name: Turns(Trial(Prober(source, special_tokens))) for name, source in templates.items()}


def _write_facts(container: Container, probed: Mapping[str, Turns], stop_ids: Collection[int]) -> list[Markers]:
    ids = _control_ids(container)
    found = {name: turns.markers(ids) for name, turns in probed.items()}
    of_replies = {name: [each for each in found[name].of_replies if ids[each] not in stop_ids] for name in found}
    container[Kind.CHAT_FACTS] = facts_section({name: turns.trial for name, turns in probed.items()}, of_replies)
    return list(found.values())


def _guard_built_markers(container: Container, probed: Collection[Turns]) -> None:
    """Makes control tokens of the added ones that a template puts together, and so doesn't spell in its source."""
    texts = [text for turns in probed for text in turns.texts()]
    for turns in probed:
        with suppress(BrokenTemplateError, RecursionError):
            texts += built_texts(parse(turns.trial.prober.source))
    whole = "\0".join(dict.fromkeys(texts))
    container[Kind.ADDED_FLAGS] = [
        flags | AddedFlag.CONTROL.value if _looks_like_marker(entry.name) and entry.name in whole else flags
        for flags, entry in zip(container[Kind.ADDED_FLAGS], read_entries(container), strict=True)
    ]


def _looks_like_marker(name: str) -> bool:
    """Some vocabularies add words, numbers or runs of punctuation, which a template writes by chance."""
    kinds = {char.isalnum() for char in name if not char.isspace() and char != SPACE_MARK}
    return len(kinds) == 2


def _control_ids(container: Container) -> dict[str, int]:
    return {entry.name: entry.id for entry in read_entries(container) if entry.flags & AddedFlag.CONTROL}


def _eos_ids(container: Container) -> set[int]:
    return {number - 1 for number in container[Kind.SETTINGS][Setting.EOS_ID : Setting.EOS_ID + 1] if number}


def _stop_ids(container: Container) -> set[int]:
    return {*container[Kind.STOP_IDS], *_eos_ids(container)}
