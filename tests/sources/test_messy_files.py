"""Sources as people have them convert to the same bytes, and what is no source gets a message with the cause."""

import codecs
import gzip
import os
import pickle
import subprocess
import sys

import pytest

import dottok
from dottok import TokError, convert
from dottok.converter import sources
from dottok.converter.readers import file_content
from support import small_sources as small
from support.downloads import ROOT
from support.small_sources import as_bytes, write_files

TEMPLATE = "{% for m in messages %}\n{{ m.content }} é\n{% endfor %}\n"
GPT2 = {"tokenizer_config.json": {"tokenizer_class": "GPT2Tokenizer"}}
SOURCES = {
    "tokenizer.json": lambda: {"tokenizer.json": small.byte_level_document(), "chat_template.jinja": TEMPLATE} | GPT2,
    "vocab.txt": lambda: {"vocab.txt": "\n".join(small.BERT_WORDS) + "\n"},
    "vocab.json": lambda: small.vocab_json_files() | GPT2,
    "ranks": lambda: {"small.tiktoken": small.rank_file(small.ranks())},
    "tekken": lambda: {"tekken.json": small.tekken_document()},
    "length-max": lambda: {"tokenizer.json": small.length_max_document(400)},
    "sentencepiece": lambda: {"a.model": small.sentencepiece_model(normalization_rule_name="identity")},
}
WRAPPERS = {
    "gzip": gzip.compress,
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "utf-16-le": lambda data: codecs.BOM_UTF16_LE + data.decode().encode("utf-16-le"),
    "utf-16-be": lambda data: codecs.BOM_UTF16_BE + data.decode().encode("utf-16-be"),
    "utf-16 with no bom": lambda data: data.decode().encode("utf-16-le"),
    "all at once": lambda data: gzip.compress(data.decode().replace("\n", "\r\n").encode("utf-16")),
}
LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4667f208\nsize 33384568\n"
WEB_PAGE = "\n<!DOCTYPE html>\n<html><body>404</body></html>"


def convert_kind(kind, source):
    return convert(source, pattern="gpt2" if kind == "ranks" else None)


def refusal(source, **options):
    with pytest.raises(TokError) as caught:
        convert(source, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("kind", SOURCES)
def test_wrappers_and_names_change_no_byte(tmp_path, kind):
    files = {name: as_bytes(content) for name, content in SOURCES[kind]().items()}
    path = write_files(tmp_path / "clean", files)
    clean = convert_kind(kind, path)
    assert convert_kind(kind, path.rename(path.with_name("download"))) == clean
    for label, wrap in WRAPPERS.items():
        if kind != "sentencepiece" or label == "gzip":
            suffix = ".gz" if label == "gzip" else ""
            write_files(tmp_path / label, {name + suffix: wrap(data) for name, data in files.items()})
            assert convert_kind(kind, tmp_path / label) == clean, label


@pytest.mark.parametrize("kind", ["tokenizer.json", "tekken", "length-max", "sentencepiece"])
def test_a_download_cut_anywhere_says_so(tmp_path, kind):
    data = as_bytes(next(iter(SOURCES[kind]().values())))
    for packed in (data, gzip.compress(data)):
        for size in [*range(20, len(packed), len(packed) // 97), len(packed) - 1]:
            assert "cut short" in refusal(write_files(tmp_path, {"cut": packed[:size]})), size


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LFS_POINTER, "Git LFS pointer"),
        (WEB_PAGE, "HTML page"),
        ("<html>\n<head><title>502</title></head>", "HTML page"),
        ("", "empty"),
        ("Entry not found", "starts with 'Entry not found'"),
        ({"error": "Invalid credentials"}, "server's error message"),
        ({"model_max_length": 1024}, "tokenizer_config.json"),
        ({"model_type": "gpt2", "vocab_size": 5}, "config.json"),
        ({"bos_token": "<s>"}, "special_tokens_map.json"),
        ({"name": "app", "version": "1.0.0"}, "not a tokenizer"),
        ([1, 2], "a list, not a tokenizer"),
        ('{"model": {},\n oops}', "line 2, column 2"),
        ('{"a": ' + "[" * 100_000, "nesting"),
        ('{"model": {"vocab": {"\\ud800": 0}}}', "lone surrogate"),
        ("#version: 0.2\na b\n", "merges.txt"),
        (b"[UNK]\ncaf\xe9\n", "UTF-8 at byte 9"),
        (b"GGUF\x03\0\0\0", "GGUF"),
        (b"PK\x03\x04", "archive"),
        (b"\x1f\x8b\x08\0" + bytes(6) + b"\xff" * 9, "gzip data is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_tokenizer(tmp_path, content, cause):
    path = write_files(tmp_path, {"file": content})
    message = refusal(path)
    assert message.startswith(f"{path}: ")
    assert cause in message


def test_a_tok_as_the_source_comes_out_whole(tmp_path):
    data = dottok.Tokenizer.default().to_bytes()
    assert dottok.convert(write_files(tmp_path, {"x": data})) == data


def test_a_duplicate_id_and_a_merge_of_a_missing_token(tmp_path):
    document = small.byte_level_document()
    document["model"]["merges"].append(["a", "nope"])
    assert "'nope', which the vocabulary lacks" in refusal(write_files(tmp_path, {"x": document}))
    document["model"]["vocab"]["nope"] = 5
    assert "duplicate id 5" in refusal(write_files(tmp_path, {"x": document}))


@pytest.mark.parametrize("name", ["tokenizer_config.json", "config.json", "chat_template.jinja"])
@pytest.mark.parametrize(("content", "cause"), [(LFS_POINTER, "Git LFS"), (WEB_PAGE, "HTML")])
def test_a_bad_file_beside_the_tokenizer_is_named(tmp_path, name, content, cause):
    message = refusal(write_files(tmp_path, {"tokenizer.json": small.byte_level_document(), name: content}))
    assert f"{name} beside it" in message
    assert cause in message


def test_folders_and_paths(tmp_path):
    write_files(tmp_path, {"config.json": {}, "._tokenizer.model": b"\0"})
    assert "has no tokenizer" in refusal(tmp_path)
    write_files(tmp_path, {"de.spm": b"", "en.spm": b""})
    assert "several tokenizers (de.spm, en.spm)" in refusal(tmp_path)
    assert "is a URL" in refusal("https://huggingface.co/openai-community/gpt2")
    assert "only to a Hub model" in refusal(tmp_path, revision="main")
    for missing in (tmp_path / "gone", "model/tokenizer.json", "./gone"):
        with pytest.raises(FileNotFoundError):
            convert(missing)


def test_the_size_limit_holds_before_and_after_unpacking(tmp_path, monkeypatch):
    for module in (sources.folder, file_content):
        monkeypatch.setattr(module, "SOURCE_SIZE_MAX", 1000)
    for data in (b" " * 1001, gzip.compress(b" " * 1001)):
        assert "over the limit" in refusal(write_files(tmp_path, {"x": data}))


def test_arguments(tmp_path):
    path = write_files(tmp_path, SOURCES["vocab.txt"]())
    assert "for tiktoken rank files" in refusal(path, pattern="gpt2")
    assert "source's own files" in refusal(path, output=path)
    for options in ({"control": "[CLS]"}, {"control": [1]}, {"pattern": 5}, {"special_tokens": {"a": 1.5}}):
        with pytest.raises(TypeError):
            convert(path, **options)
    with pytest.raises(TypeError):
        convert(b"vocab.txt")


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = write_files(tmp_path, SOURCES["vocab.txt"]() | {"out/x.tok": b"old"})

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", interrupt)
        convert(path, tmp_path / "out/x.tok")
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == {"x.tok": b"old"}
    with open(tmp_path / "out/x.tok", "rb") as reader:
        assert convert(path, tmp_path / "out/x.tok") == (tmp_path / "out/x.tok").read_bytes()
        assert reader.read() == b"old"


def test_a_link_and_a_pipe_are_written_through(tmp_path):
    path = write_files(tmp_path, SOURCES["vocab.txt"]())
    (tmp_path / "link").symlink_to("real")
    assert convert(path, tmp_path / "link") == (tmp_path / "real").read_bytes()
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert convert(path, tmp_path / "pipe") == pipe.read()


def test_convert_is_callable_whatever_was_imported_first(tmp_path):
    path = write_files(tmp_path, SOURCES["vocab.txt"]())
    script = f"import dottok.converter.spec; from dottok import convert; print(len(convert({str(path)!r})))"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT / "py", capture_output=True, check=True)
    assert int(done.stdout) == len(pickle.loads(pickle.dumps(convert))(path))
