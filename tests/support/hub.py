"""A stand-in for the Hub, on loopback."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from support.small_sources import as_bytes

COMMIT = "c" * 40
ERRORS = {"gated": (401, "GatedRepo"), "missing": (401, "RepoNotFound"), "blocked": (403, None), "broken": (500, None)}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = self.path.partition("?")[0].strip("/").split("/")
        is_api = parts[0] == "api"
        _, model, *rest = parts[2:] if is_api else parts
        files = self.server.files
        # The Hub lists a gated model's files, and refuses only their content.
        if model in ERRORS and not (model == "gated" and is_api):
            self.answer(*ERRORS[model], b"{}")
        elif "v9" in rest:
            self.answer(404, "RevisionNotFound", b"{}")
        elif is_api and rest[:1] == ["tree"]:
            listing = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in files.items()]
            self.answer(200, None, json.dumps(listing).encode())
        elif is_api:
            info = {"id": model, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            self.answer(200, None, json.dumps(info).encode())
        elif (path := unquote("/".join(rest[2:]))) not in files:
            self.answer(404, "EntryNotFound", b"{}")
        elif path.endswith(".gguf") and self.server.store and self.server.store not in self.headers["Host"]:
            headers = {"Location": f"http://{self.server.store}{self.path}", "X-Linked-Size": len(files[path])}
            self.answer(302, None, b"", headers | {"X-Linked-ETag": hashlib.sha1(files[path]).hexdigest()})
        else:
            self.server.fetched.add(path)
            self.send_file(files[path])

    def send_file(self, data):
        if self.command == "GET":
            self.server.requests.append((self.headers["Range"], self.headers["Authorization"]))
        if self.headers["Range"] and self.server.has_ranges:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            self.answer(206, None, data[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(data)}"})
        else:
            self.answer(200, None, data)

    do_HEAD = do_GET

    def answer(self, status, code, body, more=None):
        self.send_response(status)
        self.send_header("Access-Control-Allow-Origin", "*")
        headers = {"Content-Length": len(body), "ETag": hashlib.sha1(body).hexdigest(), "X-Repo-Commit": COMMIT}
        for name, value in (headers | (more or {}) | ({"X-Error-Code": code} if code else {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                self.wfile.write(body)

    def log_message(self, *_):
        pass


def start(files):
    """Each model has these files, but for those that ERRORS names."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files = {name: as_bytes(content) for name, content in files.items()}
    server.fetched, server.requests, server.has_ranges, server.store = set(), [], True, None
    server.endpoint = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server


def stop(server):
    server.shutdown()
    server.server_close()
