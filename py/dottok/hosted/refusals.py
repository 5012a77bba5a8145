"""What only the Python tool can do."""

import os

from dottok.converter.sources import OPENAI
from dottok.errors import TokError


def needs_python(what: str) -> TokError:
    return TokError(f"{what} needs the Python tool, which has the same command line: pip install dottok")


def check_source(source: str, follow: str | None) -> None:
    if follow:
        raise needs_python("--follow")
    if source.lower().startswith(OPENAI) and not os.path.exists(source):
        raise needs_python(source)
