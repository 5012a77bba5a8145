"""`dottok encode`, `count` and `decode`. The embedded tokenizer is GPT-2, so its reference gives the ids."""

import codecs
import json

import numpy
import pytest

from dottok.cli import encoding, text_input
from support import zoo
from support.command import error, output
from support.small_sources import write_files

TEXT = " Café\r\nПривет 😀\r\ufeff\n\n"


def ids_of(text):
    return zoo.reference("gpt2").encode(text).ids


def line_of(text):
    return " ".join(map(str, ids_of(text))) + "\n"


def test_hello_world(backend):
    assert output("encode", "Hello world", "--backend", backend) == "15496 995\n"
    assert output("count", "--backend", backend, "Hello world") == "2\n"
    assert output("decode", "15496", "--backend", backend, "995") == "Hello world"


def test_arguments_are_taken_as_they_are():
    assert output("encode", "", stdin=b"unread") == "\n"
    assert output("encode", "--", "-f") == line_of("-f")
    assert output("encode", TEXT) == line_of(TEXT)
    assert "--encoding" in error("encode", "caf\udce9")
    assert output("encode", "caf\udce9", "--encoding", "latin-1") == line_of("café")


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TEXT.encode(), []),
        (TEXT.encode("utf-8-sig"), []),
        (codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"), []),
        (codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"), []),
        (TEXT.encode("utf-8-sig"), ["--encoding", "UTF8"]),
        (TEXT.encode("utf-16-be"), ["--encoding", "utf-16-be"]),
        (TEXT.encode("utf-32"), ["--encoding", "utf-32"]),
        (TEXT.encode("gb18030"), ["--encoding", "gb18030"]),
    ],
)
def test_text_is_exact_in_every_encoding(tmp_path, monkeypatch, data, options):
    monkeypatch.setattr(text_input, "_PIECE_SIZE", 5)
    assert output("encode", *options, stdin=data) == line_of(TEXT)
    assert output("encode", *options, "-f", write_files(tmp_path, {"a.txt": data})) == line_of(TEXT)


def test_only_one_bom_is_dropped_and_a_nul_is_text():
    assert output("encode", stdin="\ufeff\ufeffa".encode()) == line_of("\ufeffa")
    assert output("encode", stdin=b"one\0two\0") == line_of("one\0two\0")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a café au lait".encode("cp1252"), "UTF-8 at byte 5"),
        ("plain text é".encode()[:-1], "UTF-8 at byte 11"),
        ("Hello world".encode("utf-16-le"), "--encoding utf-16-le"),
        ("Привет мир".encode("utf-16-be"), "--encoding utf-16-be"),
        ("Hello".encode("utf-32-le"), "--encoding utf-32-le"),
        ("Hello".encode("utf-32"), "--encoding utf-32"),
        ("Hello".encode("utf-16")[:-1], "UTF-16-LE"),
    ],
)
def test_other_encodings_are_refused(monkeypatch, data, message):
    monkeypatch.setattr(text_input, "_PIECE_SIZE", 8)
    found = error("count", stdin=data)
    assert message in found
    assert "--encoding" in found


def test_template_and_special_token_options():
    bert = ["-t", zoo.tok_path("bert-uncased")]
    assert output("encode", *bert, "hello") == "101 7592 102\n"
    assert output("count", *bert, "hello", "--no-special-tokens") == "1\n"
    assert output("encode", "<|endoftext|>", "--split-special-tokens") == "27 91 437 1659 5239 91 29\n"
    assert output("decode", *bert, "--skip-special-tokens", "101", "7592", "102") == "hello"
    assert output("encode", "Hello world", "--format", "names") == "15496\tHello\n995\tĠworld\n"


@pytest.fixture
def documents(tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "_BATCH_TEXTS", 2)
    monkeypatch.setattr(text_input, "_PIECE_SIZE", 4)
    monkeypatch.chdir(tmp_path)
    contents = {"a.txt": "one two\r\n\nthree\u2028four", "empty.txt": "", "b.txt": "Привет\n"}
    write_files(tmp_path, contents)
    return contents


def test_many_files(documents):
    assert output("encode", "-f", "a.txt", "empty.txt", "-f", "b.txt") == "".join(map(line_of, documents.values()))
    counts = [len(ids_of(text)) for text in documents.values()]
    rows = [line.split() for line in output("count", "-f", *documents).splitlines()]
    assert rows == [[str(n), name] for n, name in zip([*counts, sum(counts)], [*documents, "total"], strict=True)]


def test_json_lines(tmp_path, documents):
    output("encode", "--lines", "-f", *documents, "-o", "ids.jsonl")
    lines = [("a.txt", 1, "one two"), ("a.txt", 2, ""), ("a.txt", 3, "three\u2028four"), ("b.txt", 1, "Привет")]
    records = list(map(json.loads, (tmp_path / "ids.jsonl").read_text().splitlines()))
    assert records == [{"file": name, "line": number, "ids": ids_of(text)} for name, number, text in lines]


def test_npy(documents):
    output("encode", "-f", *documents, "-o", "ids.npy")
    ids, starts = numpy.load("ids.npy"), numpy.load("ids.starts.npy")
    assert ids.dtype == numpy.uint32
    assert [row.tolist() for row in numpy.split(ids, starts[1:])] == [*map(ids_of, documents.values()), []]
    output("encode", "Hello world", "-o", "ids.npy")
    assert (numpy.load("ids.npy").tolist(), numpy.load("ids.starts.npy").tolist()) == ([15496, 995], [0, 2])


def test_a_failure_leaves_the_old_output(tmp_path, documents):
    write_files(tmp_path, {"bad.txt": b"\xff", "ids.npy": b"old"})
    assert "bad.txt" in error("encode", "-f", *documents, "bad.txt", "-o", "ids.npy")
    assert (tmp_path / "ids.npy").read_bytes() == b"old"
    assert {path.name for path in tmp_path.iterdir()} == {*documents, "bad.txt", "ids.npy"}


@pytest.mark.parametrize(
    "spelled", ["15496 995", "15496,995", "15496, 995,\n", "15496\r\n995\r\n", "[15496, 995]", "[\n 15496,\n\t995\n]\n"]
)
def test_decode_takes_ids_as_people_write_them(spelled):
    assert output("decode", spelled) == "Hello world"
    assert output("decode", *spelled.split()) == "Hello world"
    assert output("decode", stdin=spelled.encode("utf-16")) == "Hello world"


def test_decode_into_a_pipe_is_exact():
    text = TEXT + "\x1b[0m"
    assert output("decode", stdin=line_of(text).encode()) == text
    assert output("decode", stdin=b"[]") == ""
    assert output("decode", "15496", "99999", "--skip-unknown-ids") == "Hello"


@pytest.mark.parametrize("word", ["-1", "1.0", "1e3", "abc", "٣", "1_0", "[1]", "9" * 5000, "1;2"])
def test_decode_refuses_what_is_no_id(word):
    assert f"line 2: {word[:40]!r} is not a token id" in error("decode", stdin=f"5\n{word} 7".encode())


def test_mistakes(tmp_path, documents):
    write_files(tmp_path, {"x.json": {"model": {}}, "cut.tok": zoo.tok_path("gpt2").read_bytes()[:999]})
    cases = [
        ("50257", ["decode", "50257"]),
        ("9999999999", ["decode", "9999999999"]),
        ("not both", ["encode", "a", "-f", "a.txt"]),
        ("not both", ["decode", "1", "-f", "a.txt"]),
        ("gone.txt: No such file", ["encode", "-f", "a.txt", "gone.txt"]),
        ("Is a directory", ["encode", "-f", "."]),
        ("gone/ids.txt: No such file", ["encode", "a", "-o", "gone/ids.txt"]),
        ("also an input", ["encode", "-f", "a.txt", "-o", "./a.txt"]),
        ("-o OUT.npy", ["encode", "a", "--format", "npy"]),
        ("not a text encoding", ["encode", "--encoding", "base64"]),
        ("model", ["encode", "-t", "x.json", "a"]),
        ("truncated", ["encode", "-t", "cut.tok", "a"]),
        ("cut.tok: ", ["diff", zoo.tok_path("gpt2"), "cut.tok"]),
        ("dottok convert owner/model", ["verify", "owner/model"]),
        ("unrecognized arguments: world", ["encode", "Hello", "world"]),
        ("invalid choice", ["tokenize"]),
    ]
    for message, arguments in cases:
        assert message in error(*arguments)
