"""Says which functions of a build have grown, by building it again from the commit that last accepted the report."""

import io
import subprocess
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from dottok import TokError

from . import ROOT
from .compiling import compile_with_names
from .functions import function_sizes
from .report import REPORT_PATH
from .variants import Variant

_FUNCTIONS_SHOWN = 10


def explain(variants: dict[str, Variant]) -> None:
    if not variants:
        return
    with tempfile.TemporaryDirectory() as folder:
        commit = _unpack_accepted_sources(Path(folder))
        for name, variant in variants.items():
            try:
                now = function_sizes(compile_with_names(ROOT, variant))
                before = Counter[str]()
                if commit is None:
                    print(f"\n{name}: the largest functions, in raw bytes; without git's history none can be compared")
                else:
                    before = function_sizes(compile_with_names(Path(folder), variant))
                    print(f"\n{name}: functions that grew since {commit}, in raw bytes")
            except TokError as error:
                print(f"\n{name}: its functions can't be compared. {error}")
                continue
            print(*changes(before, now), sep="\n", flush=True)


def changes(before: Counter[str], now: Counter[str]) -> Iterator[str]:
    grown, shrunk = now - before, before - now
    for name, growth in grown.most_common(_FUNCTIONS_SHOWN):
        yield f"{growth:>+9,}  {name} ({f'{before[name]:,} to {now[name]:,}' if before[name] else 'new'})"
    if rest := grown.most_common()[_FUNCTIONS_SHOWN:]:
        yield f"{sum(growth for _, growth in rest):>+9,}  {len(rest)} others"
    if shrunk:
        yield f"{-shrunk.total():>+9,}  {len(shrunk)} that shrank, or were renamed or inlined"
    if not grown:
        yield "  None did: the compiler, or the features that this row stands for, have changed."


def _unpack_accepted_sources(folder: Path) -> str | None:
    """Returns the commit's name."""

    def git(*arguments: str | Path) -> bytes:
        return subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True).stdout

    try:
        commit = git("log", "-1", "--format=%h", "--", REPORT_PATH).decode().strip()
        zipfile.ZipFile(io.BytesIO(git("archive", "--format=zip", commit, "build.zig", "zig"))).extractall(folder)
    except (OSError, subprocess.CalledProcessError):
        return None
    return commit
