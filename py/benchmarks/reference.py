"""The reference library's answers, as one digest for each document. They are slow to get, so they are kept."""

import json
from pathlib import Path

from .cache import cached_path
from .peers import REFERENCE
from .processes import run_alone
from .vocabularies import source_path


def ids_path(model: str, documents: Path) -> Path:
    """Where `expected(..., decoded=True)` leaves the ids that it decoded."""
    return cached_path("reference", (model, documents.name, REFERENCE.version), ".npz")


def expected(model: str, inputs: list[Path], *, decoded: bool = False) -> list[list[str]]:
    kept = {path: cached_path("reference", (model, path.name, REFERENCE.version, decoded), ".json") for path in inputs}
    if missing := [path for path in kept if not kept[path].exists()]:
        ids = [ids_path(model, path) for path in missing if decoded]
        job = {"task": "expect", "file": source_path(model), "inputs": missing, "ids": ids}
        answers = run_alone(REFERENCE, job, len(missing))
        for path, answer in zip(missing, answers, strict=True):
            kept[path].write_text(json.dumps(answer["digests"]))
    return [json.loads(kept[path].read_text()) for path in inputs]
