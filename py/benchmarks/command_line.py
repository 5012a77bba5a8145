"""Measures dottok beside its peers. It needs Linux, Node, and dottok installed from this checkout."""

import argparse
import itertools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import big_files, budgets, downloads, scaling
from .corpus import rebuild_corpus
from .documents import HOSTILE_INPUTS, read_texts
from .measures import MEASURES, WITH_SEQUELS, Texts
from .pages import write_pages
from .peers import PEERS, wasm_files
from .results import Cell, Results, describe_setup
from .runner import Options, run_measure
from .targets import judge

DEFAULT_MEASURES = (*MEASURES, "scaling", "download")
ALL_MEASURES = (*MEASURES, *scaling.STAGES, "download")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python py/benchmarks", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    run = commands.add_parser("run", help="measure, and judge the targets", description="Filters take a,b,c.")
    run.add_argument("folder", type=Path, help="a folder of UTF-8 .txt files")
    for name, choices in (("measure", ALL_MEASURES), ("model", downloads.MODELS), ("peer", PEERS), ("text", ())):
        about = ", ".join(choices) or "a file's name without .txt"
        run.add_argument(f"--{name}", type=lambda names: names.split(","), default=[], help=about)
    run.add_argument("--repeat", type=int, help="rounds for each figure, a median (default: 3 for most)")
    run.add_argument("--all-peers", action="store_true", help="run even the peers that are known to be far behind")
    run.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="a built checkout of dottok to compare with")
    run.add_argument("--cpu-time", action="store_true", help="count CPU time, which is steadier on a busy machine")
    run.add_argument("--save", action="store_true", help="put the figures in the report, the docs and the charts")

    big = commands.add_parser("big-file", help="measure the command line's memory on one big file")
    big.add_argument("folder", type=Path, help="a folder of UTF-8 .txt files, which are repeated")
    for name, choices in (("model", big_files.MODELS), ("text", big_files.TEXTS)):
        big.add_argument(f"--{name}", type=lambda names: names.split(","), help=f"default: {','.join(choices)}")
    big.add_argument("--size-mb", type=int, default=200, help="default: 200")

    long = commands.add_parser("budgets", help="measure small budgets, offsets and chunks on a long text")
    long.add_argument("folder", type=Path, help="a folder of UTF-8 .txt files, which are repeated")
    for name, choices in (("model", budgets.MODELS), ("text", big_files.TEXTS)):
        long.add_argument(f"--{name}", type=lambda names: names.split(","), help=f"default: {','.join(choices)}")
    long.add_argument("--backend", choices=("native", "wasm"), default="native")

    commands.add_parser("report", help="judge results.json, and write the pages and the charts from it")
    corpus = commands.add_parser("corpus", help="build six texts from Debian's packages")
    corpus.add_argument("folder", type=Path)
    return parser


def run_named(measure: str, texts: Texts, options: Options) -> Iterator[list[Cell]]:
    if measure in scaling.STAGES:
        return scaling.run_scaling(measure, options)
    if measure == "download":
        return downloads.run_downloads(options)
    return run_measure(MEASURES[measure], texts, options)


def print_cells(cells: list[Cell]) -> None:
    def show(cell: Cell) -> str:
        figure = f"FAILED ({cell.error})" if cell.value is None else f"{'~' * cell.outpaced}{cell.value:.3g}"
        return f"{cell.peer} {figure}{' WRONG' * cell.wrong}"

    results = Results(cells)
    for measure, model, text in dict.fromkeys(cell.key[:3] for cell in cells):
        row = [cell for cell in cells if cell.key[:3] == (measure, model, text)]
        duels = results.duels(measure) if measure in WITH_SEQUELS else []
        lead = "".join(f"{duel.lead:.2f}×" for duel in duels if duel.ours.text == text)
        unit = WITH_SEQUELS[measure].unit if measure in WITH_SEQUELS else ""
        figures = ", ".join(show(cell) for cell in sorted(row, key=lambda cell: not cell.ours))
        print(f"{measure:14} {model:12} {text:12} {lead:>7}  {figures} {unit}", flush=True)


def print_verdicts(results: Results) -> None:
    for verdict in judge(results):
        print(f"{verdict.word.upper():6} {verdict.target} ({verdict.measured})")
        if verdict.misses:
            print("       " + "; ".join(verdict.misses))


def run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> int:
    texts = read_texts(arguments.folder)
    if not texts:
        parser.error(f"{arguments.folder} has no .txt file; the corpus command builds some")
    known = {"measure": ALL_MEASURES, "model": downloads.MODELS, "peer": PEERS, "text": (*texts, *HOSTILE_INPUTS)}
    for kind, names in known.items():
        for name in set(getattr(arguments, kind)) - set(names):
            parser.error(f"no {kind} named {name}; there are: {', '.join(names)}")

    baseline = arguments.baseline and arguments.baseline.resolve()
    if baseline and not wasm_files(baseline)["module"].exists():
        parser.error(f"{baseline} is no built checkout: run `pip install -e` on it, in an environment of its own")

    filters = (arguments.model, arguments.text, arguments.peer)
    options = Options(*filters, arguments.repeat, arguments.cpu_time, arguments.all_peers, baseline)
    cells, start = [], time.monotonic()
    for measure in arguments.measure or DEFAULT_MEASURES:
        for found in run_named(measure, texts, options):
            print_cells(found)
            cells += found
    print(f"\nTook {time.monotonic() - start:.0f} s. ~ marks a peer far behind, which may not have run in full.")
    print_verdicts(Results(cells))
    if arguments.save:
        filtered = any(getattr(arguments, kind) for kind in known)
        kept = Results.load().cells.values() if filtered else []
        Results(itertools.chain(kept, cells), describe_setup(texts, options.cpu_time, options.repeat, baseline)).save()
        write_pages()
    return int(any(cell.ours and (cell.wrong or cell.error) for cell in cells))


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.command == "run":
        return run(parser, arguments)
    if arguments.command == "big-file":
        return big_files.run_big_files(arguments.folder, arguments.model, arguments.text, arguments.size_mb * 10**6)
    if arguments.command == "budgets":
        return budgets.run_budgets(arguments.folder, arguments.model, arguments.text, arguments.backend)
    if arguments.command == "corpus":
        rebuild_corpus(arguments.folder)
    else:
        print_verdicts(Results.load())
        write_pages()
    return 0
