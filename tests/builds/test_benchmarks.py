"""The benchmark's checking and judging. No peer is installed here, and no time is asserted."""

import shutil
import sys
from xml.etree import ElementTree

import pytest

from benchmarks import ROOT, cache, command_line, documents, pages, peers, reference, runner
from benchmarks.corpus import paragraphs_of
from benchmarks.measures import MEASURES
from benchmarks.results import Cell, Results
from benchmarks.targets import judge

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark pins cores and reads /proc")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs dottok alone on a short text, with this environment's reference."""
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    monkeypatch.setattr(peers, "environment", lambda peer: ROOT)
    monkeypatch.setattr(peers, "python_of", lambda peer: sys.executable)
    (tmp_path / "mixed.txt").write_text("Hello, мир! 你好 👋\r\n" * 3000, encoding="utf-8")
    filters = ["--model", "gpt2", "--peer", "dottok,dottok-wasm,dottok-preset", "--repeat", "1"]
    return lambda measures: command_line.main(["run", str(tmp_path), *filters, "--measure", measures])


def test_each_measure_runs_and_finds_the_references_ids(run, capsys):
    assert run("encode,node,node-preset,load,memory,call,decode,batch") == 0
    assert "MET    ids and decoded text equal the reference's (9 cells)" in capsys.readouterr().out


def test_other_ids_fail_the_run(run, capsys, monkeypatch):
    right = reference.expected
    monkeypatch.setattr(reference, "expected", lambda *job, **how: [[*row[:-1], "0"] for row in right(*job, **how)])
    assert run("encode") == 1
    assert "WRONG" in capsys.readouterr().out


def test_documents_are_whole_characters_and_lose_nothing():
    text = "aé€👋".encode() * 50
    pieces = documents.cut(text, 7)
    assert "".join(piece.decode() for piece in pieces).encode() == text
    assert max(map(len, pieces)) == 7


def test_the_opponent_is_the_best_peer_even_if_it_is_wrong():
    cells = [
        Cell("encode", "gpt2", "code", "dottok", 100),
        Cell("encode", "gpt2", "code", "tokenizers-1", 50),
        Cell("encode", "gpt2", "code", "tokie", 125, wrong=True),
        Cell("encode", "gpt2", "code", "fastokens", error="cannot load"),
        Cell("load", "llama3", "all", "dottok", 10),
        Cell("load", "llama3", "all", "tokie", 60),
        Cell("load", "llama3", "all", "tokenizers-1", 200),
    ]
    misses = [verdict.misses for verdict in judge(Results(cells))]
    assert misses == [[], ["the mean", "gpt2 code 0.80×"], [], [], ["llama3 20.00×"]]


def test_a_close_cell_gets_a_rematch_in_which_each_ones_best_counts(monkeypatch):
    figures = {"dottok": iter([100, 90, 150, 95, 80]), "tokie": iter([120, 130, 70, 110, 60]), "tiktoken": iter([9])}
    monkeypatch.setattr(documents, "save", lambda text: None)
    monkeypatch.setattr(runner.Contest, "may_leave_out", lambda *_: False)
    monkeypatch.setattr(
        runner.Contest,
        "time",
        lambda _, peer, __: [Cell("encode", "gpt2", "code", peer.name, next(figures[peer.name]))],
    )
    cells = runner.Contest(MEASURES["encode"], "gpt2", {"code": []}, runner.Options(peers=[*figures])).run()
    assert {cell.peer: cell.value for cell in cells} == {"dottok": 150, "tokie": 130, "tiktoken": 9}


def test_the_docs_hold_the_committed_results(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "DOCS", shutil.copytree(ROOT / "docs", tmp_path / "docs"))
    monkeypatch.setattr(pages, "README", shutil.copyfile(ROOT / "README.md", tmp_path / "README.md"))
    for name in ("speed.svg", "size.svg"):
        (pages.DOCS / name).unlink()
    pages.write_pages()
    for name in ("performance.md", "size.md", "speed.svg", "size.svg"):
        assert (pages.DOCS / name).read_bytes() == (ROOT / "docs" / name).read_bytes(), (
            "run `python py/benchmarks report`"
        )
    assert pages.README.read_bytes() == (ROOT / "README.md").read_bytes()
    assert ElementTree.parse(pages.DOCS / "speed.svg").getroot().tag.endswith("svg")


def test_the_corpus_has_no_markup(tmp_path):
    (tmp_path / "page.html").write_text("<style>p {}</style><p>One <b>two</b>\n &amp; three</p><li>Four")
    assert [*filter(None, paragraphs_of(tmp_path / "page.html"))] == ["One two & three", "Four"]
