"""Measures every build of the core, and exits with 1 if one has grown, is over its budget or gives wrong ids."""

import argparse
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from benchmarks import downloads, markdown, pages
from dottok import TokError
from dottok.building import zig
from support import zoo

from . import ROOT, report
from .agreement import Sample, disagreements, tiny_samples
from .tables import size_blocks
from .variants import Variant, list_variants


def compile_all(variants: dict[str, Variant]) -> dict[str, bytes]:
    def compile_one(variant: Variant) -> bytes:
        try:
            return zig.compile_core(sorted(variant.features), variant.target)
        except TokError as error:
            sys.exit(f"FAILED: with -Dfeatures={','.join(sorted(variant.features))}: {error}")

    # The longest builds go first, so that no core is idle at the end.
    distinct = sorted(set(variants.values()), key=lambda variant: -len(variant.features))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        binaries = dict(zip(distinct, pool.map(compile_one, distinct), strict=True))
    return {name: binaries[variant] for name, variant in variants.items()}


def print_report(sizes: report.Report, accepted: report.Report) -> None:
    print(f"{'bytes':34}{'raw':>11}{'gzip -9':>11}{'flag costs':>12}{'change':>9}")
    for name, size in sizes.items():
        cost = f"{report.cost(sizes, name, 'gzip'):+,}" if "/flag/" in name else ""
        change = size["gzip"] - accepted.get(name, size)["gzip"]
        print(f"{name:34}{size['raw']:>11,}{size['gzip']:>11,}{cost:>12}{f'{change:+,}' if change else '':>9}")


def check_modules(variants: dict[str, Variant], binaries: dict[str, bytes], samples: list[Sample]) -> list[str]:
    modules = [name for name, variant in variants.items() if variant.target is None]
    outcomes = [
        (name, fault) for name in modules for fault in disagreements(binaries[name], variants[name].features, samples)
    ]
    agreed = sum(fault is None for _, fault in outcomes)
    refused = len(modules) * len(samples) - len(outcomes)
    print(f"\n{len(modules)} modules on {len(samples)} files: {agreed} gave the native ids, {refused} refused by name")
    return [f"{name} {fault}" for name, fault in outcomes if fault]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="accept the sizes, and rewrite docs/size.md")
    update = parser.parse_args(argv).update

    toks = {model: zoo.tok_path(model).read_bytes() for model in downloads.MODELS}
    variants = list_variants(toks)
    print(f"Building {len(variants)} variants, which takes minutes unless they are in Zig's cache", file=sys.stderr)
    binaries = compile_all(variants)
    files = binaries | {f"tok/{model}": tok for model, tok in toks.items()}
    sizes, accepted = {name: report.measure(data) for name, data in files.items()}, report.load()
    print_report(sizes, accepted)

    samples = [*(Sample(model, tok) for model, tok in toks.items()), *tiny_samples()]
    faults = [*check_modules(variants, binaries, samples), *report.overruns(sizes)]
    if update:
        report.save(sizes)
        markdown.fill(ROOT / "docs" / "size.md", size_blocks(sizes))
        pages.write_pages()
    elif grown := list(report.regressions(sizes, accepted)):
        faults += [*grown, "if the growth is intended, accept it with --update"]
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else 0
