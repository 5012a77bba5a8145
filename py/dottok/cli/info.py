"""`dottok info`."""

from __future__ import annotations

import json
import re
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from dottok import Tokenizer
from dottok.cli.loading import open_named
from dottok.cli.options import TOKENIZER, add_source_options
from dottok.cli.terminal import escaped
from dottok.editing.describe import describe

_LABEL_WIDTH = 17
_LINE_WIDTH = 110
#: Models have thousands of numbered spares, such as <unused0>. A longer run than this shows only its ends.
_RUN_SHOWN_WHOLE = 4


def info_options(command: ArgumentParser) -> None:
    command.add_argument("tokenizer", metavar="SOURCE", nargs="?", help=TOKENIZER)
    add_source_options(command)
    command.set_defaults(backend="native")
    command.add_argument("--json", action="store_true", help="print everything, as JSON")


def info(arguments: Namespace) -> None:
    tokenizer = open_named(arguments)
    facts = describe(tokenizer.to_bytes())
    if arguments.json:
        print(json.dumps(facts, indent=2))
        return

    origin = f", from {facts['source']}" if facts["source"] else ""
    merges = [f"{facts['merges']:,} merges"] if facts["merges"] else []
    rows = {
        "file": f"{facts['size_bytes']:,} bytes, format {facts['format_version']}{origin}",
        "model": ", ".join([facts["model"], f"{facts['alphabet']} alphabet", *facts["flags"]]),
        "vocabulary": ", ".join([f"{facts['vocab_size']:,} ids", *merges, f"{facts['added_tokens']:,} added"]),
        "normalizer": " -> ".join(facts["normalizer"]),
        "pre-tokenizer": " -> ".join(facts["pre_tokenizer"]),
        "decoder": " -> ".join(facts["decoder"]),
        "single template": _template(tokenizer, facts["single_template"]),
        "pair template": _template(tokenizer, facts["pair_template"]),
        "settings": ", ".join(f"{name}={value}" for name, value in facts["settings"].items()),
        "chat templates": _chat_templates(facts),
        "chat features": ", ".join(name for name, is_there in facts["chat_features"].items() if is_there),
        "to encode": ", ".join(facts["encode_features"]),
        "to decode": ", ".join(["decode", *facts["decode_features"]]),
        "control tokens": ", ".join(_control_tokens(facts["control_tokens"])),
    }
    for label, value in rows.items():
        lines = textwrap.wrap(
            escaped(value), _LINE_WIDTH - _LABEL_WIDTH, break_long_words=False, break_on_hyphens=False
        )
        print(f"{label:<{_LABEL_WIDTH}}" + f"\n{'':<{_LABEL_WIDTH}}".join(lines or ["none"]))
    print_notes(facts)


def print_notes(facts: dict[str, Any]) -> None:
    for note in facts["notes"]:
        print(f"note: {escaped(note)}")


def _chat_templates(facts: dict[str, Any]) -> str:
    if not facts["chat_templates"]:
        return ""
    size = f"{facts['chat_program_size_bytes']:,} bytes, and {facts['chat_unicode_size_bytes']:,} of Unicode tables"
    state = f"compiled, {size}" if facts["chat_compiled"] else "not compiled: run dottok convert OLD.tok -o NEW.tok"
    if facts["chat_compiled"] and not facts["chat_prepared"]:
        state += "; for prepare_chat and replies outside Python, run dottok convert OLD.tok -o NEW.tok"
    lacks = [f"the core can't run {', '.join(names)} in {name}" for name, names in facts["chat_unsupported"].items()]
    faults = [f"{name} is not valid Jinja ({reason})" for name, reason in facts["chat_invalid"].items()]
    faults += [f"{fault}: convert with --reply-edges" for fault in facts["reply_faults"]]
    return "; ".join([f"{', '.join(facts['chat_templates'])} ({state})", *lacks, *faults])


def _template(tokenizer: Tokenizer, items: list[str | int]) -> str:
    return " ".join(item if isinstance(item, str) else tokenizer.id_to_token(item) or str(item) for item in items)


def _control_tokens(ids: dict[str, int]) -> Iterable[str]:
    for _, group in groupby(ids, key=lambda name: re.sub("[0-9]+", "0", name)):
        shown = [f"{name}={ids[name]}" for name in group]
        yield from shown if len(shown) <= _RUN_SHOWN_WHOLE else [f"{shown[0]} ... {shown[-1]} ({len(shown):,} such)"]
