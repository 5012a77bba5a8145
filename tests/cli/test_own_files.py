"""dottok removes and overwrites only what it wrote."""

import shutil
import zipfile
from pathlib import Path

import pytest

from dottok import TokError
from dottok.packaging.output import drafting_file, drafting_folder
from dottok.system.bundled import DEFAULT_TOKENIZER
from support.command import error, output
from support.small_sources import byte_level_document, write_files


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def package(files):
    with drafting_folder("out") as draft:
        write_files(draft, files)


def listing():
    paths = (path for path in Path("out").rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to("out").as_posix(): path.read_bytes().decode() for path in paths}


def test_a_second_package_keeps_what_was_added_or_edited():
    package({"models/a.tok": "a", "old/deep/b": "b", "notes": "n", "lib/c": "c\n"})
    write_files(Path("out"), {"models/mine.tok": "mine", "notes": "edited", "lib/c": b"c\r\n"})
    package({"models/d.tok": "d", "lib/c": "new"})
    assert listing() == {"models/mine.tok": "mine", "notes": "edited", "models/d.tok": "d", "lib/c": "new"}
    assert not Path("out/old").exists()


@pytest.mark.parametrize("mine", ["models/a.tok", "models/b.tok", "lib", "lib/c/inside"])
def test_nothing_changes_if_a_file_is_in_the_way(mine):
    package({"models/a.tok": "a", "other": "o"})
    write_files(Path("out"), {mine: "mine"})
    before = listing()
    with pytest.raises(TokError, match="would be overwritten"):
        package({"models/a.tok": "new", "models/b.tok": "b", "lib/c": "c"})
    assert listing() == before


def test_nothing_is_removed_or_written_through_a_link():
    package({"models/a.tok": "a"})
    Path("out/models").rename("elsewhere")
    Path("out/models").symlink_to("../elsewhere")
    with pytest.raises(TokError, match="would be overwritten"):
        package({"models/a.tok": "new"})
    package({"other": "o"})
    assert Path("elsewhere/a.tok").read_text() == "a"


def test_an_archive_replaces_only_an_unchanged_package():
    def write(name, content):
        with drafting_file(name) as draft, zipfile.ZipFile(draft, "w") as archive:
            archive.writestr("dottok/x", content)

    write("app.jar", "first")
    write("app.jar", "second")
    for name in ("app.jar", "other.jar"):
        with zipfile.ZipFile(name, "a") as archive:
            archive.writestr("Main.class", "mine")
    Path("text.jar").write_text("mine")
    for name in ("app.jar", "other.jar", "text.jar"):
        with pytest.raises(TokError, match="would be overwritten"):
            write(name, "third")
    assert zipfile.ZipFile("app.jar").read("dottok/x") == b"second"
    with pytest.raises(TokError, match="is a folder"):
        write("new/", "")


def test_a_second_export_keeps_an_added_tokenizer():
    output("playground", "--export", "out")
    shutil.copy(DEFAULT_TOKENIZER, "out/1.tok")
    output("playground", "--export", "out")
    assert Path("out/1.tok").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["convert", "tokenizer.json", "--chat-template", "t.jinja", "-o", "t.jinja"],
        ["convert", "tokenizer.json", "--chat-template", "t.tok", "-o", "t.tok"],
        ["convert", "tokenizer.json", "-o", "t.jinja"],
        ["convert", "json.tok", "-o", "json.tok"],
        ["convert", "tokenizer.json", "-o", "new/"],
        ["add-tokens", "x.tok", "-o", "t.jinja"],
        ["add-tokens", "x.tok", "-o", "new/"],
        ["encode", "a", "-o", "x.tok"],
        ["encode", "a", "-o", "new/."],
    ],
)
def test_a_slip_in_the_outputs_name_changes_nothing(arguments):
    sources = dict.fromkeys(["tokenizer.json", "json.tok"], byte_level_document())
    write_files(Path(), sources | dict.fromkeys(["t.jinja", "t.tok"], "{{ messages }}"))
    output("convert", "tokenizer.json", "-o", "x.tok")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert arguments[-1] in error(*arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
