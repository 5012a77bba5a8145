"""`dottok package`: from models' names to something that a platform's own tools install.

Each target is the module of its name. It has `WRITES_FOLDER`, the `PLATFORMS` that it serves, and
`write(job, draft) -> Summary`; `check()`, if it needs a tool that may be missing; and `FILE_SUFFIX`, if an output
with that suffix is one file in place of the folder.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from dottok.building import gzipped_size, zig
from dottok.errors import TokError
from dottok.packaging.job import Job, Summary
from dottok.packaging.models import asked_features, choose_features, load_models
from dottok.packaging.output import drafting_file, drafting_folder
from dottok.packaging.sources import write_files, zipped
from dottok.system.progress import progress_bar
from dottok.tokenizer import FilePath

TARGETS = ("swift", "android", "jvm", "dart", "npm", "react-native", "c")


@dataclass(frozen=True)
class Package:
    job: Job
    summary: Summary

    def __str__(self) -> str:
        models = {f"{model.name}.tok": model.data for model in self.job.models}
        raw, gzipped = sum(map(len, models.values())), sum(map(gzipped_size, models.values()))
        rows = [(name, len(data), gzipped_size(data)) for name, data in models.items()]
        rows += [(f"code for {name}", len(code), gzipped_size(code)) for name, code in self.summary.code.items()]
        width = max(len(name) for name, _, _ in rows)
        _, code_raw, code_gzipped = rows[len(models)]
        return "\n".join(
            [
                f"Wrote {self.job.output}, with the features {', '.join(self.job.features)}.\n",
                self.summary.usage.strip("\n"),
                f"\n{'In KB':{width + 2}} {'raw':>9} {'gzipped':>9}",
                *(f"  {name:{width}} {size / 1000:9,.1f} {packed / 1000:9,.1f}" for name, size, packed in rows),
                f"An app for {next(iter(self.summary.code))} grows by about {(raw + code_raw) / 1000:,.0f} KB,"
                f" and its download by {(gzipped + code_gzipped) / 1000:,.0f} KB.",
            ]
        )


def package(
    sources: Sequence[FilePath],
    to: str,
    output: FilePath,
    *,
    features: str | None = None,
    platforms: str | None = None,
    name: str | None = None,
    revision: str | None = None,
    pattern: str | None = None,
    subfolder: str | None = None,
    follow: str | None = None,
) -> Package:
    """Writes `output` only if all goes well. What is quick to refuse is checked before anything slow."""
    if to not in TARGETS:
        raise TokError(f"no target named {to!r}: give one of {', '.join(TARGETS)}")
    if not sources or not os.fspath(output):
        raise TokError("a package needs at least one source, and a place to write to")
    if name is not None and to not in ("npm", "react-native"):
        raise TokError(f"a package for {to} has a fixed name: leave out --name")
    target = import_module(f"dottok.packaging.{to.replace('-', '_')}")
    # An app may download a model after its release. A page pays for every kilobyte on each visit.
    asked = asked_features(features, opens_any=to != "npm")
    chosen = _choose_platforms(platforms, to, target.PLATFORMS)
    zig.require_zig()
    if hasattr(target, "check"):
        target.check()

    is_folder = target.WRITES_FOLDER and Path(output).suffix.lower() != getattr(target, "FILE_SUFFIX", None)
    with (drafting_folder if is_folder else drafting_file)(output) as draft:
        models = load_models(sources, revision=revision, pattern=pattern, subfolder=subfolder, follow=follow)
        with progress_bar() as report:
            job = Job(models, choose_features(models, asked), Path(output), name, chosen, report)
            summary = target.write(job, draft)
        if is_folder:
            write_files(draft / "symbols", dict(summary.symbols))
        elif summary.symbols:
            with drafting_file(job.output.with_name(f"{job.output.stem}-symbols.zip")) as beside:
                beside.write_bytes(zipped(summary.symbols))
        return Package(job, summary)


def _choose_platforms(text: str | None, to: str, served: Sequence[str]) -> tuple[str, ...]:
    if text is None:
        return tuple(served)
    if not served:
        raise TokError(f"a package for {to} is the same on every platform: leave out --platforms")
    names = set(text.lower().replace(",", " ").split()) or {text}
    if unknown := sorted(names - set(served)):
        raise TokError(f"{to} has no platform named {unknown[0]!r}: give some of {', '.join(served)}")
    return tuple(name for name in served if name in names)
