"""One long text goes through each command in pieces: the results are those of the whole, and memory stays level."""

import json
import random
import subprocess
import sys

import numpy
import pytest

from dottok.calls import pieces
from dottok.cli import chunking, decoding, text_input
from support import texts, zoo
from support.command import environment, error, output
from support.small_sources import write_files

NAMES = ["gpt2", "bert-uncased", "t5", "mistral-v1"]


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(text_input, "_PIECE_SIZE", 101)
    monkeypatch.setattr(pieces, "_STEP_SIZE", 64)
    monkeypatch.setattr(decoding, "_WHOLE_IDS_MAX", 50)
    monkeypatch.setattr(chunking, "_WINDOW_CHARS", 2000)
    monkeypatch.setattr(chunking, "_UNSETTLED_CHARS", 300)


def long_text(seed):
    parts = [*(text[:200] for text in texts.hard_texts()), *texts.udhr_texts(300)]
    parts.append(json.dumps([{"id": index, "tags": ["a", None]} for index in range(40)], separators=(",", ":")))
    random.Random(seed).shuffle(parts)
    return "Start. " + "".join(parts)


@pytest.mark.parametrize("name", NAMES)
def test_ids_and_text_are_those_of_the_whole(name, small_pieces, tmp_path):
    text, reference = long_text(name), zoo.reference(name)
    ids, options = reference.encode(text).ids, ["-t", zoo.tok_path(name)]
    source = ["-f", write_files(tmp_path, {"text": text.encode()}), *options]
    printed = output("encode", *source)
    assert printed == " ".join(map(str, ids)) + "\n"
    assert json.loads(output("encode", *source, "--format", "jsonl"))["ids"] == ids
    assert (
        output("count", *source, "--no-special-tokens") == f"{len(reference.encode(text, add_special_tokens=False))}\n"
    )
    output("encode", *source, "-o", tmp_path / "ids.npy")
    assert numpy.load(tmp_path / "ids.npy").tolist() == ids
    expected = reference.decode(ids, skip_special_tokens=False)
    assert output("decode", *options, stdin=printed.encode()) == expected
    assert output("decode", *options, "-f", tmp_path / "ids.npy") == expected


@pytest.mark.parametrize("name", NAMES)
def test_chunks_are_those_of_the_whole(name, small_pieces):
    text, tok = long_text(name), zoo.tokenizer(name)
    for budget, overlap in [(12, 0), (40, 10), (30, 24), (300, 0)]:
        options = ["-t", zoo.tok_path(name), "--max-tokens", budget, "--overlap", overlap]
        chunks = list(map(json.loads, output("chunk", *options, stdin=text.encode()).splitlines()))
        assert [(chunk["start"], chunk["end"]) for chunk in chunks] == tok.chunks(text, budget, overlap=overlap)
        assert [chunk["text"] for chunk in chunks] == [text[chunk["start"] : chunk["end"]] for chunk in chunks]


def test_chunks_say_where_they_came_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"a.jsonl": '{"text": ""}\n{"text": "One sentence. And a second."}\n{"text": "𓀀"}\n'})
    assert "a.jsonl, line 3: " in error("chunk", "-n", 2, "--field", "text", "-f", "a.jsonl")
    output("chunk", "-n", 5, "--field", "text", "-f", "a.jsonl", "-o", "chunks.jsonl")
    chunks = list(map(json.loads, (tmp_path / "chunks.jsonl").read_text("utf-8").splitlines()))
    assert [(chunk["file"], chunk["line"], chunk["text"].strip()) for chunk in chunks] == [
        ("a.jsonl", 2, "One sentence."),
        ("a.jsonl", 2, "And a second."),
        ("a.jsonl", 3, "𓀀"),
    ]
    assert "--overlap" in error("chunk", "-n", 4, "--overlap", 4, "text")


def test_the_models_limit_is_the_default_budget():
    chunks = output("chunk", "-t", zoo.tok_path("bert-uncased"), "word " * 1000).splitlines()
    assert [len(json.loads(chunk)["text"].split()) for chunk in chunks] == [510, 490]


def test_memory_does_not_grow_with_the_input(tmp_path):
    """py/benchmarks/big_files.py measures this at full size."""
    script = """import sys, tracemalloc
from dottok.cli import main, text_input, chunking, decoding
from dottok.calls import pieces
pieces._STEP_SIZE = text_input._PIECE_SIZE = chunking._WINDOW_CHARS = decoding._WHOLE_IDS_MAX = 1 << 13
for command in sys.argv[1:]:
    main([command.split()[0], "--help"])
    tracemalloc.start()
    assert main(command.split()) == 0
    print(tracemalloc.get_traced_memory()[1], file=sys.stderr)
    tracemalloc.stop()"""
    size = write_files(tmp_path, {"text": "Considerably international understanding. " * 80_000}).stat().st_size
    commands = ["count -f text", "encode -f text -o ids", "decode -f ids -o back", "chunk -n 200 -f text -o chunks"]
    options = {"cwd": tmp_path, "env": environment(), "capture_output": True, "check": True}
    peaks = subprocess.run([sys.executable, "-c", script, *commands], **options).stderr.split()
    assert [int(peak) < size / 2 for peak in peaks] == [True] * 4, peaks
    assert (tmp_path / "back").read_bytes() == (tmp_path / "text").read_bytes()
