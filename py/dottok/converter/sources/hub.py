"""Downloads from the Hugging Face Hub, with its failures told in one line each."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import constants, errors, snapshot_download
from tqdm.auto import tqdm

from dottok.errors import TokError
from dottok.system.progress import BAR_OPTIONS

_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


class UnreachableError(TokError):
    """The Hub gave no answer, so a cache may serve."""


class _TerminalBar(tqdm):  # type: ignore[type-arg]
    """The client's own bars also go into pipes and logs."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.pop("name", None)
        super().__init__(*arguments, **(options | BAR_OPTIONS))


def _is_news(record: logging.LogRecord) -> bool:
    """We ask for files that a model may well lack, and say so ourselves if it has no tokenizer."""
    return not record.getMessage().startswith("No files matched")


def download(model_id: str, revision: str | None, patterns: list[str]) -> Path:
    """The local folder that holds a model's matching files. Without a network, the Hub's own cache serves."""
    logger = logging.getLogger(snapshot_download.__module__)
    logger.addFilter(_is_news)
    try:
        with explained(model_id, revision):
            return Path(
                snapshot_download(model_id, revision=revision, allow_patterns=patterns, tqdm_class=_TerminalBar)
            )
    finally:
        logger.removeFilter(_is_news)


@contextmanager
def explained(model_id: str, revision: str | None, path: str | None = None) -> Iterator[None]:
    """Turns a failure of the client, on a model or on its file `path`, into a TokError."""
    try:
        yield
    except Exception as error:
        # The client lets its HTTP library's exceptions through, and has changed that library twice.
        if isinstance(error, TokError) or (isinstance(error, OSError) and error.filename is not None):
            raise
        raise _explain(error, model_id, revision, path) from error


def _explain(error: Exception, model_id: str, revision: str | None, path: str | None) -> TokError:
    causes: list[BaseException] = [error]
    while causes[-1].__cause__ is not None:
        causes.append(causes[-1].__cause__)

    def caused_by(kind: type[Exception]) -> bool:
        return any(isinstance(cause, kind) for cause in causes)

    statuses = [getattr(getattr(cause, "response", None), "status_code", None) for cause in causes]
    status = next(filter(None, statuses), None)
    if caused_by(errors.GatedRepoError):
        problem = f"is gated; accept its terms at {constants.ENDPOINT}/{model_id}, then {_LOG_IN}"
    elif caused_by(errors.RevisionNotFoundError):
        problem = f"has no revision {revision or 'main'!r} on the Hub; give a branch, tag or commit that exists"
    elif caused_by(errors.HFValidationError):
        problem = "is not a file, a folder or a valid Hub id (owner/model)"
    elif path and status == 404 and not caused_by(errors.RepositoryNotFoundError):
        problem = f"has no file {path} on the Hub; give {model_id} alone to have its GGUF files listed"
    elif caused_by(errors.RepositoryNotFoundError) or status in (401, 404):
        problem = f"was not found, as a file, a folder or a Hub model; check the name, or if private, {_LOG_IN}"
    elif status == 403:
        return TokError(f"the Hub denied access to {model_id} (HTTP 403); check the name, and {_LOG_IN}")
    elif caused_by(errors.OfflineModeIsEnabled) or constants.HF_HUB_OFFLINE:
        return UnreachableError(
            f"{model_id} is not a local path and is not cached, or only in part, and the Hub client is offline;"
            " unset HF_HUB_OFFLINE"
        )
    else:
        reason = f"HTTP {status}" if status else " ".join(str(causes[-1]).split()) or type(causes[-1]).__name__
        return UnreachableError(
            f"{model_id} is not a local path and is not cached, or only in part, and the Hub is unreachable or cut"
            f" the download ({reason[:120]}); check the connection and try again, or give a local folder"
        )
    return TokError(f"{model_id} {problem}")
