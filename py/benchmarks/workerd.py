"""Sets up a Cloudflare Worker that opens a tokenizer in its first request."""

import subprocess
from pathlib import Path

from . import WORKERS
from .cache import cached_file
from .peers import ESBUILD, WORKERD, tool_path, wasm_files

_CONFIG = """using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (compatibilityDate = "2025-01-01", modules = [
    (name = "worker.js", esModule = embed "{}"),
    (name = "dottok.wasm", wasm = embed "{}"),
    (name = "model.tok", data = embed "{}"),
  ]))],
  sockets = [(name = "http", http = (), service = "main")],
);
"""


def _kept(content: bytes, suffix: str = "") -> Path:
    return cached_file("workerd", content, lambda path: path.write_bytes(content), suffix)


def command(tok: Path, checkout: Path | None) -> list[str | Path]:
    """What starts the server, but for its socket."""
    files = wasm_files(checkout)
    flags = ["--bundle", "--format=esm", "--external:./dottok.wasm", "--external:./model.tok", "--log-level=error"]
    bundling = [tool_path(ESBUILD), WORKERS / "workerd_worker.js", f"--alias:dottok={files['loader']}", *flags]
    parts = (subprocess.check_output(list(map(str, bundling))), files["module"].read_bytes(), tok.read_bytes())
    config = _CONFIG.format(*(_kept(part).name for part in parts))
    return [tool_path(WORKERD), "serve", _kept(config.encode(), ".capnp")]
