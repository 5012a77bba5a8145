"""The benchmark's checking and judging. No peer is installed here, and no time is asserted."""

import re
import shutil
import sys
from xml.etree import ElementTree

import pytest

from benchmarks import ROOT, cache, command_line, documents, pages, peers, processes, reference, runner
from benchmarks.corpus import paragraphs_of
from benchmarks.measures import MEASURES
from benchmarks.results import Cell, Results
from benchmarks.targets import judge

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark pins cores and reads /proc")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs dottok alone on a short text, with this environment's reference."""
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    monkeypatch.setattr(processes, "environment", lambda peer: ROOT)
    monkeypatch.setattr(processes, "python_of", lambda peer: sys.executable)
    (tmp_path / "mixed.txt").write_text("Hello, мир! 你好 👋\r\n" * 3000, encoding="utf-8")
    filters = ["--peer", ",".join(name for name in peers.PEERS if "dottok" in name), "--repeat", "1"]

    def run(measures, *more, model="gpt2"):
        return command_line.main(["run", str(tmp_path), *filters, "--model", model, "--measure", measures, *more])

    return run


def test_each_measure_runs_and_finds_the_references_ids(run, capsys):
    assert run("encode,node,first-megabyte,memory,call,decode,step,batch") == 0
    assert "MET    ids and decoded text equal the reference's (10 cells)" in capsys.readouterr().out


def test_a_baseline_runs_its_own_code(run, capsys, tmp_path):
    """This one is a copy that forgets the first id."""
    package = shutil.copytree(ROOT / "py/dottok", tmp_path / "copy/py/dottok", ignore=shutil.ignore_patterns("*.pyc"))
    with (package / "__init__.py").open("a") as file:
        file.write("Tokenizer.encode_to_numpy = lambda self, text, **options: self.encode(text, **options)[1:]\n")
    assert run("load", "--baseline", str(tmp_path / "copy")) == 0
    assert re.search(r"dottok [\d.e+]+, baseline-dottok [\d.e+]+ WRONG", capsys.readouterr().out)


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
        Cell("encode", "gpt2", "code", "tokenizers-1", 50, 2),
        Cell("encode", "gpt2", "code", "tokie", 125, 0.8, wrong=True),
        Cell("encode", "gpt2", "code", "fastokens", error="cannot load"),
        Cell("encode", "gpt2", "code", "baseline-dottok", 200, 0.5),
        Cell("load", "llama3", "all", "dottok", 10),
        Cell("load", "llama3", "all", "tokie", 60, 6),
        Cell("load", "gpt2", "all", "dottok", 10),
        Cell("load", "gpt2", "all", "tokie", 60, 6),
    ]
    misses = [verdict.misses for verdict in judge(Results(cells))]
    assert misses == [[], ["llama3 6.00×"], [], ["the mean", "gpt2 code 0.80×"], ["encode gpt2 code 0.50×"]]


def test_a_lead_is_the_median_of_the_rounds_ratios(monkeypatch):
    """The machine is slow in the second round, and in the third only for dottok."""
    figures = {"dottok": iter([50, 100, 100]), "tokie": iter([100, 200, 100])}
    monkeypatch.setattr(documents, "save", lambda text: None)
    monkeypatch.setattr(
        runner.Contest,
        "play",
        lambda _, entrants: {
            peer: [Cell("load", "gpt2", "code", peer.name, next(figures[peer.name]))] for peer in entrants
        },
    )
    cells = runner.Contest(MEASURES["load"], "gpt2", {"code": []}, runner.Options(repeat=3)).run()
    assert [(cell.peer, cell.value, cell.lead) for cell in cells] == [("dottok", 100, None), ("tokie", 100, 2)]


def test_the_docs_hold_the_committed_results(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "DOCS", shutil.copytree(ROOT / "docs", tmp_path / "docs"))
    monkeypatch.setattr(pages, "README", shutil.copyfile(ROOT / "README.md", tmp_path / "README.md"))
    committed = pages.REPORT.read_bytes()
    monkeypatch.setattr(pages, "REPORT", tmp_path / "report.md")
    for name in ("speed.svg", "size.svg"):
        (pages.DOCS / name).unlink()
    pages.write_pages()
    for name in ("performance.md", "size.md", "speed.svg", "size.svg"):
        assert (pages.DOCS / name).read_bytes() == (ROOT / "docs" / name).read_bytes(), (
            "run `python py/benchmarks report`"
        )
    assert pages.REPORT.read_bytes() == committed
    assert pages.README.read_bytes() == (ROOT / "README.md").read_bytes()
    assert ElementTree.parse(pages.DOCS / "speed.svg").getroot().tag.endswith("svg")


def test_the_corpus_has_no_markup(tmp_path):
    (tmp_path / "page.html").write_text("<style>p {}</style><p>One <b>two</b>\n &amp; three</p><li>Four")
    assert [*filter(None, paragraphs_of(tmp_path / "page.html"))] == ["One two & three", "Four"]
