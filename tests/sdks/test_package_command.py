"""The command's frame. These packages are small, and share one build for this machine."""

import ctypes
import gzip
import shutil
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from dottok import TokError, packaging
from dottok.building import zig
from dottok.format import Container, Kind
from dottok.lib import abi
from dottok.packaging import c, models
from dottok.packaging.job import Model
from support import packages, zoo
from support.command import error, output

SMALL = ["--to", "c", "--platforms", packages.HOST, "--features", "names"]


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "Tiny BERT").mkdir()
    (tmp_path / "Tiny BERT/vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\ncafe\n")
    return tmp_path / "Tiny BERT"


def test_it_converts_trims_and_says_what_the_app_grows_by(source, tmp_path):
    printed = output("package", source, *SMALL, "-o", tmp_path / "new/out")
    files = files_of(tmp_path / "new/out")
    assert {"models/tiny-bert.tok", "include/dottok.h", "include/dottok_managed.h", "LICENSE", "NOTICE"} <= files.keys()
    [name] = [name for name in files if name.startswith("lib/") and name.endswith((".so", ".dylib"))]
    download = sum(len(gzip.compress(files[path], 9)) for path in (name, "models/tiny-bert.tok"))
    assert f"its download by {download / 1000:.0f} KB" in printed

    library = ctypes.CDLL(tmp_path / "new/out" / name)
    assert hasattr(library, "dottok_token_to_id") and not hasattr(library, "dottok_count")
    library, failure = abi.ffi.dlopen(str(tmp_path / "new/out" / name)), abi.ffi.new("dottok_error *")
    request = abi.ffi.new("dottok_request *", {"call": abi.CALL_COUNT})
    library.dottok_managed_call(abi.ffi.NULL, request, abi.ffi.new("dottok_reply *"), failure)
    assert b"'budgets': add it to --features" in abi.ffi.string(failure.message)
    other = zoo.tok_path("gpt2").read_bytes()
    assert not library.dottok_managed_open(other, len(other), abi.ffi.NULL, failure)
    assert b"'bpe': add it to --features" in abi.ffi.string(failure.message)


@pytest.mark.skipif(not packages.HOST.startswith("linux"), reason="only ELF libraries have their symbols apart")
def test_the_symbols_have_the_librarys_build_id_and_addresses(source, tmp_path):
    def described(folder):
        with (tmp_path / "out" / folder / packages.HOST / "libdottok.so").open("rb") as file:
            elf = ELFFile(file)
            [note] = elf.get_section_by_name(".note.gnu.build-id").iter_notes()
            code = elf.get_section_by_name(".text")
            return (note["n_desc"], code["sh_addr"], code.data()), bool(elf.get_section_by_name(".debug_line"))

    output("package", source, *SMALL, "-o", tmp_path / "out")
    (shipped, has_lines), (apart, has_lines_apart) = described("lib"), described("symbols")
    assert shipped == apart and has_lines_apart and not has_lines


def test_by_default_a_phone_gets_every_feature_and_a_page_every_call_that_its_models_serve():
    def chosen(name, text=None, opens_any=False):
        asked = models.asked_features(text, opens_any=opens_any)
        return set(models.choose_features([Model(name, zoo.tok_path(name).read_bytes())], asked))

    assert {"bpe", "unigram", "chat", "media"} <= chosen("bert-uncased", opens_any=True)
    assert chosen("gpt2", "-media", opens_any=True) == chosen("gpt2", opens_any=True) - {"media"}
    assert {"bpe", "chat", "stream", "model_inputs", "simd", "fast"} <= chosen("llama3")
    assert not {"wordpiece", "unigram"} & chosen("llama3")
    assert "chat" not in chosen("bert-uncased") | chosen("bert-uncased", "-media")
    assert chosen("llama3", "-media") == chosen("llama3") - {"media"}
    needed = {"bpe", "added_tokens", "scan_cl100k", "decode", "stream", "simd", "fast"}
    assert chosen("llama3", "stream") == chosen("llama3", "stream", opens_any=True) == needed


def test_a_file_without_a_compiled_template_gets_one(tmp_path):
    current = Container.from_bytes(zoo.tok_path("smollm2").read_bytes())
    program, current[Kind.CHAT_PROGRAM] = bytes(current[Kind.CHAT_PROGRAM]), b""
    (tmp_path / "old.tok").write_bytes(current.to_bytes())
    [model] = models.load_models([tmp_path / "old.tok"])
    assert bytes(Container.from_bytes(model.data)[Kind.CHAT_PROGRAM]) == program != b""


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("Qwen/Qwen3-0.6B", "qwen3-0.6b"),
        ("models/My Model/tokenizer.json.gz", "my-model"),
        ("a/Llama.TOK", "llama"),
        ("a/tokenizer.tok", "tokenizer"),
        ("a/tokenizer.tok.gz", "tokenizer"),
        ('a/"; \\(x) $y.tok', "x-y"),
        ("模型/", "model"),
    ],
)
def test_a_models_name_is_safe_anywhere(source, name):
    assert models.model_name(source) == name


def test_a_second_run_replaces_only_its_own_files(source, tmp_path):
    out = tmp_path / "out"
    (out / ".git").mkdir(parents=True)
    output("package", source, *SMALL, "-o", out)
    (out / "notes.txt").write_text("mine")
    output("package", shutil.copytree(source, tmp_path / "other"), *SMALL, "-o", out)
    assert [path.name for path in out.glob("models/*")] == ["other.tok"]
    assert (out / "notes.txt").read_text() == "mine" and (out / ".git").is_dir()
    assert not [*out.glob(".dottok-*/")]


@pytest.mark.parametrize("fault", ["writing", "moving"])
def test_a_failure_leaves_the_old_package(source, tmp_path, monkeypatch, fault):
    output("package", source, *SMALL, "-o", tmp_path / "out")
    before, rename = files_of(tmp_path), Path.rename

    def fail(*_):
        raise OSError(28, "No space left on device")

    if fault == "writing":
        monkeypatch.setattr(c, "copy_licenses", fail)
    else:
        monkeypatch.setattr(
            Path, "rename", lambda old, new: (fail if old.match("draft/models/*") else rename)(old, new)
        )
    assert "No space" in error("package", source, *SMALL, "-o", tmp_path / "out")
    assert files_of(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "ios"], "swift"),
        (["--to", "swift", "--platforms", "android-arm64"], "ios-simulator"),
        (["--to", "npm", "--platforms", "ios"], "leave out --platforms"),
        (["--to", "c", "--features", "nope"], "no feature named 'nope'"),
        (["--to", "c", "missing.tok"], "missing.tok"),
        (["--to", "c", "elsewhere/tiny-bert.tok"], "both be named 'tiny-bert'"),
        (["--to", "c", "-o", "Tiny BERT"], "has other files"),
        (["--to", "c", "-o", "Tiny BERT/vocab.txt"], "is a file"),
        (["--to", "c", "--name", "mine"], "leave out --name"),
    ],
)
def test_bad_arguments_get_one_line_and_write_nothing(source, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in error("package", source, "-o", "out", *arguments)
    assert [*tmp_path.rglob("*")] == [source, source / "vocab.txt"]


def test_a_missing_compiler_names_the_extra(source, tmp_path, monkeypatch):
    monkeypatch.setattr(zig, "find_spec", lambda name: None)
    with pytest.raises(TokError, match="`build` extra"):
        packaging.package([source], "c", tmp_path / "out")


def test_a_build_is_made_again_only_if_its_sources_or_the_cache_change(tmp_path, monkeypatch):
    monkeypatch.setenv("DOTTOK_CACHE", str(tmp_path / "cache"))
    (tmp_path / "src").mkdir()
    answers = iter([b"first", b"second", b"third"])

    def made():
        return zig.made_once([tmp_path / "src"], lambda folder: next(answers))

    assert made() == made() == b"first"
    (tmp_path / "src/new.zig").touch()
    assert made() == made() == b"second"
    for entry in (tmp_path / "cache/built").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    assert made() == b"third"
