import gzip
import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from dottok import Tokenizer
from dottok.converter import cache


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("DOTTOK_CACHE", str(tmp_path / "cache"))
    return lambda: sorted((tmp_path / "cache").glob("*.tok"))


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\none\ntwo\n")
    return tmp_path / "model"


@pytest.fixture
def conversions(monkeypatch):
    calls, convert = [], cache.convert
    monkeypatch.setattr(cache, "convert", lambda source, **options: calls.append(source) or convert(source, **options))
    return calls


def encode(model, text="one", **options):
    return Tokenizer.from_pretrained(model, **options).encode(text, add_special_tokens=False)


def test_a_source_is_converted_once(model, entries, conversions, backend):
    assert encode(model, backend=backend) == encode(str(model)) == [3]
    assert len(conversions) == len(entries()) == 1


def test_a_changed_source_is_not_served_even_with_the_same_size_and_time(model, entries):
    assert encode(model) == [3]
    before = (model / "vocab.txt").stat()
    (model / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\ntwo\none\n")
    os.utime(model / "vocab.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert encode(model, "ONE") == [4]
    (model / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    assert encode(model, "ONE") == [0]


def test_a_changed_converter_is_not_served(model, entries, tmp_path):
    package = shutil.copytree(cache.Path(cache.__file__).parents[1], tmp_path / "copy/dottok")
    command = [sys.executable, "-c", f"import dottok; dottok.Tokenizer.from_pretrained({str(model)!r})"]
    encode(model)
    subprocess.run(command, cwd=package.parent, check=True)
    assert len(entries()) == 1
    with open(package / "converter/writer/vocabulary.py", "a") as file:
        file.write("# A change.\n")
    subprocess.run(command, cwd=package.parent, check=True)
    assert len(entries()) == 2


def test_a_damaged_entry_is_made_again(model, entries):
    encode(model)
    [entry] = entries()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:50])
    assert encode(model) == [3]
    assert entry.read_bytes() == whole


def test_a_cache_that_cannot_be_written_gives_one_warning_that_names_it(model, monkeypatch):
    monkeypatch.setenv("DOTTOK_CACHE", str(model / "vocab.txt/cache"))
    with pytest.warns(UserWarning) as caught:
        assert encode(model) == encode(model) == [3]
    [warning] = caught
    assert str(model / "vocab.txt/cache") in str(warning.message)


def test_processes_can_fill_the_cache_at_once(model, entries):
    script = f"import dottok; input(); print(dottok.Tokenizer.from_pretrained({str(model)!r}).encode('two'))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(3)]
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [process.communicate()[0] for process in processes] == ["[1, 4, 2]\n"] * 3
    assert len(entries()) == 1


def test_a_tok_is_opened_as_it_is(model, entries, conversions, tmp_path):
    (tmp_path / "x.tok").write_bytes(Tokenizer.default().to_bytes())
    assert encode(tmp_path / "x.tok", "Hello world") == [15496, 995]
    (tmp_path / "x.tok.gz").write_bytes(gzip.compress(Tokenizer.default().to_bytes()))
    assert encode(tmp_path / "x.tok.gz", "Hello world") == [15496, 995]
    assert conversions == []
    assert cache.convert(tmp_path / "x.tok.gz") == cache.convert(tmp_path / "x.tok")


def test_files_that_are_as_they_were_are_not_read_again(model, entries, monkeypatch):
    (model / "tokenizer_config.json").write_text(json.dumps({}))
    later = time.time_ns() + 10**10
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert encode(model) == [3]
    with monkeypatch.context() as patch:
        patch.setattr(cache, "load_source", None)
        assert encode(model) == [3]
    (model / "tokenizer_config.json").unlink()
    (model / "chat_template.jinja").write_text("new")
    assert Tokenizer.from_pretrained(model).chat_template == "new"


def test_a_path_that_leaves_a_link_is_not_taken_for_the_links_neighbour(model, entries, monkeypatch, tmp_path):
    for name in ("far/model", "far/inner"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "far/model/vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\ntwo\none\n")
    (tmp_path / "link").symlink_to(tmp_path / "far/inner")
    later = time.time_ns() + 10**10
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert [encode(f"{tmp_path}/link/../model"), encode(model)] == [[4], [3]]
