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
from pathlib import Path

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
_NAME = re.compile(r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*")
_NAME_LENGTH_MAX = 214


def check() -> None:
    node = shutil.which("node")
    if node is None:
        raise TokError(f"a package for npm needs Node.js {_NODE_MAJOR_MIN} or later, with npm: none is on the PATH")
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
    if not (major := re.match(r"v(\d+)", version)) or int(major[1]) < _NODE_MAJOR_MIN:
        raise TokError(f"a package for npm needs Node.js {_NODE_MAJOR_MIN} or later, but {node} is {version!r}")


def write(job: Job, draft: Path) -> Summary:
    name = _package_name(job)
    has_chat = "chat" in job.features
    # Chat is a module of its own, which only those who import it download. The ids still come from the main one.
    features = set(job.features) - {"chat"} | (zig.with_needs("chat") - {"chat"} if has_chat else set())

    with tempfile.TemporaryDirectory() as folder:

        def stored(file_name: str, content: bytes) -> str:
            Path(folder, file_name).write_bytes(content)
            return os.path.join(folder, file_name)

        job.report("Compiling for pages", 0.0)
        module = zig.compile_core(features)
        job.report("Compiling for React Native", 0.3)
        plain = zig.build("wasm", zig.features_option(features - {"simd"}), "-Dbulk-memory", doing="build for WASM")
        job.report("Compiling chat" if has_chat else "Compiling for React Native", 0.5)
        page, native = Path(folder, "page.js"), Path(folder, "native.js")
        order = {
            "name": name,
            "root": os.fspath(draft.resolve()),
            "cache": os.fspath(cache_folder().resolve() / "npm"),
            "models": [{"name": model.name, "file": stored(f"{model.name}.tok", model.data)} for model in job.models],
            "module": stored("module.wasm", module),
            "plainModule": stored("plain.wasm", plain),
            "chatModule": stored("chat.wasm", zig.build("chat-wasm", doing="build chat")) if has_chat else None,
            "pageDownload": os.fspath(page),
            "nativeDownload": os.fspath(native),
        }
        job.report("Translating to JavaScript (the first run fetches binaryen and esbuild with npm)", 0.6)
        _run_script(stored("job.json", json.dumps(order).encode()))
        code = {"the web": page.read_bytes(), "React Native": native.read_bytes()}

    copy_licenses(draft)
    snippet = _snippet(name, has_chat)
    models = ", ".join(f"`{model.name}`" for model in job.models)
    readme = f"# {name}\n\nThe dottok tokenizer, with {models} inside. `dottok package` wrote this folder.\n\n"
    (draft / "README.md").write_text(f"{readme}```js\n{snippet}```\n", encoding="utf-8")
    # npm takes a bare word for a name in its registry, and `a/b` for a GitHub repository.
    place = os.path.join("" if job.output.parts[:1] == ("..",) else ".", job.output)
    quoted = subprocess.list2cmdline([place]) if os.name == "nt" else shlex.quote(place)
    return Summary(usage=f"npm install {quoted}\n\n{snippet}", code=code)


def _package_name(job: Job) -> str:
    if job.name is None:
        return re.sub(r"[^a-z0-9._]+", "-", job.output.resolve().name.lower()).strip("-._")[:64] or "tokenizer"
    if not _NAME.fullmatch(job.name) or len(job.name) > _NAME_LENGTH_MAX:
        raise TokError(
            f"npm doesn't allow the name {job.name!r}: use up to {_NAME_LENGTH_MAX} small letters, digits and `-._`,"
            " as in my-tokenizer or @my-app/tokenizer"
        )
    return job.name


def _snippet(name: str, has_chat: bool) -> str:
    lines = [f'import {{ bundled }} from "{name}";']
    lines += [f'import {{ applyChatTemplate }} from "{name}/chat";'] if has_chat else []
    lines += ["", "const tok = await bundled();", 'const ids = tok.encode("Hi");']
    return "".join(f"{line}\n" for line in lines)


def _run_script(job_file: str) -> None:
    command = [shutil.which("node") or "node", os.fspath(_SCRIPT), job_file]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        cause = re.search(r"^(?:dottok: |\w*Error\b:? ?)(.*)", done.stderr, re.MULTILINE)
        raise TokError(cause[1] if cause else f"Node.js could not write the package: exit status {done.returncode}")
