import gzip
import inspect
import subprocess
import sys

import pytest
import wasmtime

from dottok import Tokenizer, TokError, building
from dottok.building import zig
from dottok.building.features import parse_features
from dottok.engine.compiled_modules import compiled
from support import texts, zoo
from support.sweeps import sampled
from web.tools import program

POST_MVP_IN_WASMTIME = (
    "relaxed_simd simd threads gc function_references exceptions bulk_memory multi_value multi_memory tail_call"
)
POST_MVP = (
    "mutable-globals",
    "saturating-float-to-int",
    "sign-extension",
    "simd",
    "multi-value",
    "bulk-memory",
    "reference-types",
)


def dottok_build(*arguments):
    return subprocess.run([sys.executable, "-m", "dottok", "build", *arguments], capture_output=True, text=True)


def assert_exact(tok, model):
    for text in [*texts.hard_texts(), *texts.udhr_texts(1000)]:
        assert tok.encode(text) == zoo.reference(model).encode(text).ids


def test_a_module_serves_its_file_and_refuses_others_by_name(tmp_path):
    output = tmp_path / "llama3.wasm"
    done = dottok_build("--for", zoo.tok_path("llama3"), "-o", output)
    assert done.returncode == 0, done.stderr
    module = output.read_bytes()
    assert f"{len(module):,} bytes, {len(gzip.compress(module, 9)):,} gzipped" in done.stdout
    assert "the same ids as the native build" in done.stdout

    tok = Tokenizer.from_file(zoo.tok_path("llama3"), backend="wasm", module=output)
    assert_exact(tok, "llama3")
    assert tok.decode(tok.encode("Привет 👋")) == "Привет 👋"
    with pytest.raises(TokError, match="offsets"):
        tok.encode_with_offsets("a")
    with pytest.raises(TokError, match="wordpiece"):
        Tokenizer.from_file(zoo.tok_path("bert-uncased"), backend="wasm", module=output)


def test_files_and_features_add_up(tmp_path):
    files = [zoo.tok_path("gpt2"), zoo.tok_path("bert-uncased")]
    built = building.build(tmp_path / "both.wasm", files=files, features="offsets", simd=False)
    assert "simd" not in built.features
    for model, file in zip(("gpt2", "bert-uncased"), files, strict=True):
        expected = zoo.reference(model).encode("Héllo, world")
        tok = Tokenizer.from_file(file, backend="wasm", module=built.binary)
        assert tok.encode_with_offsets("Héllo, world") == (expected.ids, expected.offsets)


def test_the_report_says_what_was_not_checked(tmp_path):
    assert "the embedded GPT-2: the same ids" in str(building.build(tmp_path / "a.wasm", features="all"))
    assert "not checked" in str(building.build(tmp_path / "b.wasm", features="wordlevel"))
    assert "not checked" in str(building.build(tmp_path / "c.a", features="bpe", target="ios"))


def test_a_library_for_this_machine_is_checked(tmp_path):
    built = building.build(tmp_path / "libdottok.so", files=[zoo.tok_path("gpt2")], target="native", simd=False)
    assert "the same ids as the native build" in str(built)
    assert f"Wrote {tmp_path / 'dottok.h'}" in str(built) and b"dottok_encode(" in (tmp_path / "dottok.h").read_bytes()


def test_a_minus_drops_a_feature_and_those_that_need_it():
    assert set(zig.all_features()) - parse_features("all,-offsets") == {"offsets", "chat"}
    assert parse_features("bpe,stream,byte_fallback,-decode") == {"bpe"}


def test_a_call_stands_for_its_feature():
    assert parse_features("count,encode") == {"budgets"}
    assert parse_features("applyChatTemplate,encode_with_offsets") == {"chat", "offsets"}
    assert parse_features("all,-chunks") == parse_features("all,-budgets")
    methods = [name for name, value in vars(Tokenizer).items() if inspect.isfunction(value) and name[0] != "_"]
    calls = [name for name in methods if not name.startswith(("as_", "to_")) and not name.endswith("_to_numpy")]
    assert [call for call in calls if not parse_features(call)] == ["encode"]


def test_a_build_with_other_ids_is_not_written(tmp_path, monkeypatch):
    encode = Tokenizer.encode
    monkeypatch.setattr(Tokenizer, "encode", lambda tok, text: encode(tok, text + "!" * ("wasm" in repr(tok))))
    output = tmp_path / "old.wasm"
    output.write_bytes(b"old")
    with pytest.raises(TokError, match="differ on"):
        building.build(output, files=[zoo.tok_path("gpt2")])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "say what to build"),
        (["--features", "bpe,nope"], "no feature named 'nope'"),
        (["--features=-chat"], "all,-chat"),
        (["--features", "bpe", "--target", "iphone"], "android-arm64"),
        (["--features", "bpe", "--target", "z80000-linux"], "could not build for z80000-linux"),
        (["--for", __file__], "test_build_command.py"),
        (["--for", "missing.tok"], "missing.tok"),
    ],
)
def test_bad_arguments_get_one_line(tmp_path, arguments, message):
    done = dottok_build(*arguments, "-o", tmp_path / "out.wasm")
    assert done.returncode != 0
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert not any(tmp_path.iterdir())


def test_a_missing_compiler_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(zig, "find_spec", lambda name: None)
    with pytest.raises(TokError, match="`build` extra"):
        building.build(tmp_path / "out.wasm", features="bpe")


@pytest.fixture(scope="module")
def plain_module():
    return zig.compile_core(set(zig.all_features()) - {"simd"})


def test_without_simd_the_module_is_mvp(plain_module):
    def validates(module):
        command = [program("wasm-validate"), *(f"--disable-{name}" for name in POST_MVP), "-"]
        return subprocess.run(command, input=module, capture_output=True).returncode == 0

    assert validates(plain_module)
    assert not validates(zig.compile_core(zig.all_features()))


@pytest.mark.parametrize(
    "model", sampled(["gpt2", "llama3", "gemma3", "bert-uncased", "xlm-roberta"], "gpt2", "bert-uncased")
)
def test_without_simd_an_old_engine_gives_the_same_ids(plain_module, model, monkeypatch, request):
    class OldConfig(wasmtime.Config):
        def __init__(self):
            super().__init__()
            # Wasmtime makes no engine without reference types. The test above rules them out.
            for name in POST_MVP_IN_WASMTIME.split():
                setattr(self, f"wasm_{name}", False)

    monkeypatch.setattr(wasmtime, "Config", OldConfig)
    compiled.cache_clear()
    request.addfinalizer(compiled.cache_clear)
    with pytest.raises(TokError):
        Tokenizer.default(backend="wasm")
    assert_exact(Tokenizer.from_file(zoo.tok_path(model), backend="wasm", module=plain_module), model)
