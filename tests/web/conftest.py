import json
import random
import shutil
import sys
from functools import reduce

import pytest

from support import texts, zoo
from web.tools import PACKAGE, REPOSITORY, npm_tool, program, run

NAMES = ["gpt2", "llama3", "gemma3", "bert-uncased", "xlm-roberta"]


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """What `npm pack` needs, as in a fresh clone: no node_modules and no build output."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("zig", "wasm"):
        shutil.copytree(
            REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("node_modules", "dist", "*.tgz")
        )
    for name in ("build.zig", "pyproject.toml", "LICENSE"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


@pytest.fixture(scope="session")
def host_texts():
    rng = random.Random(5)
    return [*texts.hard_texts(), *texts.udhr_texts(1500), *texts.random_texts(rng, 100)]


@pytest.fixture(scope="session")
def project(checkout, host_texts, tmp_path_factory):
    """An empty project with the packed tarball installed, and then the test scripts and their inputs."""
    npm = program("npm")
    npm_tool("esbuild")
    tarball = run(npm, "pack", "--silent", cwd=checkout / "wasm", PYTHON=sys.executable).strip()

    folder = tmp_path_factory.mktemp("web") / "project"
    folder.mkdir()
    (folder / "package.json").write_text('{"type": "module"}')
    run(npm, "install", "--offline", "--no-audit", "--no-fund", checkout / "wasm" / tarball, cwd=folder)
    # One level up, so that the project's own node_modules holds only what the tarball brought.
    (folder.parent / "node_modules").symlink_to(PACKAGE / "node_modules")

    shutil.copytree(checkout / "wasm" / "test", folder, dirs_exist_ok=True)
    for name in NAMES:
        shutil.copy(zoo.tok_path(name), folder / f"{name}.tok")
    inputs = f"export const NAMES = {json.dumps(NAMES)};\nexport const TEXTS = {json.dumps(host_texts)};\n"
    (folder / "hosts" / "inputs.js").write_text(inputs)
    imports = (f'export {{ default as "{name}" }} from "../{name}.tok";\n' for name in NAMES)
    (folder / "hosts" / "files.js").write_text("".join(imports))
    (folder / "page.html").write_text('<!doctype html><output></output><script src="page.js"></script>')
    return folder


def _digest(lists):
    numbers = (number for items in lists for number in (len(items), *items))
    return reduce(lambda digest, number: (digest ^ number) * 16777619 & 0xFFFFFFFF, numbers, 0)


@pytest.fixture(scope="session")
def native_digests(host_texts):
    """What wasm/test/hosts/digest.js must give."""
    digests = {}
    for name in NAMES:
        tok = zoo.tokenizer(name)
        encoded = [tok.encode(text) for text in host_texts]
        digests[name] = {"ids": _digest(encoded), "decoded": _digest([*map(ord, tok.decode(ids))] for ids in encoded)}
    return digests
