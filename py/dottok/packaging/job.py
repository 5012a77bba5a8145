"""What `dottok package` gives a target, and what it gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dottok.system.progress import Report


@dataclass(frozen=True)
class Model:
    #: Matches `[a-z0-9][a-z0-9._-]*`, so it is safe in a path and in a string of any language.
    name: str
    #: The `.tok`.
    data: bytes


@dataclass(frozen=True)
class Job:
    #: The first is the one that `bundled()` opens by default.
    models: tuple[Model, ...]
    features: tuple[str, ...]
    #: As the user typed it. A target writes to its draft, never here.
    output: Path
    #: The package's name, if the user gave one.
    name: str | None
    platforms: tuple[str, ...]
    report: Report


@dataclass(frozen=True)
class Summary:
    #: The lines to paste into an app.
    usage: str
    #: By platform, the code that an app carries there.
    code: Mapping[str, bytes]
    #: By path, the libraries with their symbols, for reading a crash.
    symbols: Mapping[str, bytes] = field(default_factory=dict)
