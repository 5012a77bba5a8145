"""Runs the cells of a measure in paired rounds, and checks every output against the reference's.

A machine's speed can change by half within seconds. So in a round every entrant is prepared in a fresh process, and
then they take turns on one core, milliseconds apart. Only the ratios within a round are compared.
"""

import os
import statistics
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

from . import documents, reference, workerd
from .measures import LONG_BYTES, NODE_BYTES, Documents, Measure, Texts
from .peers import JS_PEERS, NATIVE_PEERS, OURS_PRESET, OURS_WORKERD, CannotRunError, Peer
from .processes import SECONDS_MAX, Job, Worker, last_cores
from .results import Cell
from .vocabularies import preset_module, vocabulary

OUTPACED_BY = 1.3  # Past the noise within a round, so such a peer is never a cell's opponent.

#: For each entrant, its cell in each turn.
Round = dict[Peer, list[Cell]]


@dataclass(frozen=True)
class Options:
    """An empty filter lets everything through."""

    models: Sequence[str] = ()
    texts: Sequence[str] = ()
    peers: Sequence[str] = ()
    repeat: int | None = None
    cpu_time: bool = False
    all_peers: bool = False
    #: A built checkout of dottok, which then takes part too.
    baseline: Path | None = None


def wanted(name: str, names: Sequence[str]) -> bool:
    return not names or name in names


class Contest:
    """Every library on one model, and on the texts that share a process."""

    def __init__(self, measure: Measure, model: str, texts: Documents, options: Options) -> None:
        self.measure, self.model, self.texts, self.options = measure, model, texts, options
        self.turns = [(stage, text) for stage in (measure, measure.sequel) if stage for text in texts]
        self.inputs = [documents.save(texts[text]) for _, text in self.turns]
        self.ours = measure.ours

    def entrants(self) -> list[Peer]:
        rivals = self.measure.peers[self.model]
        if self.measure.screened and self.options.all_peers:
            rivals = JS_PEERS if self.ours.host == "node" else NATIVE_PEERS
        baseline = [self.ours.baseline] if self.options.baseline and self.ours != OURS_PRESET else []
        return [self.ours, *baseline, *(peer for peer in rivals if wanted(peer.name, self.options.peers))]

    def run(self) -> list[Cell]:
        rounds = [self.play(self.entrants())]
        for peer, row in rounds[0].items():
            if self.may_leave_out(peer) and self.is_outpaced(row, rounds[0]):
                rounds[0][peer] = [replace(cell, outpaced=True) for cell in row]
        staying = [peer for peer, row in rounds[0].items() if not (row[0].error or row[0].outpaced)]
        for _ in range((1 if self.measure.rounds == 1 else self.options.repeat or self.measure.rounds) - 1):
            staying.reverse()  # Nobody always finds the processor's caches as the same other one left them.
            rounds.append(self.play(staying))
        return [self.summarize(peer, turn, rounds) for peer in rounds[0] for turn in range(len(self.turns))]

    def summarize(self, peer: Peer, turn: int, rounds: list[Round]) -> Cell:
        """The medians of the figures, and of our lead in each round."""
        stage = self.turns[turn][0]
        played = [one for one in rounds if peer in one]
        cells = [one[peer][turn] for one in played]
        if failed := [cell for cell in cells if cell.value is None]:
            return failed[0]
        pairs = [(one[self.ours][turn].value, one[peer][turn].value) for one in played if self.ours in one]
        leads = [stage.lead(ours, theirs) for ours, theirs in pairs if ours and theirs and peer != self.ours]
        return replace(
            cells[0],
            value=statistics.median(cell.value or 0 for cell in cells),
            lead=statistics.median(leads) if leads else None,
            wrong=any(cell.wrong for cell in cells),
        ).rounded()

    def play(self, entrants: list[Peer]) -> Round:
        decoding = self.measure.task in ("decode", "step")
        right = reference.expected(self.model, self.inputs, decoded=decoding)
        cores = last_cores(self.measure.cores)
        errors: dict[Peer, str] = {}
        rows: Round = {peer: [] for peer in entrants}
        with ExitStack() as stack:
            workers = {}
            # They prepare side by side, each on as many cores as it will have.
            for peer, core in zip(entrants, cycle(os.sched_getaffinity(0))):
                try:
                    workers[peer] = Worker(peer, self.job(peer, decoding), cores if len(cores) > 1 else [core])
                    stack.callback(workers[peer].stop)
                except CannotRunError as error:
                    errors[peer] = str(error)
            for peer, worker in workers.items():
                try:
                    worker.settle(cores)
                except CannotRunError as error:
                    errors[peer] = str(error)
            for turn, (stage, text) in enumerate(self.turns):
                for peer in entrants:
                    cell = Cell(stage.name, self.model, text, peer.name)
                    try:
                        if peer in errors:
                            raise CannotRunError(errors[peer])
                        answer = workers[peer].take_turn(self.seconds_max(peer, turn, rows))
                        wrong = answer["digests"] != right[turn][: len(answer["digests"])]
                        rows[peer].append(replace(cell, value=stage.figure(answer, self.texts[text]), wrong=wrong))
                    except CannotRunError as error:
                        rows[peer].append(replace(cell, error=errors.setdefault(peer, str(error))))
                    if turn == len(self.turns) - 1 and peer in workers:
                        workers[peer].stop()  # An engine that is still compiling would slow the next entrant.
        return rows

    def job(self, peer: Peer, decoding: bool) -> Job:
        checkout = self.options.baseline if peer.is_baseline else None
        job: Job = {
            "task": self.measure.task,
            "file": vocabulary(peer, self.model, checkout),
            "checkout": checkout,
            "filler": documents.filler(NODE_BYTES if peer.host == "node" else LONG_BYTES),
            "inputs": self.inputs,
            "ids": [reference.ids_path(self.model, path) for path in self.inputs if decoding],
            "cpu_time": self.options.cpu_time,
        }
        if self.ours == OURS_WORKERD:
            job["server"] = workerd.command(Path(job["file"]), checkout)
        return job | ({"module": preset_module(self.model)} if peer == OURS_PRESET else {})

    def may_leave_out(self, peer: Peer) -> bool:
        return self.measure.screened and bool(peer.package)

    def is_outpaced(self, row: list[Cell], rows: Round) -> bool:
        def behind(cell: Cell, other: Cell) -> bool:
            return bool(cell.value and other.value and self.measure.lead(other.value, cell.value) > OUTPACED_BY)

        rivals = [other for rival, other in rows.items() if rival.package]
        return all(any(behind(cell, rival[turn]) for rival in rivals) for turn, cell in enumerate(row))

    def seconds_max(self, peer: Peer, turn: int, rows: Round) -> float:
        """A peer is stopped once it is certain to be outpaced; later if it is filling a cache for the next turn."""
        best = max((row[turn].value or 0 for rival, row in rows.items() if rival.package and row[turn:]), default=0)
        if not (best and self.measure.cold and self.may_leave_out(peer)) or self.measure.unit != "MB/s":
            return SECONDS_MAX
        patience = OUTPACED_BY if turn == len(self.turns) - 1 else 4 * OUTPACED_BY
        return self.inputs[turn].stat().st_size / 1e6 / best * patience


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
