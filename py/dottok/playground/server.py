"""A server with a fixed table of files in memory: no request ever names a path on disk."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

from dottok import TokError
from dottok.playground.converter_files import converter_files
from dottok.playground.site import CONTENT_TYPES, site_files

HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    # An isolated page gets a finer clock.
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
LOOPBACK = "127.0.0.1"


def serve(paths: Sequence[str | os.PathLike[str]], port: int = 0) -> None:
    """Prints the page's address and serves until interrupted. Port 0 takes any free one."""
    files = site_files(paths)
    try:
        server = _Server(port, files)
    except OSError as error:
        raise TokError(f"cannot listen on port {port} ({error}); choose another with --port") from None
    with server:
        print(f"The playground is at http://{LOOPBACK}:{server.server_port}/ (Ctrl-C stops it)", flush=True)
        server.serve_forever()


class _Server(ThreadingHTTPServer):
    def __init__(self, port: int, files: dict[str, bytes]) -> None:
        self.files = files
        self._converter: dict[str, bytes] = {}
        self._fetching = threading.Lock()
        super().__init__((LOOPBACK, port), _Handler)

    def content_of(self, path: str) -> bytes | None:
        """The converter may have to be fetched first, so that waits until a page wants it."""
        if not path.startswith("converter/"):
            return self.files.get(path)
        with self._fetching:
            self._converter = self._converter or converter_files()
        return self._converter.get(path)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        path = self.path.partition("?")[0].removeprefix("/") or "index.html"
        # Another site could point its own name at this address, and then read the tokenizers.
        if self.headers.get("Host", "").partition(":")[0] not in (LOOPBACK, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        try:
            body = self.server.content_of(path)
        except TokError as error:
            return self._send(HTTPStatus.SERVICE_UNAVAILABLE, "text/plain; charset=utf-8", str(error).encode())
        if body is None:
            return self.send_error(HTTPStatus.NOT_FOUND)
        return self._send(HTTPStatus.OK, CONTENT_TYPES[PurePosixPath(path).suffix], body)

    def _send(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": str(len(body)), **HEADERS}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""
