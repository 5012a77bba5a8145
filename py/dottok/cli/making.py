"""`dottok convert`, `build` and `playground`, whose work is done elsewhere."""

from __future__ import annotations

import os
import re
import sys
from argparse import Namespace

from dottok.cli.terminal import escaped
from dottok.errors import TokError


def convert(arguments: Namespace) -> None:
    import dottok

    data = dottok.convert(
        arguments.source,
        arguments.output,
        pattern=arguments.pattern,
        control=arguments.control,
        special_tokens=_special_tokens(arguments.special),
        revision=arguments.revision,
    )
    report = f"Wrote {escaped(arguments.output)}: {len(data):,} bytes"
    print(report, file=sys.stdout if os.path.isfile(arguments.output) else sys.stderr)


def build(arguments: Namespace) -> None:
    from dottok.building import build as build_binary

    print(
        build_binary(
            arguments.output,
            files=arguments.files,
            features=arguments.features,
            target=arguments.target,
            simd=not arguments.no_simd,
        )
    )


def playground(arguments: Namespace) -> None:
    from dottok.playground import serve

    serve(arguments.files, port=arguments.port)


def _special_tokens(words: list[str]) -> dict[str, int | None]:
    tokens: dict[str, int | None] = {}
    for word in words:
        numbered = re.fullmatch(r"(.+)=(-?[0-9]{1,30})", word, re.DOTALL)
        name = numbered[1] if numbered else word
        if name in tokens:
            raise TokError(f"--special names {name!r} twice")
        tokens[name] = int(numbered[2]) if numbered else None
    return tokens
