"""Any source after -t, files that are mistaken for texts, folders, readable tokens and JSON Lines of conversations."""

import base64
import gzip
import json

import pytest
import transformers

from dottok.converter import cache
from support import zoo
from support.command import error, output, run
from support.small_sources import write_files

UNSET = {"DOTTOK_TOKENIZER": ""}
VOCABULARY = "[UNK]\n[CLS]\n[SEP]\ncafe\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOTTOK_CACHE", str(tmp_path / ".cache"))


def count_of(text):
    return len(zoo.reference("gpt2").encode(text).ids)


def test_any_source_is_converted_once(tmp_path, monkeypatch):
    write_files(tmp_path, {"model/vocab.txt": VOCABULARY})
    assert output("encode", "-t", "model", "Café") == "1 3 2\n"
    monkeypatch.setattr(cache, "convert", None)
    assert output("decode", "-t", "model", "3") == "cafe"
    assert "wordpiece" in output("info", "model")
    assert "No such file" in error("encode", "-t", "gone.json", "a")


def test_the_cache_tells_patterns_apart(tmp_path):
    tokens = [*(bytes([byte]) for byte in range(256)), b"12"]
    ranks = "".join(f"{base64.b64encode(token).decode()} {rank}\n" for rank, token in enumerate(tokens))
    write_files(tmp_path, {"x.tiktoken": ranks})
    for _ in range(2):
        assert output("encode", "-t", "x.tiktoken", "--pattern", r"\d+", "12") == "256\n"
        assert output("encode", "-t", "x.tiktoken", "--pattern", r"\d", "12") == "49 50\n"
    assert "pattern" in error("encode", "-t", "x.tiktoken", "12")


def test_the_default_comes_from_the_environment_or_is_announced(tmp_path):
    write_files(tmp_path, {"vocab.txt": VOCABULARY})
    named = {"DOTTOK_TOKENIZER": "vocab.txt"}
    assert run("encode", "cafe", variables=named) == (0, "1 3 2\n", "")
    assert run("encode", "Hello", "-t", zoo.tok_path("gpt2"), variables=named) == (0, "15496\n", "")
    assert "also an input" in run("encode", "cafe", "-o", "vocab.txt", variables=named).err
    assert "DOTTOK_TOKENIZER is gone.tok: No such" in run("info", variables={"DOTTOK_TOKENIZER": "gone.tok"}).err
    status, out, err = run("encode", "Hello", variables=UNSET)
    assert (status, out, err.count("\n")) == (0, "15496\n", 1)
    assert "GPT-2" in err and "-t " in err
    assert "describe a source" in run("encode", "a", "--revision", "main", variables=UNSET).err


@pytest.mark.parametrize("command", [["count"], ["encode"], ["chunk", "-n", "9"]])
def test_a_text_that_names_a_file_is_refused(tmp_path, command):
    as_text = output(*command, "README.md")
    write_files(tmp_path, {"README.md": "Hello", "b.md": "world"})
    message = error(*command, "README.md")
    assert "-f" in message and "--" in message
    assert output(*command, "--", "README.md") == as_text
    assert "put -f before" in error(*command, "README.md", "b.md")


def test_folders_are_counted_file_by_file(tmp_path):
    texts = {"docs/a.md": "one two three", "docs/deep/b.md": "Привет", "c.txt": "four"}
    write_files(tmp_path, texts | {"docs/.git/HEAD": "hidden", "docs/logo.png": b"\x89PNG\xff", "empty/.keep": ""})
    (tmp_path / "docs/loop").symlink_to(tmp_path)
    status, out, err = run("count", "-f", "docs", "c.txt")
    rows = [*((count_of(text), name) for name, text in texts.items()), (sum(map(count_of, texts.values())), "total")]
    assert (status, [line.split() for line in out.splitlines()]) == (0, [[str(n), name] for n, name in rows])
    assert "docs/logo.png" in err and err.count("\n") == 1
    assert output("count", "-f", "docs/deep").split()[1::2] == ["docs/deep/b.md", "total"]
    assert "no text files" in error("count", "-f", "empty")
    assert "is also a folder" in error("count", "docs")
    write_files(tmp_path, {"docs/cut.txt.gz": gzip.compress(b"five six")[:-9]})
    assert "cut.txt.gz is cut short" in error("count", "-f", "docs")


def test_a_tok_is_packed_if_its_name_says_so(tmp_path):
    write_files(tmp_path, {"model/vocab.txt": VOCABULARY})
    for name in ("a.tok", "a.tok.gz", "a.tok.gz"):
        assert run("convert", "model", "-o", name)[0] == run("add-tokens", name, "<x>", "-o", f"b{name}")[0] == 0
    for name in ("a.tok", "ba.tok"):
        assert gzip.decompress((tmp_path / f"{name}.gz").read_bytes()) == (tmp_path / name).read_bytes()


@pytest.mark.parametrize(
    ("model", "text", "shown"),
    [
        ("gpt2", "Zoë 😀\n", ["Z", "o", "ë", r" \xf0\x9f\x98", r"\x80", r"\n"]),
        ("mistral-v1", "a Zoë", ["<s>", " a", " Z", "o", "ë"]),
    ],
)
def test_tokens_are_shown_as_they_read(model, text, shown):
    def column(layout):
        return [
            line.split("\t")[1]
            for line in output("encode", "-t", zoo.tok_path(model), "--format", layout, text).splitlines()
        ]

    assert column("names") == zoo.reference(model).encode(text).tokens
    assert column("tokens") == shown


def test_chat_takes_json_lines():
    reference = transformers.TokenizersBackend.from_pretrained(zoo.source_path("smollm2").parent)
    talks = [
        [{"role": "user", "content": "Hi\u2028é"}],
        [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}],
    ]
    ids = [reference.apply_chat_template(talk, return_dict=False) for talk in talks]
    texts = [reference.apply_chat_template(talk, tokenize=False) for talk in talks]
    lines = ["", json.dumps(talks[0], ensure_ascii=False), "", json.dumps({"messages": talks[1]}), ""]
    command = ["chat", "-t", zoo.tok_path("smollm2")]

    def chat(lines, *options, call=output):
        return call(*command, *options, stdin="\r\n".join(lines).encode("utf-8-sig"))

    assert [[*map(int, line.split())] for line in chat(lines).splitlines()] == ids
    assert chat(lines, "--format", "text") == "".join(f"{text}\n" for text in texts)
    records = [{"line": line, "ids": row, "text": text} for line, row, text in zip([2, 4], ids, texts, strict=True)]
    assert [*map(json.loads, chat(lines, "--format", "jsonl").splitlines())] == records
    for one in ([*map(json.dumps, talks[1])], json.dumps(talks[1], indent=1).splitlines(), lines[3:]):
        assert chat(one, "--format", "text") == texts[1]
    for bad in (
        "{",
        '{"text": 1}',
        '{"messages": 1}',
        json.dumps({"messages": talks[0], "chat_template_kwargs": "{}"}),
    ):
        assert "line 6" in chat([*lines, bad], call=error)
    assert "is not JSON" in chat([], call=error)
