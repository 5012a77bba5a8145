import pickle
from pathlib import Path

import pytest
import wasmtime

from dottok import Tokenizer, TokError
from dottok.building import build
from dottok.system import bundled
from support import zoo


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("module") / "gpt2.wasm"
    build(path, files=[Path(bundled.DEFAULT_TOKENIZER)])
    return path


@pytest.mark.slow
def test_a_module_is_given_by_path_or_bytes_and_travels_in_the_pickle(module):
    for tok in (Tokenizer.default(backend="wasm", module=module), Tokenizer.default(module=module.read_bytes())):
        twin = pickle.loads(pickle.dumps(tok))
        assert twin.decode(twin.encode("Hello world")) == "Hello world"
        with pytest.raises(TokError, match="lacks"):
            twin.count("a")


def test_a_call_that_the_module_lacks_names_the_feature(module):
    tok = Tokenizer.default(module=module)
    calls = {
        "batch": lambda: tok.encode_batch(["a"]),
        "offsets": lambda: tok.encode_with_offsets("a"),
        "budgets": lambda: tok.truncate("a", 1),
        "model_inputs": lambda: tok("a"),
        "parts": lambda: tok.encode_parts(["a"]),
        "media": lambda: tok.expand_media([], []),
        "stream": tok.decode_stream,
        "names": lambda: tok.token_to_id("a"),
    }
    for feature, call in calls.items():
        with pytest.raises(TokError, match=f"'{feature}'"):
            call()
    assert tok.encode("Hello world") == [15496, 995]


def test_a_file_that_the_module_cannot_serve_names_the_feature(module):
    with pytest.raises(TokError, match="wordpiece"):
        Tokenizer.from_file(zoo.tok_path("bert-uncased"), module=module)


def test_other_modules_are_refused(module):
    trapping = """(module (memory (export "memory") 1)
        (func (export "dottok_open")) (func (export "dottok_abi_version") (result i32) unreachable))"""
    older = """(module (memory (export "memory") 1) (func (export "dottok_open")))"""
    cases = {
        b"<html>": "not a dottok",
        bytes(wasmtime.wat2wasm("(module)")): "not a dottok",
        module.read_bytes()[:1000]: "damaged",
        bytes(wasmtime.wat2wasm(trapping)): "failed in dottok_abi_version",
        bytes(wasmtime.wat2wasm(older)): "build it again",
    }
    for code, cause in cases.items():
        with pytest.raises(TokError, match=cause):
            Tokenizer.default(module=code)
