"""`dottok convert`."""

from __future__ import annotations

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from dottok.cli.chat import read_template
from dottok.cli.options import SOURCE, add_output, add_source_options, source_options
from dottok.cli.terminal import escaped
from dottok.cli.text_input import read_json
from dottok.errors import TokError


def convert_options(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=SOURCE)
    add_output(command, "OUT.tok")
    add_source_options(command)
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    command.add_argument(
        "--special", metavar="NAME[=ID]", help="a rank file's special tokens; without an id, the next one", **names
    )
    command.add_argument("--control", metavar="NAME", help="more tokens that untrusted text must not produce", **names)
    command.add_argument("--chat-template", metavar="FILE", help="Jinja to store in place of the model's own")
    command.add_argument("--reply-edges", metavar="FILE", help="JSON for what replies hold and the template doesn't")


def convert(arguments: Namespace) -> None:
    import dottok

    template, edges = arguments.chat_template, arguments.reply_edges
    for path in filter(None, (template, edges)):
        if all(map(os.path.exists, (path, arguments.output))) and os.path.samefile(path, arguments.output):
            raise TokError(f"{arguments.output} is also an input; write to another file")
    data = dottok.convert(
        arguments.source,
        arguments.output,
        chat_template=template and read_template(template),
        reply_edges=None if edges is None else read_json(edges),
        control=arguments.control,
        special_tokens=_special_tokens(arguments.special),
        **source_options(arguments),
    )
    report = f"Wrote {escaped(arguments.output)}: {len(data):,} bytes"
    print(report, file=sys.stdout if os.path.isfile(arguments.output) else sys.stderr)


def _special_tokens(words: list[str]) -> dict[str, int | None]:
    tokens: dict[str, int | None] = {}
    for word in words:
        numbered = re.fullmatch(r"(.+)=(-?[0-9]{1,30})", word, re.DOTALL)
        name = numbered[1] if numbered else word
        if name in tokens:
            raise TokError(f"--special names {name!r} twice")
        tokens[name] = int(numbered[2]) if numbered else None
    return tokens
