"""One run of the report: builds the rows on all cores, checks the modules' ids meanwhile, and judges the sizes."""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from unittest import SkipTest

from benchmarks import pages
from dottok import TokError
from dottok.building import preset
from support import zoo

from . import ROOT, growth, npm, report
from .agreement import Sample, disagreements, tiny_samples
from .compiling import compile_variant
from .tables import write_tables
from .variants import HOSTS, MODELS, NPM_ROWS, Variant, fixed_variants, floor_of, rows_of, select

_EXPLAINED_MAX = 6


def run(names: Sequence[str], *, update: bool) -> list[str]:
    """Prints the report, and returns what is wrong."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        measurement = _Measurement(names, pool)
        faults = [*measurement.convert_models(), *measurement.finish_builds(), *measurement.finish_npm()]
    finally:
        pool.shutdown(cancel_futures=True)
    sizes, accepted = measurement.sizes(), report.load()
    _print_sizes(sizes, accepted)
    print(f"\n{measurement.agreement()}")

    if update and len(sizes) == len(names):
        whole = {name: (accepted | sizes)[name] for name in select(["*"]) if name in accepted | sizes}
        report.save(whole)
        write_tables(whole, ROOT)
        pages.write_pages()
    elif grown := dict(report.regressions(sizes, accepted)):
        # Each explanation takes two more builds, and one change often shows in every row.
        built = [name for name in grown if name in accepted and name in measurement.variants]
        growth.explain({name: measurement.variants[name] for name in built[:_EXPLAINED_MAX]})
        if len(built) > _EXPLAINED_MAX:
            print(f"\nFor the functions of another row, name it: python size_report.py {built[_EXPLAINED_MAX]}")
        faults += [*(f"{name} {how}" for name, how in grown.items()), "if that is intended, accept it with --update"]
    return [*report.overruns(sizes), *faults]


class _Measurement:
    def __init__(self, names: Sequence[str], pool: ThreadPoolExecutor) -> None:
        self._names, self._pool = names, pool
        self.variants: dict[str, Variant] = {}
        self._builds: dict[Variant, Future[bytes]] = {}
        self._sizes: report.Report = {}
        self._samples: list[Sample] = []
        self._module_count = self._agreed_count = self._served_count = 0
        self._npm = None if set(NPM_ROWS).isdisjoint(names) else pool.submit(npm.downloads)
        # The longest builds go first, so that no core is idle at the end.
        for name, variant in sorted(fixed_variants().items(), key=lambda row: -len(row[1].features)):
            self._start(name, variant)

    def convert_models(self) -> Iterator[str]:
        for model in MODELS:
            if set(rows_of(model)).isdisjoint(self._names):
                continue
            try:
                tok = zoo.tok_path(model).read_bytes()
            except SkipTest as error:
                yield f"the rows of {model} were not measured: {' '.join(str(error).split())}"
                continue
            if f"tok/{model}" in self._names:
                self._record(f"tok/{model}", tok)
            for host, target in HOSTS.items():
                self._start(f"{host}/preset/{model}", Variant(frozenset(preset([tok])), target))
            self._samples.append(Sample(model, tok))
        self._samples += tiny_samples()

    def finish_builds(self) -> Iterator[str]:
        variants = {build: variant for variant, build in self._builds.items()}
        for build in as_completed(variants):
            variant = variants[build]
            names = [name for name, other in self.variants.items() if other == variant]
            try:
                binary = build.result()
            except TokError as error:
                yield f"{names[0]}: {error}"
                continue
            for name in names:
                self._record(name, binary)
            if variant.target is None and not variant.add_on:
                outcomes = list(disagreements(binary, variant.features, self._samples))
                self._module_count += 1
                self._served_count += len(outcomes)
                self._agreed_count += outcomes.count(None)
                yield from (f"{names[0]} {fault}" for fault in outcomes if fault)

    def finish_npm(self) -> Iterator[str]:
        try:
            for name, script in (self._npm.result() if self._npm else {}).items():
                if name in self._names:
                    self._record(name, script)
        except TokError as error:
            yield str(error)

    def sizes(self) -> report.Report:
        """In the report's order. A flag's row means nothing without its floor."""
        measured = {None, *self._sizes}
        return {name: self._sizes[name] for name in self._names if {name, floor_of(name)} <= measured}

    def agreement(self) -> str:
        refused_count = self._module_count * len(self._samples) - self._served_count
        outcome = f"{self._agreed_count} gave the native ids, {refused_count} refused by name"
        return f"{self._module_count} modules on {len(self._samples)} files: {outcome}"

    def _start(self, name: str, variant: Variant) -> None:
        if name in self._names:
            self.variants[name] = variant
            if variant not in self._builds:
                self._builds[variant] = self._pool.submit(compile_variant, variant)

    def _record(self, name: str, data: bytes) -> None:
        self._sizes[name] = report.measure(data)
        print(f"[{len(self._sizes)}/{len(self._names)}] {name}", file=sys.stderr, flush=True)


def _print_sizes(sizes: report.Report, accepted: report.Report) -> None:
    print(f"{'bytes':34}{'raw':>11}{'gzip -9':>11}{'flag costs':>12}{'change':>9}")
    for name, size in sizes.items():
        cost = f"{report.cost(sizes, name, 'gzip'):+,}" if floor_of(name) else ""
        change = size["gzip"] - accepted.get(name, size)["gzip"]
        print(f"{name:34}{size['raw']:>11,}{size['gzip']:>11,}{cost:>12}{f'{change:+,}' if change else '':>9}")
