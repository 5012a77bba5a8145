"""Downloads from the Hugging Face Hub, with its failures told in one line each."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import constants, errors, snapshot_download
from tqdm.auto import tqdm

from dottok.converter.sources.hub_answers import failure
from dottok.errors import TokError
from dottok.system.progress import BAR_OPTIONS

_CODES = {
    errors.GatedRepoError: "GatedRepo",
    errors.RevisionNotFoundError: "RevisionNotFound",
    errors.RepositoryNotFoundError: "RepoNotFound",
    errors.OfflineModeIsEnabled: "Offline",
}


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

    if caused_by(errors.HFValidationError):
        return TokError(f"{model_id} is not a file, a folder or a valid Hub id (owner/model)")
    statuses = [getattr(getattr(cause, "response", None), "status_code", None) for cause in causes]
    code = next((_CODES[kind] for kind in _CODES if caused_by(kind)), "Offline" * constants.HF_HUB_OFFLINE)
    reason = " ".join(str(causes[-1]).split()) or type(causes[-1]).__name__
    return failure(constants.ENDPOINT, model_id, revision, path, next(filter(None, statuses), None), code, reason)
