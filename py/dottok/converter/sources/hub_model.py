"""A Hub model's tokenizer files. Offline, a file that is not cached is never taken for one that does not exist."""

from __future__ import annotations

import glob
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import huggingface_hub

from dottok.converter.sources.folder import SETTINGS_NAMES, TOKENIZER_NAMES, load_folder
from dottok.converter.sources.hub import download, explained
from dottok.converter.sources.hub_answers import tokenizer_paths
from dottok.converter.sources.hub_gguf import load_hub_gguf
from dottok.converter.sources.source import Place, Source
from dottok.errors import TokError

_ASKED_FOR = [name for name in (TOKENIZER_NAMES[0], *SETTINGS_NAMES) if "*" not in name]
_OF_PROCESSOR = (b'"processor_class"', b'"vision_config"', b'"audio_config"')
#: AutoTokenizer never asks for these, so a cache that it filled says nothing of them. Each matters only to a model
#: whose other files have one of these signs: a processor's chat template, and the stop ids of a model that generates.
_ASKED_FOR_IF = {
    "chat_template.json": _OF_PROCESSOR,
    "processor_config.json": _OF_PROCESSOR,
    "generation_config.json": (b"chat_template", b"ForCausalLM", b"ForConditionalGeneration", b"LMHeadModel"),
}


def load_hub_model(model_id: str, revision: str | None, subfolder: str) -> Source:
    prefix = f"{subfolder}/" if subfolder else ""
    snapshot = download(
        model_id, revision, [glob.escape(prefix) + name for name in (TOKENIZER_NAMES[0], *SETTINGS_NAMES)]
    )
    place = Place(model_id, snapshot.name, subfolder)
    paths = _listing(place)
    if paths is None:
        return _load_without_listing(snapshot, place, prefix)

    chosen, *_ = wanted = tokenizer_paths(model_id, subfolder, paths)
    if chosen.lower().endswith(".gguf"):
        return load_hub_gguf(model_id, revision, chosen)
    if chosen != prefix + TOKENIZER_NAMES[0]:
        download(model_id, place.commit, [*map(glob.escape, wanted)])
    if missing := [path for path in wanted if not (snapshot / path).exists()]:
        raise _not_cached(model_id, snapshot, missing)
    _note_absent(place, [prefix + name for name in _ASKED_FOR if prefix + name not in paths])
    return load_folder(snapshot, model_id, place)


def _listing(place: Place) -> list[str] | None:
    """The paths of all the model's files, as a newer client has kept them or as the Hub lists them."""
    # The error for a listing that is not kept is as new as the function.
    with suppress(Exception):
        return [file.path for file in huggingface_hub.get_cached_repo_tree(place.name, revision=place.commit)]
    with suppress(TokError), explained(place.name, place.commit):
        return huggingface_hub.HfApi().list_repo_files(place.name, revision=place.commit)
    return None


def _note_absent(place: Place, paths: list[str]) -> None:
    """An older client keeps no listing. It remembers that a file does not exist once it has been asked for it."""
    if not hasattr(huggingface_hub, "get_cached_repo_tree"):
        for path in paths:
            with suppress(TokError), explained(place.name, place.commit):
                if _is_unknown(place, path):
                    huggingface_hub.hf_hub_download(place.name, path, revision=place.commit)


def _is_unknown(place: Place, path: str) -> bool:
    return huggingface_hub.try_to_load_from_cache(place.name, path, revision=place.commit) is None


def _load_without_listing(snapshot: Path, place: Place, prefix: str) -> Source:
    unknown = [name for name in _ASKED_FOR if _is_unknown(place, prefix + name)]
    if needed := [name for name in unknown if name not in _ASKED_FOR_IF]:
        raise _not_cached(place.name, snapshot, needed)
    source = load_folder(snapshot, place.name, place)
    configs = b"".join(name.encode() + data for name, data in source.companions.items())
    if needed := [name for name in unknown if any(sign in configs for sign in _ASKED_FOR_IF[name])]:
        raise _not_cached(place.name, snapshot, needed)
    return replace(source, may_lack_files=bool(unknown))


def _not_cached(model_id: str, snapshot: Path, names: list[str]) -> TokError:
    return TokError(
        f"{model_id} is only partly cached, and the Hub is offline or unreachable; not cached: {', '.join(names)}."
        f" Convert it once with the Hub in reach (unset HF_HUB_OFFLINE), or give {snapshot} to take what is there"
    )
