"""What a .tok holds and which path a text takes through it, for `dottok info`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from dottok.converter.chat import compile_templates
from dottok.converter.passes.steps import BEHIND, FIRST_ONLY, SCAN_FEATURES, UNLESS_PRESENT
from dottok.converter.replies import syntax_faults
from dottok.format import (
    AddedFlag,
    Alphabet,
    Behavior,
    Container,
    Field,
    Kind,
    ModelFlag,
    ModelKind,
    Op,
    Scope,
    Setting,
    feature_names,
)
from dottok.format.added_tokens import read_entries
from dottok.format.metadata import parse_metadata
from dottok.tokenizer import Tokenizer

_PREPEND_FLAGS = {UNLESS_PRESENT: "unless present", FIRST_ONLY: "at the start only", BEHIND: "behind"}
_SCAN_OPTIONS = {1: "no contractions", 2: "trailing whitespace whole", 4: "ASCII contractions"}


def describe(data: bytes) -> dict[str, Any]:
    """Plain values that JSON can hold. A file that the core refuses raises its error."""
    tokenizer = Tokenizer.from_bytes(data)
    container = Container.from_bytes(data)
    record = container[Kind.MODEL]
    entries = sorted(read_entries(container), key=lambda entry: entry.id)
    metadata = bytes(container[Kind.METADATA])
    checked = parse_metadata(metadata)
    document = json.loads(metadata or b"{}")
    notes = document.get("notes") or document.get("warnings")
    return {
        "format_version": container.version,
        "size_bytes": len(data),
        "source": document.get("source"),
        "model": ModelKind(record[Field.KIND]).name.lower(),
        "alphabet": Alphabet(record[Field.ALPHABET]).name.lower(),
        "flags": [name.lower() for name, flag in ModelFlag.__members__.items() if record[Field.FLAGS] & flag],
        "vocab_size": record[Field.VOCAB_SIZE],
        "merges": len(container[Kind.MERGE_LEFTS]),
        "added_tokens": len(entries),
        **{
            kind.name.lower(): [_step(container, step) for step in container.steps(kind)]
            for kind in (Kind.NORMALIZER, Kind.PRE_TOKENIZER, Kind.DECODER)
        },
        "single_template": _template(container[Kind.SINGLE_TEMPLATE]),
        "pair_template": _template(container[Kind.PAIR_TEMPLATE]),
        "settings": {
            setting.name.lower(): value - 1
            for setting, value in zip(Setting, container[Kind.SETTINGS], strict=False)
            if value
        },
        "chat_templates": sorted(checked["chat_templates"]),
        **_chat(container, checked),
        "reply_faults": syntax_faults(container),
        "chat_features": tokenizer.chat_features._asdict(),
        "notes": list(map(str, notes)) if isinstance(notes, list) else [],
        "encode_features": feature_names(record[Field.ENCODE_FEATURES]),
        "decode_features": feature_names(record[Field.DECODE_FEATURES]),
        "control_tokens": {entry.name: entry.id for entry in entries if entry.flags & AddedFlag.CONTROL},
    }


def _chat(container: Container, metadata: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """A program keeps no list of what it lacks, so the templates are compiled again."""
    compiled = compile_templates(metadata["chat_templates"], metadata["special_tokens"])
    return {
        "chat_compiled": bool(container[Kind.CHAT_PROGRAM]),
        "chat_prepared": bool(container[Kind.CHAT_FACTS]),
        "chat_program_size_bytes": len(container[Kind.CHAT_PROGRAM]),
        "chat_unicode_size_bytes": len(container[Kind.CHAT_UNICODE]),
        "chat_unsupported": compiled.unsupported,
        "chat_invalid": compiled.broken,
    }


def _template(numbers: Sequence[int]) -> list[str | int]:
    return ["AB"[item] if item < len("AB") else item - len("AB") for item in numbers[::2]]


def _step(container: Container, step: Sequence[int]) -> str:
    op, scope, *arguments = step
    details = _details(container, Op(op), arguments)
    if scope:
        details.append(f"{Scope(scope).name.lower().replace('_', ' ')} token")
    return Op(op).name.lower() + (f"({', '.join(details)})" if details else "")


def _details(container: Container, op: Op, arguments: Sequence[int]) -> list[str]:
    def text(reference: int) -> str:
        return json.dumps(bytes(container.table(reference)).decode(errors="replace"), ensure_ascii=False)

    first, second, third, fourth = arguments[:4]
    match op:
        case Op.REPLACE:
            return ["regex" if first else text(second), text(third)]
        case Op.SPLIT:
            return ["regex" if first else text(second), Behavior(third).name.lower(), *["inverted"] * fourth]
        case Op.PREPEND:
            return [text(first), *(name for flag, name in _PREPEND_FLAGS.items() if second & flag)]
        case Op.JOIN_WORD if first:
            return [text(first)]
        case Op.UNICODE_FORM:
            return ["composing" if fourth else "decomposing"]
        case Op.CHARSMAP:
            return ["by grapheme" if fourth else "by longest match"]
        case Op.SCAN:
            options = [name for flag, name in _SCAN_OPTIONS.items() if fourth & flag]
            return [SCAN_FEATURES[first].removeprefix("scan_"), *([f"digits {third}"] if third else []), *options]
        case Op.FIXED_LENGTH:
            return [str(first)]
        case _:
            return []
