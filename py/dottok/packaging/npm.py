"""`--to npm`: a package folder with the models inside, for pages, servers and React Native.

This compiles the modules. wasm/scripts/package.js lays them out, with the code that builds dottok's own npm package.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dottok.building import zig
from dottok.errors import TokError
from dottok.packaging.job import Job, Summary
from dottok.packaging.sources import copy_licenses
from dottok.system.bundled import ZIG_PROJECT
from dottok.system.folders import cache_folder

WRITES_FOLDER = True
PLATFORMS = ()

_SCRIPT = Path(ZIG_PROJECT, "wasm", "scripts", "package.js")
_NODE_MAJOR_MIN = 18
#: Each is a module of its own, which only those who import it download. The ids still come from the main one.
_ADD_ONS = ("chat", "constraints")


def check() -> None:
    node = shutil.which("node")
    if node is None:
        raise TokError(f"a package for npm needs Node.js {_NODE_MAJOR_MIN} or later, with npm: none is on the PATH")
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
    if not (major := re.match(r"v(\d+)", version)) or int(major[1]) < _NODE_MAJOR_MIN:
        raise TokError(f"a package for npm needs Node.js {_NODE_MAJOR_MIN} or later, but {node} is {version!r}")


def write(job: Job, draft: Path, *, is_native: bool = False) -> Summary:
    name = _ask_node("name", {"name": job.name, "folder": os.fspath(job.output.resolve())})
    modules = _compile(job)
    job.report("Translating to JavaScript (the first run fetches binaryen and esbuild with npm)", 0.6)
    with tempfile.TemporaryDirectory() as folder:

        def stored(file_name: str, content: bytes) -> str:
            Path(folder, file_name).write_bytes(content)
            return os.path.join(folder, file_name)

        order = {
            "name": name,
            "isNative": is_native,
            "runtime": os.path.join(folder, "runtime"),
            "root": os.fspath(draft.resolve()),
            "cache": os.fspath(cache_folder().resolve() / "npm"),
            "models": [{"name": model.name, "file": stored(f"{model.name}.tok", model.data)} for model in job.models],
            "modules": {
                module: {"file": stored(f"{module}.wasm", code), "plainFile": stored(f"{module}.plain.wasm", plain)}
                for module, (code, plain) in modules.items()
            },
        }
        written = _ask_node("write", order)
    copy_licenses(draft)
    code = {"the web": written["pageCode"].encode(), "React Native": written["nativeCode"].encode()}
    return Summary(usage=f"{install_command(job.output)}\n\n{written['usage']}", code=code)


def install_command(package: Path) -> str:
    # npm takes a bare word for a name in its registry, and `a/b` for a GitHub repository.
    place = os.path.join("" if package.parts[:1] == ("..",) else ".", package)
    return f"npm install {subprocess.list2cmdline([place]) if os.name == 'nt' else shlex.quote(place)}"


def _main_features(features: Iterable[str]) -> set[str]:
    """Those of the main module, which has what the add-ons ask of it, but not the add-ons."""
    return {need for name in features for need in zig.with_needs(name)} - {*_ADD_ONS}


def _compile(job: Job) -> dict[str, tuple[bytes, bytes]]:
    """Each module by its name, and the same without SIMD, for translating."""
    add_ons = [name for name in _ADD_ONS if name in job.features]
    builds = {"dottok": ("wasm", _main_features(job.features))}
    builds |= {f"dottok-{name}": (f"{name}-wasm", {*zig.all_features()}) for name in add_ons}
    modules: dict[str, tuple[bytes, bytes]] = {}
    for name, (step, features) in builds.items():
        job.report(f"Compiling {name}.wasm", 0.6 * len(modules) / len(builds))
        modules[name] = (
            zig.build(step, zig.features_option(features), doing="build for WASM"),
            zig.build(step, zig.features_option(features - {"simd"}), "-Dbulk-memory", doing="build for WASM"),
        )
    return modules


def _ask_node(step: str, job: object) -> Any:
    command = [shutil.which("node") or "node", os.fspath(_SCRIPT), step]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        cause = re.search(r"^(?:dottok: |\w*Error\b:? ?)(.*)", done.stderr, re.MULTILINE)
        raise TokError(cause[1] if cause else f"Node.js could not write the package: exit status {done.returncode}")
    return json.loads(done.stdout)
