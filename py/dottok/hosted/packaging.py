"""`dottok package --to npm` without Zig: the models go into a copy of the installed runtime, with its modules."""

import json
import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import dottok_host

from dottok.cli import packaging
from dottok.cli.options import source_options
from dottok.cli.terminal import escaped
from dottok.errors import TokError
from dottok.hosted.refusals import check_source, needs_python
from dottok.packaging.models import load_models
from dottok.packaging.npm import install_command
from dottok.packaging.output import drafting_folder
from dottok.packaging.sources import copy_licenses


def package_options(command: ArgumentParser) -> None:
    packaging.package_options(command)


def package(arguments: Namespace) -> None:
    if arguments.to != "npm":
        raise needs_python(f"a package for {arguments.to}")
    if arguments.features is not None:
        raise needs_python("--features compiles the modules anew, and so")
    if arguments.platforms is not None:
        raise TokError("a package for npm is the same on every platform: leave out --platforms")
    if not arguments.output:
        raise TokError("a package needs a place to write to")
    for source in arguments.sources:
        check_source(source, arguments.follow)
    name = _ask_host("name", {"name": arguments.name, "folder": os.path.abspath(arguments.output)})

    with drafting_folder(arguments.output) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as folder:
        models = load_models(arguments.sources, **source_options(arguments))
        files = [{"name": model.name, "file": os.path.join(folder, model.name)} for model in models]
        for model in models:
            Path(folder, model.name).write_bytes(model.data)
        usage = _ask_host("write", {"name": name, "root": os.fspath(draft), "models": files})
        copy_licenses(draft)
    sizes = ", ".join(f"{model.name} ({len(model.data) / 1000:,.0f} KB)" for model in models)
    report = f"Wrote {arguments.output}, with {sizes}.\n\n{install_command(Path(arguments.output))}\n\n{usage}"
    print(escaped(report, keep_layout=True), end="")


def _ask_host(step: str, job: object) -> Any:
    answer = json.loads(dottok_host.assemble(step, json.dumps(job)))
    if "error" in answer:
        raise TokError(answer["error"])
    return answer["value"]
