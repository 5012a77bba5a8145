"""What a page downloads for each entry of the npm package: the entry bundled and minified, with its module inside."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from dottok import TokError
from dottok.packaging.models import choose_features, load_models
from dottok.packaging.npm import main_features
from dottok.system.folders import cache_folder
from support import zoo

from . import ROOT

STACK_MODEL = "qwen3"


@dataclass(frozen=True)
class Row:
    """Chat and constraints need a tokenizer, so their rows are what a page with both downloads."""

    imports: tuple[str, ...]
    #: Of the last import, only these.
    names: tuple[str, ...] = ()
    has_modules: bool = True
    #: The main module has only what this model's chat needs, as from `dottok package --features chat,constraints`.
    model: str | None = None

    def title(self) -> str:
        title = " and ".join(f"`{entry}`" for entry in self.imports)
        title += "".join(f", only `{name}`" for name in self.names)
        return title + (f", for {self.model} alone" if self.model else "" if self.has_modules else ", the script alone")

    def order(self) -> dict[str, object]:
        exported = ["*"] * (len(self.imports) - 1) + [f"{{ {', '.join(self.names)} }}" if self.names else "*"]
        source = "".join(f'export {names} from "{entry}";' for names, entry in zip(exported, self.imports, strict=True))
        return {"source": source, "hasModules": self.has_modules}


ROWS = {
    "core": Row(("dottok/core",)),
    "default": Row(("dottok",)),
    "chat": Row(("dottok", "dottok/chat")),
    "constraints": Row(("dottok", "dottok/constraints")),
    "chat-stack": Row(("dottok", "dottok/chat", "dottok/constraints"), model=STACK_MODEL),
    "transformers": Row(("dottok", "dottok/transformers")),
    "no-wasm": Row(("dottok/no-wasm",)),
    "no-wasm-chat": Row(("dottok/no-wasm", "dottok/no-wasm/chat")),
    "default-script": Row(("dottok",), has_modules=False),
    "templates-script": Row(("dottok", "dottok/chat"), names=("applyChatTemplate",), has_modules=False),
    "chat-script": Row(("dottok", "dottok/chat"), has_modules=False),
    "constraints-script": Row(("dottok", "dottok/constraints"), has_modules=False),
}

#: The most bytes, by row and then by "raw" or "gzip".
BUDGETS = {
    "npm/core": {"gzip": 5_500},
    "npm/default": {"gzip": 52_000},
    # With the chat module's 24,000, and 6,000 for its script.
    "npm/chat": {"gzip": 82_000},
    "npm/constraints": {"gzip": 78_000},
    "npm/chat-stack": {"gzip": 80_000},
    "npm/transformers": {"gzip": 84_000},
    "npm/no-wasm": {"gzip": 76_000},
    "npm/no-wasm-chat": {"gzip": 114_500},
}

#: A row, the one that it adds to, and the most gzipped bytes that it may add.
ADDITION_BUDGETS = {
    "npm/chat-script": ("npm/templates-script", 2_500),
    "npm/constraints-script": ("npm/default-script", 2_000),
}


def downloads() -> dict[str, bytes]:
    """The script of each row, by its name in the report."""
    features = main_features(choose_features(load_models([zoo.tok_path(STACK_MODEL)]), {"chat", "constraints"}))
    usual = _bundled([name for name, row in ROWS.items() if not row.model], "--only=esm,no-wasm")
    return usual | _bundled(["chat-stack"], "--only=esm", f"--features={','.join(sorted(features))}")


def _bundled(names: list[str], *options: str) -> dict[str, bytes]:
    node = shutil.which("node")
    if node is None:
        raise TokError("the rows of the npm package need Node.js")
    with tempfile.TemporaryDirectory() as folder:
        orders = json.dumps({name: ROWS[name].order() for name in names})
        command = [node, os.fspath(ROOT / "wasm" / "scripts" / "build.js"), "--out", folder, "--downloads", orders]
        environment = os.environ | {"PYTHON": sys.executable, "DOTTOK_CACHE": os.fspath(cache_folder().resolve())}
        if subprocess.run([*command, *options], env=environment).returncode:
            raise TokError("the npm package did not build")
        return {f"npm/{name}": Path(folder, "downloads", name).read_bytes() for name in names}
