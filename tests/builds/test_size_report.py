"""That the size report can fail. CI runs the report itself."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from dottok.building import needed_features, zig
from size_reports import ROOT, growth, report
from size_reports.agreement import Sample, disagreements
from size_reports.tables import write_tables
from size_reports.variants import (
    BPE_MODELS,
    BUDGETS,
    FLAG_BASES,
    NATIVE_TARGET,
    Variant,
    fixed_variants,
    floor_of,
    select,
)
from support import zoo
from support.sweeps import sampled


def sizes(floor, strip, everything):
    rows = {"wasm/floor": floor, "wasm/flag/strip": strip, "wasm/everything": everything}
    return {name: {"raw": size, "gzip": size} for name, size in rows.items()}


def blamed(now):
    return [name for name, _ in report.regressions(now, sizes(3000, 4000, 30_000))]


def test_growth_is_blamed_on_what_grew():
    assert blamed(sizes(3000, 4200, 30_000)) == ["wasm/flag/strip"]
    assert blamed(sizes(3200, 4200, 30_000)) == ["wasm/floor"]
    assert blamed(sizes(3000, 4000, 30_500)) == ["wasm/everything"]
    assert blamed(sizes(3000, 4000, 30_000) | {"wasm/flag/new": {"raw": 1, "gzip": 1}}) == ["wasm/flag/new"]


def test_noise_and_shrinking_pass():
    assert blamed(sizes(3010, 4030, 30_100)) == []
    assert blamed(sizes(2000, 2500, 20_000)) == []


def test_a_budget_holds_to_the_byte(monkeypatch):
    monkeypatch.setattr(report, "BUDGETS", {"base": {"gzip": 1000}, "short": {"gzip": 500}})
    monkeypatch.setattr(report, "ADDITION_BUDGETS", {"whole": ("base", 200)})
    monkeypatch.setattr(report, "MISSED", {"short": 600})

    def overruns(**sizes):
        return list(report.overruns({name: {"gzip": size} for name, size in sizes.items()}))

    assert overruns(base=1000, whole=1200, short=600) == []
    assert overruns(base=1001, whole=1202, short=601) == [
        "base is 1,001 bytes gzip, over its budget of 1,000",
        "short is 601 bytes gzip, over its budget of 500",
        "whole adds 201 bytes gzip to base, over its budget of 200",
    ]
    assert overruns(short=500) == ["short now meets its budget: take it out of MISSED"]


def test_names_choose_rows_and_what_they_are_measured_against():
    assert select(["wasm/flag/regex", "tok/t5"]) == ["wasm/floor", "wasm/flag/split", "wasm/flag/regex", "tok/t5"]
    assert select(["*/gpt2"]) == ["wasm/preset/gpt2", "native/preset/gpt2", "tok/gpt2"]
    assert select(["wasm/everything"]) == ["wasm/everything-but-chat", "wasm/everything"]
    assert select(["platform/"]) == [f"platform/{name}" for name in zig.platforms()]
    assert set(BUDGETS) <= set(select([])) < set(select(["*"]))
    with pytest.raises(LookupError):
        select(["wasm/flo"])


@pytest.mark.parametrize("flag", sampled(FLAG_BASES, "regex"))
def test_a_flag_that_extends_another_is_measured_where_it_links_code(flag):
    def code_size(row):
        """A build carries a refusal for each flag that it lacks, which may be longer than the flag's code."""
        return len(
            re.sub(rb"this build lacks the feature '\w[^\0]*", b"", zig.compile_core(fixed_variants()[row].features))
        )

    assert code_size(f"wasm/flag/{flag}") > code_size(floor_of(f"wasm/flag/{flag}")) + 4


def test_every_table_has_its_place_in_the_page(tmp_path):
    for page in ("docs/size.md", "size_reports/report.md"):
        (tmp_path / page).parent.mkdir()
        shutil.copy(ROOT / page, tmp_path / page)
    write_tables({name: {"raw": 2000, "gzip": 1000} for name in select(["*"])}, tmp_path)
    budget = BUDGETS["npm/core"]["gzip"] / 1000
    assert f"| `dottok/core` | 2.0 | 1.0 (budget {budget:g}) |" in (tmp_path / "size_reports/report.md").read_text(
        "utf-8"
    )
    assert f"module of your own | 1.0 (budget {budget:g}) |" in (tmp_path / "docs/size.md").read_text("utf-8")


def run_report(*arguments, hidden, tmp_path):
    """With some libraries missing, and another dottok installed."""
    (tmp_path / "dottok.py").write_text("raise SystemExit('this is the installed copy')")
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({hidden}))")
    command = [sys.executable, ROOT / "size_report.py", *arguments]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)


def test_it_measures_the_checkout_and_needs_no_test_library(tmp_path):
    hidden = ["pytest", "hatchling", "tokenizers", "transformers", "elftools"]
    done = run_report("wasm/preset/llama3", hidden=hidden, tmp_path=tmp_path)
    assert "[1/1] wasm/preset/llama3" in done.stderr and "Traceback" not in done.stderr
    module = zig.compile_core({"simd", *needed_features(zoo.tok_path("llama3").read_bytes())})
    assert done.stdout.splitlines()[1].split()[:2] == ["wasm/preset/llama3", f"{len(module):,}"]


def test_it_names_the_extra_that_it_lacks(tmp_path):
    done = run_report(hidden=["ziglang"], tmp_path=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "pip install '.[build]'" in done.stderr


@pytest.mark.exhaustive
def test_it_names_the_function_that_grew(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "zig", tmp_path / "zig")
    shutil.copy(ROOT / "build.zig", tmp_path)
    (tmp_path / "report.json").touch()
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Accept the sizes"]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)
    with (tmp_path / "zig/root.zig").open("a") as root:
        root.write("export fn bloat(cell: *volatile u32) void { inline for (0..99) |number| cell.* = number; }\n")
    monkeypatch.setattr(growth, "ROOT", tmp_path)
    monkeypatch.setattr(growth, "REPORT_PATH", tmp_path / "report.json")
    growth.explain({"wasm/floor": Variant(frozenset()), "native/floor": Variant(frozenset(), NATIVE_TARGET)})
    blocks = capsys.readouterr().out.strip().split("\n\n")
    assert [block.partition(":")[0] for block in blocks] == ["wasm/floor", "native/floor"]
    for block in blocks:
        added, name, history = block.splitlines()[1].split()
        assert (int(added) > 99 * 5, name.rpartition(".")[2], history) == (True, "bloat", "(new)")


def test_other_ids_and_unfounded_refusals_are_faults():
    sample = Sample("gpt2", zoo.tok_path("gpt2").read_bytes(), ["Hello world"])
    everything = frozenset(zig.all_features())
    full, floor = zig.compile_core(everything), zig.compile_core([])
    assert list(disagreements(full, everything, [sample])) == [None]
    assert list(disagreements(floor, frozenset(), [sample])) == []
    assert "refuses gpt2" in next(disagreements(floor, everything, [sample]))
    sample.native_digest = "another"
    assert "other ids" in next(disagreements(full, everything, [sample]))


def test_the_bpe_build_has_what_its_models_need():
    models = "gpt2 roberta whisper smollm2 cl100k llama3 gpt-oss deepseek-v3 deepseek-v4 gemma3 mistral-v1"
    for model in models.split():
        assert needed_features(zoo.tok_path(model).read_bytes()) <= set(BPE_MODELS), model
