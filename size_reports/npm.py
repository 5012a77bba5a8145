"""What a page downloads for each entry of the npm package: the entry bundled and minified, with its module inside."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from dottok import TokError

from . import ROOT

#: Each row's imports. Chat needs a tokenizer, so its rows are what a page with both downloads.
IMPORTS = {
    "core": ["dottok/core"],
    "default": ["dottok"],
    "chat": ["dottok", "dottok/chat"],
    "transformers": ["dottok", "dottok/transformers"],
    "no-wasm": ["dottok/no-wasm"],
    "no-wasm-chat": ["dottok/no-wasm", "dottok/no-wasm/chat"],
}

#: The most bytes, by row and then by "raw" or "gzip".
BUDGETS = {
    "npm/core": {"gzip": 4_500},
    # The module's 44,000, the loader's 4,500, and 1,000 for holding the one in the other.
    "npm/default": {"gzip": 49_500},
    # With the chat module's 14,000, and 3,500 for its script.
    "npm/chat": {"gzip": 67_000},
    "npm/transformers": {"gzip": 69_000},
    "npm/no-wasm": {"gzip": 73_000},
    "npm/no-wasm-chat": {"gzip": 99_000},
}


def downloads() -> dict[str, bytes]:
    """The script of each row, by its name in the report."""
    node = shutil.which("node")
    if node is None:
        raise TokError("the rows of the npm package need Node.js")
    with tempfile.TemporaryDirectory() as folder:
        options = ["--out", folder, "--only", "esm,no-wasm", "--downloads", json.dumps(IMPORTS)]
        script = os.fspath(ROOT / "wasm" / "scripts" / "build.js")
        if subprocess.run([node, script, *options], env=os.environ | {"PYTHON": sys.executable}).returncode:
            raise TokError("the npm package did not build")
        return {f"npm/{name}": Path(folder, "downloads", name).read_bytes() for name in IMPORTS}
