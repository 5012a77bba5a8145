"""The parity tests again, on a module in which every assertion, bound and cast is checked, and traps."""

import json
import random

import pytest

from check_pipelines import check
from dottok import Tokenizer
from fuzzing import runner
from parity.test_fast_paths import long_texts, runs
from support import zoo
from support.documents import differences
from support.downloads import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def module():
    return (runner.safe_core() / "bin/dottok.wasm").read_bytes()


@pytest.fixture(autouse=True)
def on_the_safe_module(module, monkeypatch):
    from_bytes = Tokenizer.from_bytes
    monkeypatch.setattr(Tokenizer, "from_bytes", lambda data, **_: from_bytes(data, module=module))


def test_tiny_tokenizers():
    for case in map(json.loads, (ROOT / "tests/data/tiny_tokenizers.jsonl").read_bytes().splitlines()):
        if case["kind"] != "metaspace-legacy-false":
            assert list(differences(case["tokenizer"], [case["text"]])) == [], case["kind"]


def test_random_pipelines():
    assert check(range(4000, 4060))[0] == []


@pytest.mark.parametrize("name", ["gpt2", "bert-uncased", "albert"])
def test_the_fast_paths(name):
    tokenizer, samples = Tokenizer.from_bytes(zoo.tok_path(name).read_bytes()), long_texts(random.Random(name))
    for text in [*samples, *runs()[::7]]:
        assert tokenizer.encode(text) == zoo.reference(name).encode(text).ids, text[:200]
