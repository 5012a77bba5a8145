"""Runs the cells of a measure, each in fresh processes, and checks every output against the reference's."""

import json
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from . import documents, reference
from .cache import cached_path
from .measures import SHOWCASE, Documents, Measure, Texts
from .peers import OURS_PRESET, PEERS, TOKENIZERS_1, CannotRunError, Peer, run_job
from .results import Cell, Results, processor
from .vocabularies import preset_module, vocabulary

OUTPACED_BY = 1.5  # Well past the noise between runs, so such a peer is never a cell's opponent.
REPEAT_MAX = 3
REMATCH_ROUNDS = 4
REPEAT_BUDGET_SECONDS = 0.7


@dataclass(frozen=True)
class Options:
    """An empty filter lets everything through."""

    models: Sequence[str] = ()
    texts: Sequence[str] = ()
    peers: Sequence[str] = ()
    repeat: int | None = None
    cpu_time: bool = False
    all_peers: bool = False


def wanted(name: str, names: Sequence[str]) -> bool:
    return not names or name in names


def repeated(peer: Peer, job: dict[str, Any], options: Options, cores: int = 1) -> list[list[dict[str, Any]]]:
    """For each input, its answers from several processes: as many as asked for, or else a few if they are cheap."""
    runs: list[list[dict[str, Any]]] = []
    start = time.monotonic()
    while len(runs) < (options.repeat or REPEAT_MAX):
        runs.append(run_job(peer, job | {"cpu_time": options.cpu_time}, cores))
        if peer.package and not options.repeat and time.monotonic() - start > REPEAT_BUDGET_SECONDS:
            break
    return [list(answers) for answers in zip(*runs, strict=True)]


class Contest:
    """Every library on one model, and on the texts that share a process."""

    def __init__(self, measure: Measure, model: str, texts: Documents, options: Options) -> None:
        self.measure, self.model, self.texts, self.options = measure, model, texts, options
        self.inputs = [documents.save(text) for text in texts.values()]

    def run(self) -> list[Cell]:
        rows: dict[Peer, list[Cell]] = {}
        for peer in (*self.measure.peers[self.model], self.measure.ours):
            if wanted(peer.name, self.options.peers):
                rows[peer] = self.recall(peer) or self.time(peer, list(rows.values()))
        for peer, row in rows.items():
            rivals = [other for rival, other in rows.items() if rival.package]
            if self.may_leave_out(peer) and (row[0].error or self.is_outpaced(row, rivals)):
                rows[peer] = [replace(cell, outpaced=not cell.error) for cell in row]
                self.note_path(peer).write_text(json.dumps([asdict(cell) for cell in rows[peer]]))
        if contenders := self.contenders(rows):
            rows |= self.rematch([*contenders, self.measure.ours])
        return [cell for row in rows.values() for cell in row]

    def contenders(self, rows: dict[Peer, list[Cell]]) -> list[Peer]:
        """The opponents that are close, or whose figure is only a rough one."""
        duels = Results(cell for row in rows.values() for cell in row).duels(self.measure.name)
        unsure = (duel for duel in duels if duel.lead < self.measure.close_lead or duel.opponent.outpaced)
        return [PEERS[name] for name in dict.fromkeys(duel.opponent.peer for duel in unsure)]

    def rematch(self, peers: list[Peer]) -> dict[Peer, list[Cell]]:
        """They take turns, and each one's best counts: a busy neighbour can only slow a process down."""
        once = Contest(self.measure, self.model, self.texts, replace(self.options, repeat=1))
        rounds = [{peer: once.time(peer, []) for peer in peers} for _ in range(REMATCH_ROUNDS)]

        def best(cells: Sequence[Cell]) -> Cell:
            faulty = [cell for cell in cells if cell.error or cell.wrong]
            return max(faulty or cells, key=lambda cell: self.measure.lead(cell.value, 1) if cell.value else 0)

        return {peer: [*map(best, zip(*(rows[peer] for rows in rounds), strict=True))] for peer in peers}

    def may_leave_out(self, peer: Peer) -> bool:
        """Some targets name tokenizers 1.0.0, and the docs show every peer on one model."""
        always_run = peer == TOKENIZERS_1 if self.measure.cold else self.model == SHOWCASE
        return self.measure.screened and bool(peer.package) and not always_run and not self.options.all_peers

    def note_path(self, peer: Peer) -> Path:
        key = (self.measure.name, self.model, [*self.texts], [path.name for path in self.inputs], peer, processor())
        return cached_path("outpaced", key, ".json")

    def recall(self, peer: Peer) -> list[Cell]:
        if self.may_leave_out(peer) and not self.options.peers and self.note_path(peer).exists():
            return [Cell(**cell) for cell in json.loads(self.note_path(peer).read_text())]
        return []

    def is_outpaced(self, row: list[Cell], rivals: list[list[Cell]]) -> bool:
        def behind(cell: Cell, other: Cell) -> bool:
            return bool(cell.value and other.value and self.measure.lead(other.value, cell.value) > OUTPACED_BY)

        return all(any(behind(cell, rival[index]) for rival in rivals) for index, cell in enumerate(row))

    def seconds_max(self, peer: Peer, earlier: list[list[Cell]]) -> float:
        """A peer is stopped once it is certain to be outpaced."""
        best = max((row[0].value or 0 for row in earlier if not row[0].outpaced), default=0)
        if not (best and self.measure.cold and self.may_leave_out(peer)):
            return 3600
        return self.inputs[0].stat().st_size / 1e6 / best * OUTPACED_BY

    def time(self, peer: Peer, earlier: list[list[Cell]]) -> list[Cell]:
        decoding = self.measure.task == "decode"
        digests = reference.expected(self.model, self.inputs, decoded=decoding)
        blanks = [Cell(self.measure.name, self.model, text, peer.name) for text in self.texts]
        job: dict[str, Any] = {"task": self.measure.task, "inputs": self.inputs}
        job["ids"] = [reference.ids_path(self.model, path) for path in self.inputs if decoding]
        job["seconds_max"] = self.seconds_max(peer, earlier)
        if peer == OURS_PRESET:
            job["module"] = preset_module(self.model)
        try:
            runs = repeated(peer, job | {"file": vocabulary(peer, self.model)}, self.options, self.measure.cores)
        except CannotRunError as error:
            return [replace(cell, error=str(error)) for cell in blanks]
        return [
            replace(
                cell,
                value=statistics.median(self.measure.figure(answer, self.texts[cell.text]) for answer in answers),
                wrong=any(answer["digests"] != right[: len(answer["digests"])] for answer in answers),
            ).rounded()
            for cell, answers, right in zip(blanks, runs, digests, strict=True)
        ]


def run_measure(measure: Measure, texts: Texts, options: Options) -> Iterator[list[Cell]]:
    chosen = {
        name: text
        for name, text in measure.documents(texts).items()
        if name not in texts or wanted(name, options.texts)
    }
    groups = [{name: text} for name, text in chosen.items()] if measure.cold else [chosen]
    for model in measure.peers:
        if wanted(model, options.models):
            for group in filter(None, groups):
                yield Contest(measure, model, group, options).run()
