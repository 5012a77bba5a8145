"""The loopback servers of the host tests."""

import queue
import socket
import subprocess
import threading
import urllib.request
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from web.tools import bundle, npm_tool

WORKERD_CONFIG = """
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (compatibilityDate = "2025-01-01", modules = [{modules}]))],
  sockets = [(name = "http", http = (), service = "main")],
);
"""
WORKERD_MODULE_KINDS = {".js": "esModule", ".wasm": "wasm", ".tok": "data"}

# A proxy from the environment must not get requests that are meant for loopback.
open_url = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def static_site(folder):
    """Gives the site's URL, and a queue of what pages post to it."""
    reports = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            reports.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", reports
        finally:
            server.shutdown()


def ask_workerd(project, entry, folder, body=b""):
    """Bundles a Worker as Wrangler does, with the module and the data as files of their own, and posts to it."""
    options = ["--format=esm", "--conditions=workerd,worker,browser", "--loader:.wasm=copy", "--loader:.tok=copy"]
    main = bundle(project, entry, folder / "worker.js", *options)
    modules = ", ".join(
        f'(name = "{path.name}", {WORKERD_MODULE_KINDS[path.suffix]} = embed "{path.name}")'
        for path in [main, *(path for path in folder.iterdir() if path != main)]
    )
    (folder / "config.capnp").write_text(WORKERD_CONFIG.format(modules=modules))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        command = [npm_tool("workerd"), "serve", "config.capnp", f"--socket-fd=http={listener.fileno()}"]
        with running(*command, cwd=folder, pass_fds=[listener.fileno()]):
            # If workerd fails to start, the request is then refused and doesn't wait.
            listener.close()
            with open_url(url, body, timeout=120) as response:
                return response.read().decode()
