"""Writes the measured figures into the report, docs/performance.md, docs/size.md, the README and the charts."""

import json
import statistics
from pathlib import Path

from . import ROOT, downloads
from .charts import Bar, Row, chart
from .markdown import figure, fill, table
from .measures import GRID_MODELS, SHOWCASE, WITH_SEQUELS
from .peers import JS_PEERS, OURS_WASM
from .report import report, shown
from .results import Results

DOCS = ROOT / "docs"
README = ROOT / "README.md"
REPORT = Path(__file__).with_name("report.md")
SIZE_REPORT = ROOT / "size_reports" / "report.json"
#: The measures that docs/performance.md shows: on one model, and as leads over all.
FIGURES = {
    "load": "from the file to first ids",
    "node-load": "the same in Node",
    "workerd-load": "a Cloudflare Worker's first request",
    "chat-memory": "memory after a chat turn",
    "memory": "memory after all the texts",
    "call": "a call with 100 bytes",
    "step": "one id of a stream",
    "encode": "encoding",
    "node": "encoding in Node",
    "node-preset": "the same with `dottok build --for`",
    "wasmtime": 'encoding with `backend="wasm"`',
    "decode": "decoding",
}
LEADS = {
    "first-megabyte": "from the file to the ids of 1 MB",
    "encode": "encoding",
    "second-pass": "a second pass",
    "node": "encoding in Node",
    "decode": "decoding",
}


def our_figure(results: Results, name: str) -> str:
    measure = WITH_SEQUELS[name]
    cells = results.select(name, model=SHOWCASE, peer=measure.ours.name)
    return f"{shown(cells)} {measure.unit}" if cells else "–"


def performance_blocks(results: Results) -> dict[str, str]:
    def leads(name: str) -> list[str]:
        found = [duel.lead for duel in results.duels(name)]
        return [f"{statistics.geometric_mean(found):.1f}×", f"{min(found):.1f}×"] if found else ["–", "–"]

    return {
        "figures": table(["", SHOWCASE], ([title, our_figure(results, name)] for name, title in FIGURES.items())),
        "leads": table(["", "mean", "worst case"], ([title, *leads(name)] for name, title in LEADS.items())),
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

    rows = {
        "WASM module, gzipped": f"{sizes['wasm/everything-but-chat']} with every feature but chat; "
        f"{sizes['wasm/chat-module']} for chat; "
        f"{sizes[f'wasm/preset/{SHOWCASE}']} for {SHOWCASE} alone",
        "arm64 library, gzipped": f"{sizes['platform/android-arm64']} with every feature but chat",
        f"{SHOWCASE}'s `.tok`": f"{sizes[f'tok/{SHOWCASE}']} gzipped; "
        f"first ids after {our_figure(results, 'load')}, and a chat turn in {our_figure(results, 'chat-memory')}",
        "native encoding": lead("encode"),
        "encoding in Node": lead("node"),
    }
    return table(["", ""], rows.items())


def write_pages() -> None:
    results = Results.load()
    if results.duels("encode") or results.duels("node"):
        REPORT.write_text(report(results), encoding="utf-8")
        fill(DOCS / "performance.md", performance_blocks(results))
        (DOCS / "speed.svg").write_text(speed_chart(results), encoding="utf-8")
    if SIZE_REPORT.exists():
        write_downloads(results)
        if results.duels("encode") and results.duels("node"):
            fill(README, {"headline": headline(results)})
