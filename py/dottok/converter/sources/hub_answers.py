"""What the Hub's answers mean, whichever client has fetched them."""

from __future__ import annotations

from fnmatch import fnmatchcase

from dottok.converter.sources.folder import MERGES, SETTINGS_NAMES, TOKENIZER_NAMES, choose_tokenizer, no_tokenizer
from dottok.errors import TokError

_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


class UnreachableError(TokError):
    """The Hub gave no answer, so a cache may serve."""


def tokenizer_paths(model_id: str, subfolder: str, paths: list[str]) -> list[str]:
    """Of all the model's paths, the tokenizer's own, and then those that belong to it."""
    prefix = f"{subfolder}/" if subfolder else ""
    label = f"{model_id}/{prefix}".rstrip("/")
    inside = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
    chosen = choose_tokenizer([name for name in inside if "/" not in name], label)
    if chosen is None:
        raise no_tokenizer(label, paths)
    vocabularies = [] if chosen == TOKENIZER_NAMES[0] else [f"*{MERGES}", "*vocab.bpe", "*vocab.json"]
    beside = [
        name
        for pattern in (*SETTINGS_NAMES, *vocabularies)
        for name in inside
        if fnmatchcase(name, pattern) and name.count("/") == pattern.count("/") and name != chosen
    ]
    return [prefix + name for name in (chosen, *beside)]


def failure(
    endpoint: str, model_id: str, revision: str | None, path: str | None, status: int | None, code: str, reason: str
) -> TokError:
    """For a request on a model, or on its file `path`. `code` is the header X-Error-Code, or else "Offline".

    `reason` says why there is no `status`.
    """
    if code == "GatedRepo":
        problem = f"is gated; accept its terms at {endpoint}/{model_id}, then {_LOG_IN}"
    elif code == "RevisionNotFound":
        problem = f"has no revision {revision or 'main'!r} on the Hub; give a branch, tag or commit that exists"
    elif path and status == 404 and code != "RepoNotFound":
        problem = f"has no file {path} on the Hub; give {model_id} alone to have its GGUF files listed"
    elif code == "RepoNotFound" or status in (401, 404):
        problem = f"was not found, as a file, a folder or a Hub model; check the name, or if private, {_LOG_IN}"
    elif status == 403:
        return TokError(f"the Hub denied access to {model_id} (HTTP 403); check the name, and {_LOG_IN}")
    elif code == "Offline":
        return UnreachableError(
            f"{model_id} is not a local path and is not cached, or only in part, and the Hub client is offline;"
            " unset HF_HUB_OFFLINE"
        )
    else:
        return UnreachableError(
            f"{model_id} is not a local path and is not cached, or only in part, and the Hub is unreachable or cut"
            f" the download ({f'HTTP {status}' if status else reason[:120]}); check the connection and try again,"
            " or give a local folder"
        )
    return TokError(f"{model_id} {problem}")
