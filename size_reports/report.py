"""A report's sizes, and what is wrong with them."""

import json
from collections.abc import Iterator
from pathlib import Path

from dottok.building import gzipped_size

from .variants import ADDITION_BUDGETS, BUDGETS, MISSED, floor_of

REPORT_PATH = Path(__file__).with_name("report.json")
TOLERANCE_BYTES, TOLERANCE_SHARE = 64, 0.005

Report = dict[str, dict[str, int]]


def measure(data: bytes) -> dict[str, int]:
    return {"raw": len(data), "gzip": gzipped_size(data)}


def load() -> Report:
    report: Report = json.loads(REPORT_PATH.read_text()) if REPORT_PATH.exists() else {}
    return report


def save(report: Report) -> None:
    rows = ",\n".join(f" {json.dumps(name)}: {json.dumps(sizes)}" for name, sizes in report.items())
    REPORT_PATH.write_text(f"{{\n{rows}\n}}\n")


def cost(report: Report, name: str, kind: str) -> int:
    floor = floor_of(name)
    return report[name][kind] - (0 if floor is None else report[floor][kind])


def regressions(report: Report, accepted: Report) -> Iterator[tuple[str, str]]:
    """Each row that is new or has grown, and how."""
    for name in report:
        if name not in accepted:
            yield name, "is not in the accepted report"
            continue
        for kind in ("gzip", "raw"):
            now, before = cost(report, name, kind), cost(accepted, name, kind)
            if now - before > TOLERANCE_BYTES + TOLERANCE_SHARE * accepted[name][kind]:
                yield name, f"grew by {now - before:,} bytes {kind}, from {before:,} to {now:,}"
                break


def overruns(report: Report) -> Iterator[str]:
    for name, sizes in report.items():
        for kind, budget in BUDGETS.get(name, {}).items():
            yield from _judged(name, sizes[kind], budget, f"is {sizes[kind]:,} bytes {kind}")
    for name, (base, budget) in ADDITION_BUDGETS.items():
        if {name, base} <= report.keys():
            added = report[name]["gzip"] - report[base]["gzip"]
            yield from _judged(name, added, budget, f"adds {added:,} bytes gzip to {base}")


def _judged(name: str, size: int, budget: int, finding: str) -> Iterator[str]:
    if size > MISSED.get(name, budget):
        yield f"{name} {finding}, over its budget of {budget:,}"
    elif name in MISSED and size <= budget:
        yield f"{name} now meets its budget: take it out of MISSED"
