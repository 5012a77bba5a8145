"""The libraries that are compared, each in an environment of its own, and how a job is run with one."""

import functools
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dottok.system import bundled

from . import CACHE, ROOT, WORKERS

WASM_LOADER = ROOT / "wasm" / "src" / "core.js"
ONE_THREAD = dict.fromkeys(("RAYON_NUM_THREADS", "FASTOKENS_BPE_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class CannotRunError(Exception):
    """A library failed on a job, or has no such model."""


@dataclass(frozen=True)
class Peer:
    name: str
    host: Literal["python", "node"]
    vocabulary: Literal["tok", "json", "tkz", "ranks", "kit", "built-in"]
    package: str = ""  # Empty for dottok, which is measured as it is installed.
    version: str = ""

    @property
    def title(self) -> str:
        return f"{self.package} {self.version}" if self.package else "dottok"


OURS = Peer("dottok", "python", "tok")
OURS_WASM = Peer("dottok-wasm", "node", "tok")
OURS_PRESET = Peer("dottok-preset", "node", "tok")  # The module from `dottok build --for`.
TOKIE = Peer("tokie", "python", "tkz", "tokie", "0.1.4")
TOKENIZERS_1 = Peer("tokenizers-1", "python", "json", "tokenizers", "1.0.0")
REFERENCE = Peer("tokenizers-0", "python", "json", "tokenizers", "0.23.3")
KITOKEN = Peer("kitoken", "node", "kit", "kitoken", "0.10.1")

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
PEERS = {peer.name: peer for peer in (OURS, OURS_WASM, OURS_PRESET, *NATIVE_PEERS, *JS_PEERS)}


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
        if peer.host == "python":
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            install = [str(folder / "bin" / "pip"), "install", "--quiet", f"{peer.package}=={peer.version}", "numpy"]
        else:
            install = ["npm", "install", "--silent", "--no-audit", "--prefix", ".", f"{peer.package}@{peer.version}"]
        subprocess.run(install, cwd=folder, check=True)
        (folder / "installed").touch()
    return folder


def python_of(peer: Peer) -> str:
    return str(environment(peer) / "bin" / "python") if peer.package else sys.executable


def run_in(peer: Peer, command: list[str], cores: int = 1) -> str:
    """Runs a fresh process on the last `cores` cores, since the first takes most interrupts, and gives its output."""
    pinned = sorted(os.sched_getaffinity(0))[-cores:]
    done = subprocess.run(
        command,
        cwd=environment(peer),
        env=os.environ | ONE_THREAD,
        preexec_fn=lambda: os.sched_setaffinity(0, pinned),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        causes = [line for line in done.stderr.splitlines() if "Error" in line or "Exception" in line]
        raise CannotRunError(causes[-1].strip()[:160] if causes else f"exit status {done.returncode}")
    return done.stdout


def run_job(peer: Peer, job: dict[str, Any], cores: int = 1) -> list[dict[str, Any]]:
    defaults = {"peer": peer.name, "cpu_time": False, "seconds_max": 3600, "ids": []}
    if peer.host == "python":
        command = [python_of(peer), str(WORKERS / "python_worker.py")]
    else:
        command = ["node", str(WORKERS / "node_worker.mjs")]
        defaults |= {"loader": WASM_LOADER, "module": bundled.WASM_MODULE}
    output = run_in(peer, [*command, json.dumps(defaults | job, default=str)], cores)
    answers: list[dict[str, Any]] = json.loads(output.splitlines()[-1])
    return answers
