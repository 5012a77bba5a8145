"""That the size report can fail. CI runs the report itself."""

from dottok.building import needed_features, zig
from size_reports import report
from size_reports.agreement import Sample, disagreements
from size_reports.variants import BPE_MODELS, BUDGETS
from support import zoo


def sizes(floor, regex, everything):
    rows = {"wasm/floor": floor, "wasm/flag/regex": regex, "wasm/everything": everything}
    return {name: {"raw": size, "gzip": size} for name, size in rows.items()}


def blamed(now):
    return [fault.split()[0] for fault in report.regressions(now, sizes(3000, 4000, 30_000))]


def test_growth_is_blamed_on_what_grew():
    assert blamed(sizes(3000, 4200, 30_000)) == ["wasm/flag/regex"]
    assert blamed(sizes(3200, 4200, 30_000)) == ["wasm/floor"]
    assert blamed(sizes(3000, 4000, 30_500)) == ["wasm/everything"]
    assert blamed(sizes(3000, 4000, 30_000) | {"wasm/flag/new": {"raw": 1, "gzip": 1}}) == ["wasm/flag/new"]


def test_noise_and_shrinking_pass():
    assert blamed(sizes(3010, 4030, 30_100)) == []
    assert blamed(sizes(2000, 2500, 20_000)) == []


def test_a_budget_holds_to_the_byte():
    at_budget = {name: {"raw": 0, "gzip": 0} | budgets for name, budgets in BUDGETS.items()}
    assert list(report.overruns(at_budget)) == []
    at_budget["wasm/everything"]["gzip"] += 1
    assert list(report.overruns(at_budget)) == ["wasm/everything is 40,001 bytes gzip, over its budget of 40,000"]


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
