"""Writes the measured figures into docs/performance.md, docs/size.md and the README's charts."""

import json
import statistics
from collections.abc import Iterable, Sequence

from . import ROOT, downloads, scaling
from .charts import Bar, Row, chart
from .markdown import figure, fill, table
from .measures import GRID_MODELS, MEASURES, SHOWCASE
from .peers import (
    JS_PEERS,
    NATIVE_PEERS,
    OURS,
    OURS_PRESET,
    OURS_WASM,
    PEERS,
    REFERENCE,
    TOKENIZERS_1,
    TOKIE,
    Peer,
)
from .results import Cell, Duel, Results
from .targets import judge

DOCS = ROOT / "docs"
README = ROOT / "README.md"
SIZE_REPORT = ROOT / "size_reports" / "report.json"
WASMTIME_TITLES = {
    "wasmtime": "32 KB documents, MB/s",
    "wasmtime-call": "100-byte call, µs",
    "wasmtime-step": "stream step, µs",
}


def shown(cells: Sequence[Cell]) -> str:
    """The geometric mean of the cells."""
    if not cells:
        return "–"
    mean = statistics.geometric_mean(cell.value or 1e-9 for cell in cells)
    return "~" * any(cell.outpaced for cell in cells) + figure(mean) + "†" * any(cell.wrong for cell in cells)


def short_name(peer: str) -> str:
    twins = sum(other.package == PEERS[peer].package and other.host == PEERS[peer].host for other in PEERS.values())
    return PEERS[peer].title if twins > 1 else PEERS[peer].package


def duel_text(duel: Duel) -> str:
    lead = f"{duel.lead:.1f}×" if duel.lead >= 1 else f"**{duel.lead:.2f}×**"
    return f"{shown([duel.ours])} ({lead})<br>{short_name(duel.opponent.peer)} {shown([duel.opponent])}"


def grid(duels: Iterable[Duel]) -> str:
    cells = {(duel.ours.model, duel.ours.text): duel_text(duel) for duel in duels}
    models, texts = dict.fromkeys(model for model, _ in cells), dict.fromkeys(text for _, text in cells)
    return table(["", *texts], ([model, *(cells.get((model, text), "–") for text in texts)] for model in models))


def by_model(results: Results, columns: dict[str, tuple[str, Peer]], models: Sequence[str] = GRID_MODELS) -> str:
    def row(model: str) -> list[str]:
        return [model, *(shown(results.select(name, model=model, peer=peer.name)) for name, peer in columns.values())]

    return table(["", *columns], map(row, models))


def leads_by_model(results: Results, titles: dict[str, str]) -> str:
    """Our figure and our lead in each measure, as means over the texts."""

    def cell(measure: str, model: str) -> str:
        duels = [duel for duel in results.duels(measure) if duel.ours.model == model]
        if not duels:
            return "–"
        return f"{shown([duel.ours for duel in duels])} ({statistics.geometric_mean(duel.lead for duel in duels):.2f}×)"

    rows = ([model, *(cell(measure, model) for measure in titles)] for model in GRID_MODELS)
    return table(["", *titles.values()], rows)


def by_peer(results: Results, peers: Sequence[Peer], measures: Sequence[str]) -> str:
    def row(peer: Peer) -> list[str]:
        return [peer.title, *(shown(results.select(name, model=SHOWCASE, peer=peer.name)) for name in measures)]

    head = [f"{name.removeprefix('node-').replace('node', 'encode')}, {MEASURES[name].unit}" for name in measures]
    return table([SHOWCASE, *head], (cells for cells in map(row, peers) if set(cells[1:]) != {"–"}))


def scaling_table(results: Results) -> str:
    def worst(measure: str, model: str) -> str:
        cell = max(results.select(measure, model=model), key=lambda cell: cell.value or 0, default=None)
        return f"{shown([cell])}× ({cell.text})" if cell else "–"

    titles = {
        "scaling": "encode time",
        "scaling-memory": "peak memory",
        "scaling-decode": "decode time",
        "scaling-offsets": "offsets time",
    }
    measures = [measure for measure in titles if results.select(measure)]
    rows = ([model, *(worst(measure, model) for measure in measures)] for model in scaling.MODELS)
    return table(["", *(titles[measure] for measure in measures)], rows)


def setup_table(results: Results) -> str:
    setup = results.setup

    def files(kind: str) -> str:
        return ", ".join(f"{name} ({file['bytes']:,} bytes)" for name, file in setup[kind].items())

    rows = {
        "machine": f"{setup['processor']}, {setup['cores']} cores, {setup['system']}; {setup['clock']}",
        "rounds": str(setup["rounds"]),
        "hosts": f"Python {setup['python']}, Node {setup['node']}",
        "dottok": f"every feature, but in Node no chat: {files('binaries')}",
        "native peers": ", ".join(setup["peers"][peer.name] for peer in NATIVE_PEERS),
        "JS and WASM peers": ", ".join(setup["peers"][peer.name] for peer in JS_PEERS),
        "texts": files("texts"),
    }
    return table(["", ""], rows.items())


def performance_blocks(results: Results) -> dict[str, str]:
    rust = TOKENIZERS_1
    verdicts = (
        [one.target, one.measured, "**missed**: " + "; ".join(one.misses) if one.misses else "met"]
        for one in judge(results)
    )
    loads = {"dottok": ("load", OURS), "tokie": ("load", TOKIE), rust.title: ("load", rust)}
    node_loads = {peer.package or "dottok": ("node-load", peer) for peer in (OURS_WASM, *JS_PEERS)}
    others = {
        "memory, MB": ("memory", OURS),
        "100-byte call, µs": ("call", OURS),
        f"the same in {rust.title}": ("call", rust),
        "stream step, µs": ("step", OURS),
        f"the same in {REFERENCE.title}": ("step", REFERENCE),
    }
    return {
        "targets": table(["target", "measured", "result"], verdicts),
        "encode": grid(results.duels("encode")),
        "second-pass": grid(results.duels("second-pass")),
        "wasmtime": leads_by_model(results, WASMTIME_TITLES),
        "node": grid(results.duels("node")),
        "node-preset": by_model(
            results, {"every feature": ("node", OURS_WASM), "`--for`": ("node-preset", OURS_PRESET)}
        ),
        "decode": grid(results.duels("decode")),
        "load": by_model(results, loads),
        "node-load": by_model(results, node_loads, [*MEASURES["node-load"].peers]),
        "others": by_model(results, others),
        "batch": leads_by_model(results, {"batch": "two threads, MB/s"}),
        "native-peers": by_peer(results, [OURS, *NATIVE_PEERS], ["encode", "load", "memory", "call", "decode"]),
        "js-peers": by_peer(results, [OURS_WASM, *JS_PEERS], ["node", "node-load"]),
        "scaling": scaling_table(results),
        "setup": setup_table(results),
    }


def speed_chart(results: Results) -> str:
    def row(measure: str, model: str) -> Row | None:
        duels = [duel for duel in results.duels(measure) if duel.ours.model == model]
        if not duels:
            return None
        ours = statistics.geometric_mean(duel.ours.value or 0 for duel in duels)
        lead = statistics.geometric_mean(duel.lead for duel in duels)
        return Row(model, Bar(ours, f"{figure(ours)} ({lead:.1f}×)"), Bar(ours / lead, figure(ours / lead)))

    panels = {
        heading: rows
        for heading, measure in (("Native, from Python", "encode"), ("WASM, in Node", "node"))
        if (rows := [found for model in GRID_MODELS if (found := row(measure, model))])
    }
    about = (
        f"Cold, on one thread. Geometric means over {len(results.setup['texts'])} texts, each with its fastest peer."
    )
    return chart("Encoding speed in MB/s: more is better", about, "fastest peer", {**panels})


def write_downloads(results: Results) -> None:
    sizes = json.loads(SIZE_REPORT.read_text())
    lines, rows = [], []
    for model in downloads.MODELS:
        kilobytes = {(cell.peer, cell.text): cell.value or 0 for cell in results.select("download", model=model)}
        if not kilobytes:
            continue
        parts = [
            kilobytes[OURS_WASM.name, "loader"],
            *(sizes[f"{kind}/{model}"]["gzip"] / 1000 for kind in ("wasm/preset", "tok")),
        ]
        totals = {
            peer: kilobytes[peer.name, "code"] + kilobytes[peer.name, "vocabulary"]
            for peer in JS_PEERS
            if (peer.name, "code") in kilobytes
        }
        wrong = {cell.peer for cell in results.select("node", model=model) if cell.wrong}
        theirs = [figure(totals[peer]) + "†" * (peer.name in wrong) if peer in totals else "–" for peer in JS_PEERS]
        lines.append([model, f"**{figure(sum(parts))}**", *theirs])
        best = min(totals, key=totals.__getitem__)
        rows.append(
            Row(
                model,
                Bar(sum(parts), figure(sum(parts))),
                Bar(totals[best], f"{figure(totals[best])} ({best.package})"),
            )
        )
    if not rows:
        return
    code = [shown(results.select("download", peer=peer.name, text="code")) for peer in JS_PEERS]
    loader = shown(results.select("download", peer=OURS_WASM.name))
    lines.append(["of which code", f"{loader} + the preset", *code])
    fill(DOCS / "size.md", {"downloads": table(["", "dottok", *(peer.title for peer in JS_PEERS)], lines)})
    about = "Code and vocabulary together, gzipped. For dottok: the JS loader, the module for that model, and the .tok."
    svg = chart(
        "What a page downloads, in KB: less is better", about, "smallest peer", {"In a browser or a worker": rows}
    )
    (DOCS / "size.svg").write_text(svg, encoding="utf-8")


def headline(results: Results) -> str:
    sizes = {name: f"{size['gzip'] / 1000:,.1f} KB" for name, size in json.loads(SIZE_REPORT.read_text()).items()}

    def lead(measure: str) -> str:
        leads = [duel.lead for duel in results.duels(measure) if duel.ours.model in GRID_MODELS]
        mean = statistics.geometric_mean(leads)
        return f"{mean:.1f}× the fastest peer on average, and {min(leads):.1f}× in the worst case"

    def ours(measure: str) -> str:
        return shown(results.select(measure, model=SHOWCASE, peer=OURS.name))

    rows = {
        "WASM module, gzipped": f"{sizes['wasm/everything-but-chat']} with every feature but chat; "
        f"{sizes['wasm/chat-module']} for chat; "
        f"{sizes[f'wasm/preset/{SHOWCASE}']} for {SHOWCASE} alone",
        "arm64 library, gzipped": f"{sizes['platform/android-arm64']} with every feature but chat",
        f"{SHOWCASE}'s `.tok`": f"{sizes[f'tok/{SHOWCASE}']} gzipped; first ids after {ours('load')} ms, "
        f"in {ours('memory')} MB of memory",
        "native encoding": lead("encode"),
        "encoding in Node": lead("node"),
    }
    return table(["", ""], rows.items())


def write_pages() -> None:
    results = Results.load()
    if results.duels("encode") or results.duels("node"):
        fill(DOCS / "performance.md", performance_blocks(results))
        (DOCS / "speed.svg").write_text(speed_chart(results), encoding="utf-8")
    if SIZE_REPORT.exists():
        write_downloads(results)
        if results.duels("encode") and results.duels("node"):
            fill(README, {"headline": headline(results)})
