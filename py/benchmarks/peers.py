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


class CannotRunError(Exception):
    """A library failed on a job, or has no such model."""


@dataclass(frozen=True)
class Peer:
    name: str
    host: Literal["python", "node"]
    vocabulary: Literal["tok", "json", "tkz", "ranks", "kit", "built-in", "released-tok"]
    package: str = ""  # Empty for dottok, which is measured as it is installed.
    version: str = ""

    @property
    def title(self) -> str:
        return f"{self.package} {self.version}" if self.package else "dottok"


OURS = Peer("dottok", "python", "tok")
OURS_WASM = Peer("dottok-wasm", "node", "tok")
OURS_PRESET = Peer("dottok-preset", "node", "tok")  # The module from `dottok build --for`.
OURS_CACHED = Peer("dottok-64mb", "python", "tok")  # With `cache_size` at 64 MB.
OURS_TWO_THREADS = Peer("dottok-two-threads", "python", "tok")
OURS_WASMTIME = Peer("dottok-wasmtime", "python", "tok")
OURS_WASMTIME_FIRST = Peer("dottok-wasmtime-first", "python", "tok")  # With no compiled module in its cache.
RELEASED = Peer("released", "python", "released-tok", "dottok", "6e0352c")
RELEASED_WASM = replace(RELEASED, name="released-wasm", host="node")
TOKIE = Peer("tokie", "python", "tkz", "tokie", "0.1.4")
TOKENIZERS_1 = Peer("tokenizers-1", "python", "json", "tokenizers", "1.0.0")
REFERENCE = Peer("tokenizers-0", "python", "json", "tokenizers", "0.23.3")
KITOKEN = Peer("kitoken", "node", "kit", "kitoken", "0.10.1")
JINJA_JS = Peer("jinja-js", "node", "json", "@huggingface/jinja", "0.5.13")

# The usually faster come first, so that the others can be stopped sooner.
NATIVE_PEERS = (
    Peer("fastokens", "python", "json", "fastokens", "0.3.5"),
    Peer("gigatoken", "python", "json", "gigatoken", "0.10.0"),
    TOKIE,
    TOKENIZERS_1,
    Peer("tiktoken", "python", "ranks", "tiktoken", "0.14.0"),
    REFERENCE,
)
JS_PEERS = (
    Peer("gpt-tokenizer", "node", "built-in", "gpt-tokenizer", "4.1.2"),
    Peer("tiktoken-lite", "node", "ranks", "tiktoken", "1.0.22"),
    KITOKEN,
    Peer("web-tokenizers", "node", "json", "@mlc-ai/web-tokenizers", "0.1.6"),
    Peer("tokenizers-js", "node", "json", "@huggingface/tokenizers", "0.2.0"),
)
_OURS = (OURS, OURS_WASM, OURS_PRESET, OURS_CACHED, OURS_TWO_THREADS, OURS_WASMTIME, OURS_WASMTIME_FIRST)
PEERS = {peer.name: peer for peer in (*_OURS, RELEASED, RELEASED_WASM, *NATIVE_PEERS, *JS_PEERS)}


@functools.cache
def environment(peer: Peer) -> Path:
    """The folder that holds the peer, which is installed on first use."""
    if not peer.package:
        return ROOT
    if peer == RELEASED_WASM:
        return environment(RELEASED)
    folder = CACHE / "peers" / f"{peer.name}-{peer.version}"
    if not (folder / "installed").exists():
        print(f"installing {peer.title}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        requirement = f"{peer.package}=={peer.version}"
        if peer == RELEASED:
            requirement = "./source"
            subprocess.run(["git", "clone", "--quiet", ROOT, folder / requirement], check=True)
            subprocess.run(["git", "checkout", "--quiet", peer.version], cwd=folder / requirement, check=True)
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


def wasm_files(peer: Peer) -> dict[str, Path | str]:
    """dottok's loader and module, for a worker in Node."""
    if peer != RELEASED_WASM:
        return {"loader": WASM_LOADER, "module": bundled.WEB_MODULE}
    folder = environment(peer)
    return {"loader": folder / "source/wasm/src/core.js", "module": next(folder.glob("lib/**/dottok.wasm"))}
