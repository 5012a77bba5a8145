"""A server with a fixed table of files in memory: no request ever names a path on disk."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

from dottok import TokError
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
        super().__init__((LOOPBACK, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        path = self.path.partition("?")[0].removeprefix("/") or "index.html"
        # Another site could point its own name at this address, and then read the tokenizers.
        if self.headers.get("Host", "").partition(":")[0] not in (LOOPBACK, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif (body := self.server.files.get(path)) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", CONTENT_TYPES[PurePosixPath(path).suffix])
            self.send_header("Content-Length", str(len(body)))
            for name, value in HEADERS.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""
