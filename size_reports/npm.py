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
from dottok.building import preset, zig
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
    #: With the module of `dottok build --features chat,constraints` for this model, which is a file of its own.
    model: str | None = None

    def title(self) -> str:
        title = " and ".join(f"`{entry}`" for entry in self.imports)
        title += "".join(f", only `{name}`" for name in self.names)
        if self.model:
            return f"{title}, and one module for {self.model}"
        return title if self.has_modules else f"{title}, the script alone"

    def order(self) -> dict[str, object]:
        exported = ["*"] * (len(self.imports) - 1) + [f"{{ {', '.join(self.names)} }}" if self.names else "*"]
        source = "".join(f'export {names} from "{entry}";' for names, entry in zip(exported, self.imports, strict=True))
        return {"source": source, "hasModules": self.has_modules}


ROWS = {
    "core": Row(("dottok/core",)),
    "default": Row(("dottok",)),
    "chat": Row(("dottok", "dottok/chat")),
    "constraints": Row(("dottok", "dottok/constraints")),
    "chat-stack": Row(("dottok/core", "dottok/core/chat"), model=STACK_MODEL),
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
    "npm/core": {"gzip": 5_220},
    "npm/default": {"gzip": 52_000},
    # With the chat module's 24,000, and 6,000 for its script.
    "npm/chat": {"gzip": 82_000},
    "npm/constraints": {"gzip": 78_000},
    "npm/chat-stack": {"gzip": 78_900},
    "npm/transformers": {"gzip": 84_000},
    "npm/no-wasm": {"gzip": 76_000},
    "npm/no-wasm-chat": {"gzip": 114_500},
}

#: A row, the one that it adds to, and the most gzipped bytes that it may add.
ADDITION_BUDGETS = {
    "npm/chat-script": ("npm/templates-script", 1_390),
    "npm/constraints-script": ("npm/default-script", 2_000),
}


def downloads() -> dict[str, bytes]:
    """The script of each row, by its name in the report."""
    node = shutil.which("node")
    if node is None:
        raise TokError("the rows of the npm package need Node.js")
    with tempfile.TemporaryDirectory() as folder:
        orders = json.dumps({name: row.order() for name, row in ROWS.items()})
        options = ["--out", folder, "--only", "esm,no-wasm", "--downloads", orders]
        environment = os.environ | {"PYTHON": sys.executable, "DOTTOK_CACHE": os.fspath(cache_folder().resolve())}
        if subprocess.run([node, ROOT / "wasm" / "scripts" / "build.js", *options], env=environment).returncode:
            raise TokError("the npm package did not build")
        scripts = {name: Path(folder, "downloads", name).read_bytes() for name in ROWS}
    return {f"npm/{name}": scripts[name] + (_module(row.model) if row.model else b"") for name, row in ROWS.items()}


def _module(model: str) -> bytes:
    return zig.compile_core(sorted({*preset([zoo.tok_path(model).read_bytes()]), "chat", "constraints"}), None)
