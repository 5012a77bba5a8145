"""Runs the cells of a measure in paired rounds, and checks every output against the reference's.

A machine's speed can change by half within seconds. So in a round every entrant is prepared in a fresh process, and
then they take turns on one core, milliseconds apart. Only the ratios within a round are compared.
"""

import json
import os
import statistics
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from itertools import cycle
from pathlib import Path

from . import documents, reference
from .cache import cached_path
from .measures import SHOWCASE, Documents, Measure, Texts
from .peers import OURS_PRESET, TOKENIZERS_1, CannotRunError, Peer
from .processes import SECONDS_MAX, Job, Worker, last_cores
from .results import Cell, processor
from .vocabularies import preset_module, vocabulary

OUTPACED_BY = 1.5  # Well past the noise within a round, so such a peer is never a cell's opponent.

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


def wanted(name: str, names: Sequence[str]) -> bool:
    return not names or name in names


class Contest:
    """Every library on one model, and on the texts that share a process."""

    def __init__(self, measure: Measure, model: str, texts: Documents, options: Options) -> None:
        self.measure, self.model, self.texts, self.options = measure, model, texts, options
        stages = [stage for stage in (measure, measure.sequel) if stage and model in stage.peers]
        self.turns = [(stage, text) for stage in stages for text in texts]
        self.inputs = [documents.save(texts[text]) for _, text in self.turns]
        self.ours = [stage.ours for stage in stages]

    def run(self) -> list[Cell]:
        everyone = [
            peer for peer in (*self.ours, *self.measure.peers[self.model]) if wanted(peer.name, self.options.peers)
        ]
        recalled = {peer: cells for peer in everyone if (cells := self.recall(peer))}
        rounds = [self.play([peer for peer in everyone if peer not in recalled])]
        for peer, row in rounds[0].items():
            if self.may_leave_out(peer) and (row[0].error or self.is_outpaced(row, rounds[0])):
                rounds[0][peer] = [replace(cell, outpaced=not cell.error) for cell in row]
                self.note_path(peer).write_text(json.dumps([asdict(cell) for cell in rounds[0][peer]]))
        staying = [peer for peer, row in rounds[0].items() if not (row[0].error or row[0].outpaced)]
        for _ in range((1 if self.measure.rounds == 1 else self.options.repeat or self.measure.rounds) - 1):
            staying.reverse()  # Nobody always finds the processor's caches as the same other one left them.
            rounds.append(self.play(staying))
        cells = [self.summarize(peer, turn, rounds) for peer in rounds[0] for turn in range(len(self.turns))]
        return [*cells, *(cell for row in recalled.values() for cell in row)]

    def summarize(self, peer: Peer, turn: int, rounds: list[Round]) -> Cell:
        """The medians of the figures, and of our lead in each round."""
        stage = self.turns[turn][0]
        played = [one for one in rounds if peer in one]
        cells = [one[peer][turn] for one in played]
        if failed := [cell for cell in cells if cell.value is None]:
            return failed[0]
        pairs = [(one[stage.ours][turn].value, one[peer][turn].value) for one in played if stage.ours in one]
        leads = [stage.lead(ours, theirs) for ours, theirs in pairs if ours and theirs and peer not in self.ours]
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
        job: Job = {"task": self.measure.task, "inputs": self.inputs, "cpu_time": self.options.cpu_time}
        job["ids"] = [reference.ids_path(self.model, path) for path in self.inputs if decoding]
        if peer == OURS_PRESET:
            job["module"] = preset_module(self.model)
        return job | {"file": vocabulary(peer, self.model)}

    def may_leave_out(self, peer: Peer) -> bool:
        return self.measure.screened and bool(peer.package) and not self.options.all_peers

    def must_finish(self, peer: Peer) -> bool:
        """Some targets name tokenizers 1.0.0, and the docs show every peer on one model."""
        return peer == TOKENIZERS_1 if self.measure.cold else self.model == SHOWCASE

    def note_path(self, peer: Peer) -> Path:
        key = (self.measure.name, self.model, [*self.texts], [path.name for path in self.inputs], peer, processor())
        return cached_path("outpaced", key, ".json")

    def recall(self, peer: Peer) -> list[Cell]:
        may_recall = self.may_leave_out(peer) and not self.must_finish(peer) and not self.options.peers
        if may_recall and self.note_path(peer).exists():
            return [Cell(**cell) for cell in json.loads(self.note_path(peer).read_text())]
        return []

    def is_outpaced(self, row: list[Cell], rows: Round) -> bool:
        def behind(cell: Cell, other: Cell) -> bool:
            return bool(cell.value and other.value and self.measure.lead(other.value, cell.value) > OUTPACED_BY)

        rivals = [other for rival, other in rows.items() if rival.package]
        return all(any(behind(cell, rival[turn]) for rival in rivals) for turn, cell in enumerate(row))

    def seconds_max(self, peer: Peer, turn: int, rows: Round) -> float:
        """A peer is stopped once it is certain to be outpaced; later if it is filling a cache for the next turn."""
        best = max((row[turn].value or 0 for rival, row in rows.items() if rival.package and row[turn:]), default=0)
        if not (best and self.measure.cold and self.may_leave_out(peer)) or self.must_finish(peer):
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
