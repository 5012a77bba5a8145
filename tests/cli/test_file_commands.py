"""`dottok convert`, `info`, `verify`, `add-tokens` and `diff`."""

import json
import os
import sys

import pytest

from dottok import Tokenizer, convert
from support import small_sources as small
from support import zoo
from support.command import error, output, run
from support.small_sources import write_files

SOURCES = {
    "tokenizers": lambda: {"source": small.byte_level_document()},
    "sentencepiece": lambda: {"source": small.sentencepiece_model(normalization_rule_name="identity")},
    "tiktoken": lambda: {"source": small.rank_file(small.ranks())},
    "mistral-common": lambda: {"source": small.tekken_document()},
    "greedy matcher": lambda: {"source": small.length_max_document(500, ["<think>"])},
    "transformers": lambda: {"source": "\n".join(small.BERT_WORDS)},
}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("library", SOURCES)
def test_convert_and_verify(tmp_path, library):
    write_files(tmp_path, SOURCES[library]() | {"text.txt": "Alle Menschen sind frei."})
    pattern = ["--pattern", "cl100k"] if library == "tiktoken" else []
    assert "x.tok" in output("convert", "source", "-o", "x.tok", *pattern)
    report = output("verify", "x.tok", "--against", "source", "-f", "text.txt", *pattern)
    assert report.startswith("ok: native, wasm and ")
    assert library in report


def test_verify_fails_against_another_tokenizer(tmp_path):
    document = small.byte_level_document()
    convert(write_files(tmp_path, {"source": document}), "x.tok")
    assert "native and wasm give the same ids" in output("verify", "x.tok")
    document["normalizer"] = {"type": "Replace", "pattern": {"String": "zebra"}, "content": "horse"}
    write_files(tmp_path, {"source": document, "zoo.txt": "a zebra"})
    status, out, err = run("verify", "x.tok", "--against", "source", "-f", "zoo.txt")
    assert status == 1
    assert out.startswith("zoo.txt: from token ")
    assert "1 of " in err


def test_verify_names_the_library_that_it_lacks(tmp_path, monkeypatch):
    convert(write_files(tmp_path, SOURCES["tokenizers"]()), "x.tok")
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert "pip install 'tokenizers" in error("verify", "x.tok", "--against", "source")


def test_special_and_control_options(tmp_path):
    write_files(tmp_path, SOURCES["tiktoken"]())
    output("convert", "source", "--pattern=gpt2", "--special", "<a>=1000", "<b=c>", "--control", "z", "-o", "x.tok")
    assert json.loads(output("info", "x.tok", "--json"))["control_tokens"] == {"z": 122, "<a>": 1000, "<b=c>": 1001}
    assert "twice" in error("convert", "source", "--pattern=gpt2", "--special", "a", "a=5", "-o", "x.tok")


def test_a_warning_is_one_line(tmp_path):
    document = small.byte_level_document()
    document["model"]["dropout"] = 0.1
    write_files(tmp_path, {"tokenizer.json": document})
    status, _, err = run("convert", ".", "-o", "x.tok")
    assert (status, err.count("\n")) == (0, 1)
    assert err.startswith("dottok: warning: BPE dropout")


def test_info():
    report = output("info", zoo.tok_path("t5"))
    for fact in ("unigram", "32,100 ids", "charsmap", "A </s>", "<extra_id_99>=32000 ... <extra_id_0>=32099"):
        assert fact in report
    assert "scan(gpt2)" in output("info", zoo.tok_path("gpt2"))


def test_add_tokens_and_diff(tmp_path):
    convert(write_files(tmp_path, {"source": small.length_max_document(16_384)}), "old.tok")
    report = output("add-tokens", "old.tok", "-o", "chat.tok")
    assert "16384  <|im_start|>  (new)" in report
    assert "16384 before, 16512 after" in report
    assert "slots left: 111" in report
    report = output("add-tokens", "chat.tok", "-o", "more.tok", "<|audio|>", "<think>")
    assert "16401  <|audio|>  (was <|reserved_0|>)" in report
    assert "16386  <think>  (already present)" in report
    assert "16512 before, 16512 after" in report

    assert "are the same" in output("diff", "old.tok", "old.tok")
    assert "appended as '<|im_start|>'" in output("diff", "old.tok", "more.tok")
    assert "is now '<|audio|>'" in output("diff", "chat.tok", "more.tok")
    assert run("diff", "more.tok", "chat.tok").status == run("diff", "chat.tok", "old.tok").status == 1


def test_an_interrupted_add_tokens_leaves_the_file_whole(tmp_path, monkeypatch):
    data = Tokenizer.default().to_bytes()
    write_files(tmp_path, {"x.tok": data})

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert run("add-tokens", "x.tok", "-o", "x.tok") == (130, "", "")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"x.tok": data}


def test_names_never_bring_control_characters_to_the_screen(tmp_path):
    write_files(tmp_path, {"x.tok": Tokenizer.default().to_bytes()})
    name = "<\x1b[2J\x9b\u202e>"
    for arguments in (
        ["add-tokens", "x.tok", name, "-o", "y.tok"],
        ["info", "y.tok"],
        ["diff", "x.tok", "y.tok"],
        ["encode", "-t", "y.tok", "--format", "tokens", name],
    ):
        assert r"<\x1b[2J\x9b\u202e>" in output(*arguments)
    assert r"\x1b" in error("info", name)


def test_help():
    overview = output()
    for command in (
        "convert",
        "encode",
        "decode",
        "count",
        "info",
        "verify",
        "build",
        "add-tokens",
        "diff",
        "playground",
    ):
        assert command in overview
        assert output(command, "--help").startswith(f"usage: dottok {command}")
    assert output("--version").startswith("dottok")
    assert "port" in error("playground", "--port", "70000")
