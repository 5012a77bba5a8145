"""The reference library's answers, as one digest for each document. They are slow to get, so they are kept."""

import hashlib
import json
from pathlib import Path

from . import documents
from .cache import cached_path
from .peers import REFERENCE
from .processes import run_alone
from .vocabularies import source_path


def ids_path(model: str, input_path: Path) -> Path:
    """Where `expected(..., decoded=True)` leaves the ids that it decoded."""
    return cached_path("reference", (model, input_path.name, REFERENCE.version), ".npz")


def expected(model: str, inputs: list[Path], *, decoded: bool = False) -> list[list[str]]:
    """They are kept by document, because several measures share theirs."""
    kept = cached_path("reference", (model, REFERENCE.version, decoded), ".json")
    digests = json.loads(kept.read_text()) if kept.exists() else {}
    keys = {path: [hashlib.sha1(text).hexdigest()[:16] for text in documents.load(path)] for path in inputs}

    def is_known(path: Path) -> bool:
        return all(key in digests for key in keys[path]) and (not decoded or ids_path(model, path).exists())

    if missing := [path for path in keys if not is_known(path)]:
        ids = [ids_path(model, path) for path in missing if decoded]
        job = {"task": "expect", "file": source_path(model), "inputs": missing, "ids": ids}
        for path, answer in zip(missing, run_alone(REFERENCE, job, len(missing)), strict=True):
            digests.update(zip(keys[path], answer["digests"], strict=True))
        partial = kept.with_suffix(".partial")
        partial.write_text(json.dumps(digests))
        partial.replace(kept)
    return [[digests[key] for key in keys[path]] for path in inputs]
