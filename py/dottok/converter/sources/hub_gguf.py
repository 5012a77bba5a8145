"""The header of a GGUF on the Hub, fetched by ranges and kept for next time."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from huggingface_hub.utils import build_hf_headers, get_session, hf_raise_for_status  # type: ignore[attr-defined]

from dottok.converter.sources.folder import load_file
from dottok.converter.sources.gguf_header import read_header
from dottok.converter.sources.hub import explained
from dottok.converter.sources.hub_answers import UnreachableError
from dottok.converter.sources.source import Source
from dottok.system.atomic import write_atomically
from dottok.system.folders import cache_folder

_PARTIAL_CONTENT = 206
_CHUNK_SIZE = 1 << 16


def load_hub_gguf(model_id: str, revision: str | None, path: str) -> Source:
    label = f"{model_id}/{path}"
    with explained(model_id, revision):
        url = hf_hub_url(model_id, path, revision=revision)
    # The file's ETag on the first line, and then its header.
    kept = cache_folder() / "gguf" / hashlib.sha256(url.encode()).hexdigest()
    kept_tag = header = b""
    with suppress(OSError):
        kept_tag, _, header = kept.read_bytes().partition(b"\n")
    try:
        with explained(model_id, revision, path):
            remote = get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except UnreachableError:
        if isinstance(whole := try_to_load_from_cache(model_id, path, revision=revision), str):
            return load_file(Path(whole), label)
        if not header:
            raise
    else:
        tag = (remote.etag or "").encode()
        if not tag or tag != kept_tag:
            # The Hub sends a large file on to a store of its own, which must not see the user's token.
            is_hub = urlsplit(remote.location).netloc == urlsplit(url).netloc
            ranges = _Ranges(remote.location, build_hf_headers(token=None if is_hub else False), remote.size)
            with explained(model_id, revision, path):
                header = read_header(label, ranges.read, remote.size)
            with suppress(OSError):
                kept.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(kept, b"%s\n%s" % (tag, header))
    return Source(label, header, {}, whole_model=False)


class _Ranges:
    """Reads a URL from its start, with one request for each read."""

    def __init__(self, url: str, headers: dict[str, str], size: int | None) -> None:
        self._url = url
        self._headers = headers | {"Accept-Encoding": "identity"}
        self._size = size
        self._place = 0

    def read(self, count: int) -> bytes:
        end = self._place + count if self._size is None else min(self._place + count, self._size)
        headers = self._headers | {"Range": f"bytes={self._place}-{end - 1}"}
        options = {"headers": headers, "timeout": constants.HF_HUB_DOWNLOAD_TIMEOUT}
        # The client's session is httpx's since its version 1, and was requests' before.
        session: Any = get_session()
        is_httpx = callable(session.stream)
        request = (
            session.stream("GET", self._url, **options) if is_httpx else session.get(self._url, stream=True, **options)
        )
        with request as response:
            hf_raise_for_status(response)
            # A server that knows no ranges sends the whole file, so stop reading in time.
            first = self._place if response.status_code == _PARTIAL_CONTENT else 0
            data = bytearray()
            for chunk in (response.iter_bytes if is_httpx else response.iter_content)(_CHUNK_SIZE):
                data += chunk
                if first + len(data) >= end:
                    break
        found = bytes(data[self._place - first : end - first])
        self._place += len(found)
        return found
