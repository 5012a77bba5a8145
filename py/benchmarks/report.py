"""The report with every cell of the last full run."""

import statistics
from collections.abc import Iterable, Iterator, Sequence

from . import scaling
from .markdown import figure, table
from .measures import WITH_SEQUELS, Measure
from .peers import JS_PEERS, NATIVE_PEERS, PEERS
from .results import Cell, Results
from .targets import judge

_INTRODUCTION = """# Benchmark report

`python py/benchmarks run CORPUS --save` writes this page. [Performance](../../docs/performance.md) has the method.

A cell has dottok's figure, and then each other entrant's, with dottok's lead over it. † marks output that differs from
the reference's, and ~ a rough figure for a peer that is far behind. Means are geometric."""
_HOSTILE = """## Hostile text

Runs of one letter, spaces, newlines, digits and combining marks; unspaced CJK; and a special token without its last
character, over and over."""
_HOSTILE_MEASURES = {
    "scaling": "The time to encode 10 MB over that for 1 MB, so 10 is linear:",
    "scaling-memory": "The peak of memory for 10 MB, as a multiple of that:",
    "scaling-decode": "The time to decode 10 MB over that for 1 MB:",
    "scaling-offsets": "The time for the offsets of 10 MB over that for 1 MB:",
}


def shown(cells: Sequence[Cell]) -> str:
    """The geometric mean of the cells."""
    if not cells:
        return "–"
    mean = statistics.geometric_mean(cell.value or 1e-9 for cell in cells)
    return "~" * any(cell.outpaced for cell in cells) + figure(mean) + "†" * any(cell.wrong for cell in cells)


def entry(cell: Cell) -> str:
    if cell.lead is None:
        return f"**{shown([cell])}**"
    return f"{cell.peer if cell.ours else PEERS[cell.peer].title} {shown([cell])} ({cell.lead:.2f}×)"


def grid(cells: Iterable[Cell]) -> str:
    places: dict[tuple[str, str], list[str]] = {}
    for cell in sorted(cells, key=lambda cell: (cell.is_baseline, cell.lead or 0)):
        places.setdefault((cell.model, cell.text), []).append(entry(cell))
    models, texts = dict.fromkeys(model for model, _ in places), dict.fromkeys(text for _, text in places)
    rows = ([model, *("<br>".join(places.get((model, text), "–")) for text in texts)] for model in models)
    return table(["", *texts], rows)


def targets_table(results: Results) -> str:
    rows = (
        [one.target, one.measured, "**missed**: " + "; ".join(one.misses) if one.misses else "met"]
        for one in judge(results)
    )
    return table(["target", "measured", "result"], rows)


def setup_table(results: Results) -> str:
    setup = results.setup

    def files(kind: str) -> str:
        return ", ".join(f"{name} ({file['bytes']:,} bytes)" for name, file in setup[kind].items())

    rows = {
        "machine": f"{setup['processor']}, {setup['cores']} cores, {setup['system']}; {setup['clock']}",
        "rounds": str(setup["rounds"]),
        "hosts": f"Python {setup['python']}, Node {setup['node']}",
        "dottok": files("binaries"),
        "baseline": f"dottok at {setup['baseline']}" if setup["baseline"] else "none",
        "native peers": ", ".join(setup["peers"][peer.name] for peer in NATIVE_PEERS),
        "JS and WASM peers": ", ".join(setup["peers"][peer.name] for peer in JS_PEERS),
        "texts": files("texts"),
    }
    return table(["", ""], rows.items())


def section(results: Results, measure: Measure) -> Iterator[str]:
    if cells := results.select(measure.name):
        yield from (f"## {measure.name}", f"{measure.about}: {measure.unit}.", grid(cells))


def report(results: Results) -> str:
    parts = [_INTRODUCTION, setup_table(results), "## Targets", targets_table(results)]
    parts += [part for measure in WITH_SEQUELS.values() for part in section(results, measure)]
    if any(results.select(name) for name in scaling.STAGES):
        parts.append(_HOSTILE)
    for name, about in _HOSTILE_MEASURES.items():
        if cells := results.select(name):
            parts += [about, grid(cells)]
    return "\n\n".join(parts) + "\n"
