"""Hub models, through the host's `request`. The files of a commit never change, so each is fetched once."""

import hashlib
import json
import os
import re
from pathlib import Path
from urllib.parse import quote

import dottok_host

from dottok.converter.sources.folder import load_folder
from dottok.converter.sources.gguf_header import read_header
from dottok.converter.sources.hub_answers import UnreachableError, failure, tokenizer_paths
from dottok.converter.sources.source import SOURCE_SIZE_MAX, Place, Source
from dottok.errors import TokError
from dottok.system.atomic import write_atomically
from dottok.system.folders import cache_folder
from dottok.system.progress import progress_bar

_OK, _PARTIAL_CONTENT, _PAST_THE_END = 200, 206, 416


def load_hub_model(model_id: str, revision: str | None, subfolder: str) -> Source:
    model = _Model(model_id, revision)
    chosen, *_ = wanted = tokenizer_paths(model_id, subfolder, model.paths)
    if chosen.lower().endswith(".gguf"):
        return model.gguf(chosen)
    with progress_bar() as report:
        for done, path in enumerate(wanted):
            if not (model.folder / path).exists():
                report(f"Downloading {path}", done / len(wanted))
                _keep(model.folder / path, model.fetch(path))
    return load_folder(model.folder, model_id, Place(model_id, model.commit, subfolder))


def load_hub_gguf(model_id: str, revision: str | None, path: str) -> Source:
    return _Model(model_id, revision).gguf(path)


class _Model:
    def __init__(self, model_id: str, revision: str | None) -> None:
        self._id, self._revision = model_id, revision
        self._endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
        root = cache_folder() / "hub" / _digest(f"{self._endpoint}/{model_id}")
        kept = root / f"{_digest(revision or 'main')}.json"
        try:
            listing = self._get(f"api/models/{model_id}/revision/{quote(revision or 'main', safe='')}")
        except UnreachableError:
            if not kept.exists():
                raise
            listing = kept.read_bytes()
        self.commit, self.paths = self._read_listing(listing)
        self.folder = root / self.commit
        _keep(kept, listing)

    def fetch(self, path: str, span: range | None = None) -> bytes:
        return self._get(f"{self._id}/resolve/{self.commit}/{quote(path)}", path, span)

    def gguf(self, path: str) -> Source:
        label, kept = f"{self._id}/{path}", self.folder / f"{_digest(path)}.header"
        place = 0

        def read(count: int) -> bytes:
            nonlocal place
            report(f"Downloading the header of {path}", place / (place + count))
            data = self.fetch(path, range(place, place + count))
            place += len(data)
            return data

        if not kept.exists():
            with progress_bar() as report:
                _keep(kept, read_header(label, read, None))
        return Source(label, kept.read_bytes(), {}, whole_model=False)

    def _read_listing(self, listing: bytes) -> tuple[str, list[str]]:
        """Both become names in the cache, which they must not lead out of."""
        try:
            document = json.loads(listing)
            paths = [file["rfilename"] for file in document["siblings"]]
            if re.fullmatch("[0-9a-f]{40}", document["sha"]):
                return document["sha"], [path for path in paths if not re.search(r"[\\\0]|(^|/)\.\.(/|$)|^/", path)]
        except (ValueError, LookupError, TypeError):
            pass
        raise TokError(f"{self._endpoint} did not answer with the files of {self._id}; check HF_ENDPOINT")

    def _get(self, address: str, path: str | None = None, span: range | None = None) -> bytes:
        about = self._endpoint, self._id, self._revision, path
        if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
            raise failure(*about, None, "Offline", "")
        headers = {"Authorization": f"Bearer {token}"} if (token := _token()) else {}
        if span:
            headers["Range"] = f"bytes={span.start}-{span.stop - 1}"
        answer = dottok_host.request(
            f"{self._endpoint}/{address}", json.dumps(headers), span.stop if span else SOURCE_SIZE_MAX + 1
        )
        if span and answer.status == _PAST_THE_END:
            return b""
        if answer.status not in (_OK, _PARTIAL_CONTENT):
            raise failure(*about, answer.status, answer.code, answer.reason)
        body: bytes = answer.body.to_bytes()
        # A server that knows no ranges sends the file from its start.
        return body[span.start : span.stop] if span and answer.status == _OK else body


def _token() -> str:
    """The variable, or else what `hf auth login` has stored."""
    variables = os.environ
    home = variables.get("HF_HOME") or Path(variables.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    stored = Path(variables.get("HF_TOKEN_PATH") or Path(home, "token")).expanduser()
    token = (variables.get("HF_TOKEN") or (stored.read_text("utf-8-sig") if stored.is_file() else "")).strip()
    if not (token.isascii() and token.isprintable()):
        raise TokError("the Hub token has a character that no token has; set HF_TOKEN again")
    return token


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


def _keep(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise TokError(
            f"the cache folder {cache_folder()} can't be written ({error.strerror}); set DOTTOK_CACHE to one that can"
        ) from None
