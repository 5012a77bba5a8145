"""The figures that dottok means to reach, each judged as met or missed."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .measures import BPE_MODELS, GRID_MODELS, LARGE_MODELS
from .peers import OURS, REFERENCE, TOKENIZERS_1, TOKIE
from .results import Cell, Duel, Results

MEMORY_MAX_MB = {"llama3": 8, "gemma3": 16, "xlm-roberta": 16}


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
    return Verdict(target, f"most {max(figures.values()):.1f}{unit}, {len(cells)} cells", misses) if cells else None


def leads(duels: Iterable[Duel], models: Sequence[str] = ()) -> dict[str, float]:
    return {place(duel.ours): duel.lead for duel in duels if not models or duel.ours.model in models}


def exactness(results: Results) -> Verdict | None:
    ours = [cell for cell in results.cells.values() if cell.ours and cell.measure not in ("download", "scaling-memory")]
    misses = [f"{cell.measure} {place(cell)} ({cell.error or 'differs'})" for cell in ours if cell.wrong or cell.error]
    return Verdict("ids and decoded text equal the reference's", f"{len(ours)} cells", misses) if ours else None


def judge(results: Results) -> list[Verdict]:
    """A target with no figure in `results` is left out. Means are geometric."""
    duels, rust = results.duels, TOKENIZERS_1
    memory = [cell for cell in results.select("memory", peer=OURS.name) if cell.model in MEMORY_MAX_MB]
    verdicts = [
        exactness(results),
        at_least("native encode: 1.3× every peer, 2.3× on average", leads(duels("encode"), GRID_MODELS), 1.3, 2.3),
        at_least("second pass with a 64 MB cache: 1× every peer, 1.3× on average", leads(duels("second-pass")), 1, 1.3),
        at_least(f"native encode: as fast as {rust.title}", leads(duels("encode", rust.name)), 1),
        at_least("encode in Node: 6× every peer, 12× on average", leads(duels("node")), 6, 12),
        at_least("file to first ids: 5× sooner than tokie", leads(duels("load", TOKIE.name), LARGE_MODELS), 5),
        at_least(f"file to first ids: 25× sooner than {rust.title}", leads(duels("load", rust.name), BPE_MODELS), 25),
        at_least("file to first ids in Node: 8× sooner than every peer", leads(duels("node-load")), 8),
        at_most(
            "memory: 8 MB for llama3, 16 MB for gemma3 and xlm-roberta",
            memory,
            [MEMORY_MAX_MB[cell.model] for cell in memory],
            " MB",
        ),
        at_least(f"100-byte call: as fast as {rust.title}", leads(duels("call", rust.name)), 1),
        at_least("decode: 1.5× every peer", leads(duels("decode")), 1.5),
        at_least("batch on two cores: 1.7× one core", leads(duels("batch")), 1.7),
        at_least(f"one stream step: as fast as {REFERENCE.title}", leads(duels("step")), 1),
        at_least("wasmtime, 32 KB documents: 0.6× native on average", leads(duels("wasmtime")), 0, 0.6),
        at_least("wasmtime, 100-byte call: 0.2× native", leads(duels("wasmtime-call")), 0.2),
        at_least("wasmtime, one stream step: 0.2× native", leads(duels("wasmtime-step")), 0.2),
        at_least("wasmtime, opening gpt2: 5× sooner than the first time", leads(duels("wasmtime-load")), 5),
        at_least("native encode: no slower than the last release", leads(duels("released")), 0, 1),
        at_least("encode in Node: no slower than the last release", leads(duels("released-node")), 0, 1),
        at_least("file to first ids: no later than the last release", leads(duels("released-load")), 0, 1),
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
