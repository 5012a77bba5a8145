"""Finds a model's GGUF, or its tokenizer's files, in Ollama's local store: each is the blob of a manifest's layer."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from dottok.converter.sources.folder import SETTINGS_NAMES, read_file
from dottok.converter.sources.source import Source
from dottok.errors import TokError

_DEFAULT_PARTS = ("registry.ollama.ai", "library")
_MODEL_LAYER = "application/vnd.ollama.image.model"
#: A model in safetensors has one of these for each of its JSON files.
_JSON_LAYER = "application/vnd.ollama.image.json"
_GGUF, _TOKENIZER = "model.gguf", "tokenizer.json"
#: Where the Linux service, which runs as a user of its own, keeps its models.
_SERVICE_STORES = ("/usr/share/ollama/.ollama/models", "/var/lib/ollama/.ollama/models")
_NAMES_SHOWN = 12


def load_ollama_model(name: str, label: str) -> Source:
    files = {key: read_file(path) for key, path in model_files(name).items()}
    if _GGUF in files:
        return Source(label, files[_GGUF], {}, whole_model=False)
    return Source(label, files.pop(_TOKENIZER), files, whole_model=True)


def model_files(name: str) -> dict[str, Path]:
    """`name` is `[HOST/][OWNER/]MODEL[:TAG]`, in any letter case."""
    *owners, last = name.split("/")
    model, _, tag = last.partition(":")
    parts = (*_DEFAULT_PARTS[: max(len(_DEFAULT_PARTS) - len(owners), 0)], *owners, model, tag or "latest")
    wanted = [part.lower() for part in parts]
    present = []
    for store in _stores():
        for manifest in sorted(store.glob("manifests/*/*/*/*")):
            if [part.lower() for part in manifest.parts[-4:]] == wanted:
                return _blobs(store, manifest, name)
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


def _blobs(store: Path, manifest: Path, name: str) -> dict[str, Path]:
    again = f"run `ollama pull {name}` again"
    try:
        layers = json.loads(manifest.read_bytes())["layers"] or []
        models = [layer["digest"] for layer in layers if layer["mediaType"] == _MODEL_LAYER]
        digests = (
            {_GGUF: models[0]}
            if models
            else {
                layer["name"]: layer["digest"]
                for layer in layers
                if layer["mediaType"] == _JSON_LAYER and layer.get("name") in (_TOKENIZER, *SETTINGS_NAMES)
            }
        )
        blobs = {key: store / "blobs" / _blob_name(digest) for key, digest in digests.items()}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TokError(f"Ollama's manifest {manifest} is damaged; {again}") from None
    if _GGUF not in blobs and _TOKENIZER not in blobs:
        raise TokError(f"Ollama's {name} has no tokenizer here, as with a cloud model; convert the model's Hub id")
    for blob in blobs.values():
        if not blob.is_file():
            raise TokError(f"Ollama's {name} lacks its file {blob}; {again}")
    return blobs


def _blob_name(digest: str) -> str:
    if not re.fullmatch("sha256[:-][0-9a-f]{64}", digest):
        raise ValueError(digest)
    return digest.replace(":", "-")
