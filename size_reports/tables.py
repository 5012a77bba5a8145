"""A report as the tables of docs/size.md."""

from benchmarks.markdown import table
from dottok.building import zig

from . import npm
from .report import Report, cost
from .variants import ADDITION_BUDGETS, BUDGETS


def names_under(report: Report, prefix: str) -> list[str]:
    return [name.removeprefix(prefix) for name in report if name.startswith(prefix)]


def kilobytes(report: Report, name: str) -> list[str]:
    """Raw and gzipped, each with its budget if it has one."""
    if name not in report:
        return ["–", "–"]
    budgets = {kind: f" (budget {budget / 1000:,g})" for kind, budget in BUDGETS.get(name, {}).items()}
    if name in ADDITION_BUDGETS:
        budgets["gzip"] = f" (budget: {ADDITION_BUDGETS[name][1] / 1000:g} more)"
    return [f"{report[name][kind] / 1000:,.1f}{budgets.get(kind, '')}" for kind in ("raw", "gzip")]


def size_blocks(report: Report) -> dict[str, str]:
    head = ["WASM, raw", "WASM", "native, raw", "native"]

    def both(name: str) -> list[str]:
        return [*kilobytes(report, f"wasm/{name}"), *kilobytes(report, f"native/{name}")]

    def costs(flag: str) -> list[str]:
        return [
            f"{cost(report, f'{host}/flag/{flag}', kind):,}" for host in ("wasm", "native") for kind in ("raw", "gzip")
        ]

    presets = (
        [model, *both(f"preset/{model}"), *kilobytes(report, f"tok/{model}")] for model in names_under(report, "tok/")
    )
    platforms = (
        [
            f"`{name}`",
            f"`{triple}`",
            *kilobytes(report, f"platform/{name}"),
            *kilobytes(report, f"platform-everything/{name}"),
        ]
        for name, triple in zig.platforms().items()
    )
    entries = ([row.title(), *kilobytes(report, f"npm/{name}")] for name, row in npm.ROWS.items())
    return {
        "npm": table(["imports", "raw", "gzipped"], entries),
        "presets": table(["preset", *head, "`.tok`, raw", "`.tok`"], presets),
        "builds": table(
            ["build", *head], ([name, *both(name)] for name in names_under(report, "wasm/") if "/" not in name)
        ),
        "platforms": table(["platform", "Zig target", "raw", "gzipped", "every feature, raw", "gzipped"], platforms),
        "flags": table(["flag", *head], ([f"`{flag}`", *costs(flag)] for flag in names_under(report, "wasm/flag/"))),
    }
