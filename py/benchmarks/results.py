"""The figures of a run, and the committed file that holds those of the last full one."""

import hashlib
import json
import os
import platform
import subprocess
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from dottok.system import bundled

from .measures import MEASURES, WITH_SEQUELS, Texts
from .peers import PEERS

RESULTS_PATH = Path(__file__).with_name("results.json")


@dataclass(frozen=True)
class Cell:
    measure: str
    model: str
    text: str
    peer: str
    value: float | None = None
    lead: float | None = None  # dottok's over this entrant: the median of the rounds' ratios.
    wrong: bool = False  # Some document's output differs from the reference's.
    outpaced: bool = False  # Far behind another peer: the value is of one round, and maybe of part of the text.
    error: str = ""

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.measure, self.model, self.text, self.peer

    @property
    def ours(self) -> bool:
        return not PEERS[self.peer].package and not self.is_baseline

    @property
    def is_baseline(self) -> bool:
        return PEERS[self.peer].is_baseline

    def rounded(self) -> "Cell":
        return replace(
            self, value=self.value and float(f"{self.value:.4g}"), lead=self.lead and float(f"{self.lead:.4g}")
        )


@dataclass(frozen=True)
class Duel:
    """dottok against its opponent in one cell."""

    ours: Cell
    opponent: Cell
    lead: float


class Results:
    def __init__(self, cells: Iterable[Cell] = (), setup: dict[str, Any] | None = None) -> None:
        self.cells = {cell.key: cell for cell in cells}
        self.setup = setup or {}

    @classmethod
    def load(cls) -> "Results":
        if not RESULTS_PATH.exists():
            return cls()
        saved = json.loads(RESULTS_PATH.read_text())
        return cls((Cell(**cell) for cell in saved["cells"]), saved["setup"])

    def save(self) -> None:
        """One cell to a line, without its defaults."""
        defaults = {field.name: field.default for field in fields(Cell)}
        cells = (
            {name: value for name, value in asdict(cell).items() if value != defaults[name]}
            for cell in self.cells.values()
        )
        lines = ",\n".join(json.dumps(cell, ensure_ascii=False) for cell in cells)
        RESULTS_PATH.write_text(f'{{"setup": {json.dumps(self.setup, indent=1)},\n"cells": [\n{lines}\n]}}\n')

    def select(self, measure: str, **wanted: str) -> list[Cell]:
        """The cells that have a figure."""
        cells = (cell for cell in self.cells.values() if cell.measure == measure and cell.value is not None)
        return [cell for cell in cells if all(getattr(cell, name) == value for name, value in wanted.items())]

    def duels(self, measure: str, peer: str | None = None) -> list[Duel]:
        """Against `peer`, or else against each cell's best peer, even if its ids are wrong."""
        duels = []
        for ours in self.select(measure, peer=WITH_SEQUELS[measure].ours.name):
            rivals = [
                Duel(ours, cell, cell.lead)
                for cell in self.select(measure, model=ours.model, text=ours.text)
                if cell.lead and (cell.peer == peer if peer else not cell.outpaced and not cell.is_baseline)
            ]
            if rivals:
                duels.append(min(rivals, key=lambda duel: duel.lead))
        return duels

    def baseline_duels(self, measure: str) -> list[Duel]:
        return self.duels(measure, WITH_SEQUELS[measure].ours.baseline.name)


def processor() -> str:
    names = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    return next(names, f": {platform.machine()}").split(":", 1)[1].strip()


def describe_setup(texts: Texts, cpu_time: bool, rounds: int | None, baseline: Path | None) -> dict[str, Any]:
    def identify(data: bytes) -> dict[str, Any]:
        return {"bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()[:16]}

    def commit_of(checkout: Path) -> str:
        return subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=checkout, text=True).strip()

    return {
        "baseline": baseline and commit_of(baseline),
        "processor": processor(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "node": subprocess.check_output(["node", "--version"], text=True).strip().lstrip("v"),
        "clock": "CPU time" if cpu_time else "wall time",
        "rounds": rounds or MEASURES["encode"].rounds,
        "peers": {peer.name: peer.title for peer in PEERS.values() if peer.package},
        "binaries": {
            path.name: identify(path.read_bytes())
            for path in map(Path, (bundled.NATIVE_LIBRARY, bundled.WASM_MODULE, bundled.WEB_MODULE))
        },
        "texts": {name: identify(text) for name, text in texts.items()},
    }
