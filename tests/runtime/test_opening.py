"""What opening takes besides a plain .tok: gzip, a cache size, and machine code kept from an earlier process."""

import gzip
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import wasmtime

from dottok import Tokenizer, TokError
from dottok.engine import compiled_modules
from dottok.format import packing
from dottok.system import bundled
from support import zoo

GPT2 = Path(bundled.DEFAULT_TOKENIZER).read_bytes()


def test_a_gzipped_file_opens(tmp_path, backend):
    (tmp_path / "gpt2.tok.gz").write_bytes(gzip.compress(GPT2, 1))
    assert Tokenizer.from_file(tmp_path / "gpt2.tok.gz", backend=backend).to_bytes() == GPT2


def test_bad_gzip_data_is_named(monkeypatch):
    packed = gzip.compress(GPT2, 1)
    for data in (packed[:1000], packed[:100] + bytes(50) + packed[150:], b"\x1f\x8b"):
        with pytest.raises(TokError, match="gzip data is truncated or damaged"):
            Tokenizer.from_bytes(data)
    with pytest.raises(TokError, match="JSON"):
        Tokenizer.from_bytes(gzip.compress(b'{"model": {"type": "BPE"}}'))
    monkeypatch.setattr(packing, "FILE_SIZE_MAX", 1000)
    with pytest.raises(TokError, match="size limit"):
        Tokenizer.from_bytes(packed)


@pytest.mark.parametrize("cache_size", [0, 1_000_001, 64_000_000])
def test_the_cache_size_changes_no_id_and_travels_in_the_pickle(cache_size, backend):
    text = Path(__file__).read_text() + "Привет, 世界" * 40
    tok = pickle.loads(pickle.dumps(Tokenizer.default(backend=backend, cache_size=cache_size)))
    assert tok.encode(text) == tok.encode(text) == zoo.reference("gpt2").encode(text).ids
    assert tok._cache_size == cache_size


def test_a_bad_cache_size_is_refused():
    for size in (-1, 1 << 40):
        with pytest.raises(TokError, match="cache_size"):
            Tokenizer.default(cache_size=size)


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="nothing is kept where files have no owner")
class TestKeptMachineCode:
    @pytest.fixture
    def compiles(self, tmp_path, monkeypatch):
        """Whether a new process would compile the module."""
        monkeypatch.setenv("DOTTOK_CACHE", str(tmp_path))
        calls, compile_module = [], compiled_modules._compile
        monkeypatch.setattr(compiled_modules, "_compile", lambda *job: calls.append(1) or compile_module(*job))

        def run(name="dottok_open"):
            calls.clear()
            text = f'(module (memory (export "memory") 1) (func (export "dottok_open") (export "{name}_")))'
            _, module = compiled_modules.compiled.__wrapped__(bytes(wasmtime.wat2wasm(text)))
            assert module.exports[-1].name == f"{name}_"
            return bool(calls)

        return run

    def test_it_is_used_and_private(self, compiles, tmp_path):
        assert [compiles(), compiles()] == [True, False]
        assert [path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")] == [0, 0]

    @pytest.mark.parametrize("harm", ["cut", "changed", "open to others", "another module's"])
    def test_a_doubtful_file_is_made_again(self, compiles, tmp_path, harm):
        compiles("other")
        other = next(tmp_path.glob("wasmtime/*"))
        compiles()
        [path] = set(tmp_path.glob("wasmtime/*")) - {other}
        data = path.read_bytes()
        contents = {"cut": data[:-1], "changed": data[:-1] + b"?", "another module's": other.read_bytes()}
        path.write_bytes(contents.get(harm, data))
        path.chmod(0o666 if harm == "open to others" else 0o600)
        assert [compiles(), compiles()] == [True, False]

    def test_a_shared_folder_or_another_users_is_not_used(self, compiles, tmp_path, monkeypatch):
        compiles()
        (tmp_path / "wasmtime").chmod(0o777)
        assert [compiles(), compiles()] == [True, True]
        (tmp_path / "wasmtime").chmod(0o700)
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        assert [compiles(), compiles()] == [True, True]


def test_a_function_of_another_type_is_never_called():
    for signature in ("(param i32)", "(param externref)", "(result i64) i64.const 3"):
        text = f'(module (memory (export "memory") 1) (func (export "dottok_abi_version") {signature}))'
        with pytest.raises(TokError, match="not a dottok"):
            Tokenizer.default(module=bytes(wasmtime.wat2wasm(text)))


def test_a_tokenizer_that_outlives_wasmtimes_modules_exits_quietly():
    script = "import os, sys, dottok; os.kept = [dottok.Tokenizer.default(backend='wasm'), *sys.modules.values()]"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
