"""A report as tables: every row in report.md, and a few in docs/size.md."""

from pathlib import Path

from benchmarks.markdown import fill, table
from dottok.building import zig

from . import npm
from .report import Report, cost
from .variants import ADDITION_BUDGETS, BUDGETS, MISSED

#: What a user decides by.
SUMMARY = {
    "wasm/preset/llama3": "WASM module for llama3 alone",
    "wasm/everything-but-chat": "WASM module for any model",
    "wasm/chat-module": "its add-on for templates and replies",
    "wasm/constraints-module": "its add-on for masks",
    "npm/core": "`dottok/core`, the script for a module of your own",
    "npm/default": "`dottok`, with its module",
    "npm/chat-stack": "one model's whole chat stack for a page, scripts included",
    "platform/android-arm64": "arm64 library, without chat and masks",
    "platform-everything/android-arm64": "arm64 library with every feature",
}


def write_tables(report: Report, root: Path) -> None:
    fill(root / "size_reports" / "report.md", size_blocks(report))
    rows = ([title, kilobytes(report, name)[1]] for name, title in SUMMARY.items())
    fill(root / "docs" / "size.md", {"summary": table(["", "KB"], rows)})


def names_under(report: Report, prefix: str) -> list[str]:
    return [name.removeprefix(prefix) for name in report if name.startswith(prefix)]


def kilobytes(report: Report, name: str) -> list[str]:
    """Raw and gzipped, each with its budget if it has one."""
    if name not in report:
        return ["–", "–"]
    missed = ", missed" if name in MISSED else ""
    budgets = {kind: f" (budget {budget / 1000:,g}{missed})" for kind, budget in BUDGETS.get(name, {}).items()}
    if name in ADDITION_BUDGETS:
        budgets["gzip"] = f" (budget: {ADDITION_BUDGETS[name][1] / 1000:g} more{missed})"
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
