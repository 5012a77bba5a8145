"""The figures that dottok means to reach, each judged as met or missed."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .measures import GRID_MODELS, LARGE_BPE_MODELS, WITH_SEQUELS
from .peers import OURS, REFERENCE, TOKENIZERS_1
from .results import Cell, Duel, Results

CHAT_MEMORY_MAX_MB = {"llama3": 3.5, "gemma3": 7}
#: Where no cell may lose more than 3% beside the baseline.
_TIMED = [name for name, measure in WITH_SEQUELS.items() if measure.unit != "MB"]


@dataclass(frozen=True)
class Verdict:
    target: str
    measured: str
    misses: list[str]

    @property
    def word(self) -> str:
        return "missed" if self.misses else "met"


def place(cell: Cell) -> str:
    return cell.model if cell.text == "all" else f"{cell.model} {cell.text}"


def at_least(target: str, leads: dict[str, float], least: float, mean_least: float = 0) -> Verdict | None:
    if not leads:
        return None
    mean = statistics.geometric_mean(leads.values())
    misses = [f"{name} {lead:.2f}×" for name, lead in sorted(leads.items(), key=lambda item: item[1]) if lead < least]
    if mean < mean_least:
        misses.insert(0, "the mean")
    return Verdict(target, f"least {min(leads.values()):.2f}×, mean {mean:.2f}×, {len(leads)} cells", misses)


def at_most(target: str, cells: list[Cell], limits: Sequence[float], unit: str) -> Verdict | None:
    figures = {place(cell): cell.value or 0 for cell in cells}
    misses = [
        f"{name} {value:.1f}{unit}"
        for (name, value), limit in zip(figures.items(), limits, strict=True)
        if value > limit
    ]
    if not cells:
        return None
    each = "; ".join(f"{value:.1f}{unit}" for value in figures.values())
    measured = each if len(cells) <= 2 else f"most {max(figures.values()):.1f}{unit}, {len(cells)} cells"
    return Verdict(target, measured, misses)


def leads(duels: Iterable[Duel], models: Sequence[str] = ()) -> dict[str, float]:
    return {place(duel.ours): duel.lead for duel in duels if not models or duel.ours.model in models}


def exactness(results: Results) -> Verdict | None:
    ours = [cell for cell in results.cells.values() if cell.ours and cell.measure not in ("download", "scaling-memory")]
    misses = [f"{cell.measure} {place(cell)} ({cell.error or 'differs'})" for cell in ours if cell.wrong or cell.error]
    return Verdict("ids and decoded text equal the reference's", f"{len(ours)} cells", misses) if ours else None


def judge(results: Results) -> list[Verdict]:
    """A target with no figure in `results` is left out. Means are geometric."""
    duels, baseline, large = results.duels, results.baseline_duels, LARGE_BPE_MODELS
    others = [model for model in GRID_MODELS if model not in large]
    memory = results.select("chat-memory", peer=OURS.name)
    beside_baseline = {f"{name} {where}": lead for name in _TIMED for where, lead in leads(baseline(name)).items()}
    verdicts = [
        exactness(results),
        at_least("file to the ids of a first 1 MB: ahead of every peer", leads(duels("first-megabyte")), 1),
        at_least("the same: no later than the baseline", leads(baseline("first-megabyte")), 1),
        at_least("file to first ids, large BPE: 12× sooner than tokie", leads(duels("load"), large), 12),
        at_least("file to first ids, the rest: 6× sooner than tokie", leads(duels("load"), others), 6),
        at_least("file to first ids in Node: 8× sooner than every peer", leads(duels("node-load")), 8),
        at_least("the same: 2.5× sooner than the baseline", leads(baseline("node-load")), 2.5),
        at_least("a first request in workerd: 2.5× sooner than the baseline", leads(baseline("workerd-load")), 2.5),
        at_most(
            "memory after one chat turn: 3.5 MB for llama3, 7 MB for gemma3",
            memory,
            [CHAT_MEMORY_MAX_MB[cell.model] for cell in memory],
            " MB",
        ),
        at_least("native, second pass: 1× every peer, 1.7× on average", leads(duels("second-pass")), 1, 1.7),
        at_least("native, cold: 1.4× every peer, 2.5× on average", leads(duels("encode")), 1.4, 2.5),
        at_least("Node, cold: 6.5× every peer, 11× on average", leads(duels("node")), 6.5, 11),
        at_least("wasmtime, 32 KB documents: 0.65× native on average", leads(duels("wasmtime")), 0, 0.65),
        at_least("decode: 1.5× every peer", leads(duels("decode")), 1.5),
        at_least("batch on two cores: 1.7× one core", leads(duels("batch")), 1.7),
        at_least(f"100-byte call: as fast as {TOKENIZERS_1.title}", leads(duels("call")), 1),
        at_least(f"one stream step: as fast as {REFERENCE.title}", leads(duels("step")), 1),
        at_least("wasmtime, 100-byte call: 0.2× native", leads(duels("wasmtime-call")), 0.2),
        at_least("wasmtime, one stream step: 0.2× native", leads(duels("wasmtime-step")), 0.2),
        at_least("wasmtime, opening gpt2: 5× sooner than the first time", leads(duels("wasmtime-load")), 5),
        at_least("every timed cell: 0.97× the baseline", beside_baseline, 0.97),
    ]
    for measure, limit, target in (
        ("scaling", 15, "10 MB of hostile text: at most 15× the time of 1 MB"),
        ("scaling-decode", 15, "the same, decoded"),
        ("scaling-offsets", 15, "the same, with offsets"),
        ("scaling-memory", 20, "10 MB of hostile text: peak memory under 20× the input"),
    ):
        cells = results.select(measure)
        verdicts.append(at_most(target, cells, [limit] * len(cells), "×"))
    return [verdict for verdict in verdicts if verdict]
