"""The libraries that are compared, each in an environment of its own."""

import functools
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from dottok.system import bundled

from . import CACHE, ROOT

WASM_LOADER = ROOT / "wasm" / "src" / "core.js"
BASELINE_PREFIX = "baseline-"


class CannotRunError(Exception):
    """A library failed on a job, or has no such model."""


@dataclass(frozen=True)
class Peer:
    name: str
    host: Literal["python", "node"]
    vocabulary: Literal["tok", "json", "tkz", "ranks", "kit", "built-in"]
    package: str = ""  # Empty for dottok, which is measured as it is installed.
    version: str = ""
    #: Whether it is another checkout of dottok, in the same role.
    is_baseline: bool = False

    @property
    def baseline(self) -> "Peer":
        return replace(self, name=f"{BASELINE_PREFIX}{self.name}", is_baseline=True)

    @property
    def title(self) -> str:
        return f"{self.package} {self.version}" if self.package else "baseline" if self.is_baseline else "dottok"


OURS = Peer("dottok", "python", "tok")
OURS_WASM = Peer("dottok-wasm", "node", "tok")
OURS_PRESET = Peer("dottok-preset", "node", "tok")  # The module from `dottok build --for`.
OURS_WORKERD = Peer("dottok-workerd", "python", "tok")  # Python starts the server, and asks it.
OURS_TWO_THREADS = Peer("dottok-two-threads", "python", "tok")
OURS_WASMTIME = Peer("dottok-wasmtime", "python", "tok")
OURS_WASMTIME_FIRST = Peer("dottok-wasmtime-first", "python", "tok")  # With no compiled module in its cache.
TOKIE = Peer("tokie", "python", "tkz", "tokie", "0.1.4")
TOKENIZERS_1 = Peer("tokenizers-1", "python", "json", "tokenizers", "1.0.0")
REFERENCE = Peer("tokenizers-0", "python", "json", "tokenizers", "0.23.3")
KITOKEN = Peer("kitoken", "node", "kit", "kitoken", "0.10.1")
JINJA_JS = Peer("jinja-js", "node", "json", "@huggingface/jinja", "0.5.13")
LLGUIDANCE = Peer("llguidance", "python", "json", "llguidance", "1.9.1")
WEB_XGRAMMAR = Peer("web-xgrammar", "node", "json", "@mlc-ai/web-xgrammar", "0.1.27")
FASTOKENS = Peer("fastokens", "python", "json", "fastokens", "0.3.5")
GIGATOKEN = Peer("gigatoken", "python", "json", "gigatoken", "0.10.0")
TIKTOKEN = Peer("tiktoken", "python", "ranks", "tiktoken", "0.14.0")
GPT_TOKENIZER = Peer("gpt-tokenizer", "node", "built-in", "gpt-tokenizer", "4.1.2")
TIKTOKEN_JS = Peer("tiktoken-lite", "node", "ranks", "tiktoken", "1.0.22")
WEB_TOKENIZERS = Peer("web-tokenizers", "node", "json", "@mlc-ai/web-tokenizers", "0.1.6")
TOKENIZERS_JS = Peer("tokenizers-js", "node", "json", "@huggingface/tokenizers", "0.2.0")
# Tools, which are installed as peers are.
ESBUILD = Peer("esbuild", "node", "built-in", "esbuild", "0.28.2")
WORKERD = Peer("workerd", "node", "built-in", "workerd", "1.20261217.1")

# The usually faster come first, so that the others can be stopped sooner.
NATIVE_PEERS = (FASTOKENS, GIGATOKEN, TOKIE, TOKENIZERS_1, TIKTOKEN, REFERENCE)
JS_PEERS = (GPT_TOKENIZER, TIKTOKEN_JS, KITOKEN, WEB_TOKENIZERS, TOKENIZERS_JS)
_OURS = (OURS, OURS_WASM, OURS_PRESET, OURS_WORKERD, OURS_TWO_THREADS, OURS_WASMTIME, OURS_WASMTIME_FIRST)
PEERS = {peer.name: peer for peer in (*_OURS, *(ours.baseline for ours in _OURS), *NATIVE_PEERS, *JS_PEERS)}


@functools.cache
def environment(peer: Peer) -> Path:
    """The folder that holds the peer, which is installed on first use."""
    if not peer.package:
        return ROOT
    folder = CACHE / "peers" / f"{peer.name}-{peer.version}"
    if not (folder / "installed").exists():
        print(f"installing {peer.title}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        requirement = f"{peer.package}=={peer.version}"
        if peer.host == "python":
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            install = [str(folder / "bin" / "pip"), "install", "--quiet", requirement, "numpy"]
        else:
            install = ["npm", "install", "--silent", "--no-audit", "--prefix", ".", f"{peer.package}@{peer.version}"]
        subprocess.run(install, cwd=folder, check=True)
        (folder / "installed").touch()
    return folder


def python_of(peer: Peer) -> str:
    return str(environment(peer) / "bin" / "python") if peer.package else sys.executable


def tool_path(tool: Peer) -> Path:
    return environment(tool) / "node_modules" / ".bin" / tool.package


def wasm_files(checkout: Path | None) -> dict[str, Path]:
    """dottok's JS loader and its module: those that are installed, or those of another checkout."""
    if checkout is None:
        return {"loader": WASM_LOADER, "module": Path(bundled.WEB_MODULE)}
    return {"loader": checkout / WASM_LOADER.relative_to(ROOT), "module": checkout / "py/dottok/lib/dottok-web.wasm"}
