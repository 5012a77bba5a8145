import json
import random
import shutil
from functools import reduce

import pytest

from support import texts, zoo
from web.packing import new_project, tarball
from web.tools import PACKAGE, npm_tool

NAMES = ["gpt2", "llama3", "gemma3", "bert-uncased", "xlm-roberta"]


@pytest.fixture(scope="session")
def host_texts():
    rng = random.Random(5)
    return [*texts.hard_texts(), *texts.udhr_texts(1500), *texts.random_texts(rng, 100)]


@pytest.fixture(scope="session")
def project(host_texts, tmp_path_factory):
    """An empty project with the packed tarball installed, and then the test scripts and their inputs."""
    npm_tool("esbuild")
    folder = new_project(tmp_path_factory.mktemp("web"), tarball())
    shutil.copytree(PACKAGE / "test", folder, dirs_exist_ok=True)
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
