"""A report's sizes, and what is wrong with them."""

import json
from collections.abc import Iterator
from pathlib import Path

from dottok.building import gzipped_size

from .variants import BUDGETS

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
    """A flag's row costs what it adds to the floor, so that growth is blamed on the flag that grew."""
    host, is_flag, _ = name.partition("/flag/")
    return report[name][kind] - (report[f"{host}/floor"][kind] if is_flag else 0)


def regressions(report: Report, accepted: Report) -> Iterator[str]:
    for name in report:
        if name not in accepted:
            yield f"{name} is not in the accepted report"
            continue
        for kind in ("gzip", "raw"):
            now, before = cost(report, name, kind), cost(accepted, name, kind)
            if now - before > TOLERANCE_BYTES + TOLERANCE_SHARE * accepted[name][kind]:
                yield f"{name} grew by {now - before:,} bytes {kind}, from {before:,} to {now:,}"
                break


def overruns(report: Report) -> Iterator[str]:
    for name, budgets in BUDGETS.items():
        for kind, budget in budgets.items():
            if report[name][kind] > budget:
                yield f"{name} is {report[name][kind]:,} bytes {kind}, over its budget of {budget:,}"
