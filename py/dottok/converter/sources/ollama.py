"""Finds a model's GGUF in Ollama's local store, where it is the blob of one layer of a manifest."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from dottok.errors import TokError

_DEFAULT_PARTS = ("registry.ollama.ai", "library")
_MODEL_LAYER = "application/vnd.ollama.image.model"
#: Where the Linux service, which runs as a user of its own, keeps its models.
_SERVICE_STORES = ("/usr/share/ollama/.ollama/models", "/var/lib/ollama/.ollama/models")
_NAMES_SHOWN = 12


def model_path(name: str) -> Path:
    """`name` is `[HOST/][OWNER/]MODEL[:TAG]`, in any letter case."""
    *owners, last = name.split("/")
    model, _, tag = last.partition(":")
    parts = (*_DEFAULT_PARTS[: max(len(_DEFAULT_PARTS) - len(owners), 0)], *owners, model, tag or "latest")
    wanted = [part.lower() for part in parts]
    present = []
    for store in _stores():
        for manifest in sorted(store.glob("manifests/*/*/*/*")):
            if [part.lower() for part in manifest.parts[-4:]] == wanted:
                return _model_blob(store, manifest, name)
            host, owner, model, tag = manifest.parts[-4:]
            present.append(
                f"{host}/{owner}/{model}:{tag}".removeprefix(f"{_DEFAULT_PARTS[0]}/").removeprefix("library/")
            )
    found = f"it has {', '.join(present[:_NAMES_SHOWN])}" if present else "if it is elsewhere, set OLLAMA_MODELS"
    raise TokError(
        f"Ollama's store at {_stores()[0]} has no model {name!r} ({found}); run `ollama pull {name or 'NAME'}`"
    )


def _stores() -> list[Path]:
    if chosen := os.environ.get("OLLAMA_MODELS"):
        return [Path(os.path.expanduser(chosen))]
    return [Path(os.path.expanduser("~/.ollama/models")), *map(Path, filter(os.path.isdir, _SERVICE_STORES))]


def _model_blob(store: Path, manifest: Path, name: str) -> Path:
    again = f"run `ollama pull {name}` again"
    try:
        layers = json.loads(manifest.read_bytes())["layers"] or []
        digests = [
            re.fullmatch("sha256[:-]([0-9a-f]{64})", x["digest"]) for x in layers if x["mediaType"] == _MODEL_LAYER
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        digests = [None]
    if not digests:
        raise TokError(f"Ollama's {name} has no GGUF here, as with a cloud model; convert the model's Hub id")
    if digests[0] is None:
        raise TokError(f"Ollama's manifest {manifest} is damaged; {again}")
    blob = store / "blobs" / f"sha256-{digests[0][1]}"
    if not blob.is_file():
        raise TokError(f"Ollama's {name} lacks its file {blob}; {again}")
    return blob
