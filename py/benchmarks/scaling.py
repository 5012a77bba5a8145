"""Whether cost grows with the input and no faster, on the inputs that make tokenizers quadratic."""

from collections.abc import Iterator
from dataclasses import replace

from . import documents, reference
from .peers import OURS, CannotRunError
from .processes import Job, run_alone
from .results import Cell
from .runner import Options, wanted
from .vocabularies import vocabulary

MODELS = ("llama3", "gemma3", "qwen3", "bert-uncased", "xlm-roberta")
STAGES = {"scaling": "encode", "scaling-decode": "decode", "scaling-offsets": "offsets"}
SMALL_BYTES, LARGE_BYTES = 1_000_000, 10_000_000


def run_scaling(measure: str, options: Options) -> Iterator[list[Cell]]:
    """A figure is the large input's time over the small one's. `scaling-memory` is its peak over its size."""
    for model in MODELS:
        for name in documents.HOSTILE_INPUTS:
            if wanted(model, options.models) and wanted(name, options.texts) and wanted(OURS.name, options.peers):
                cell = Cell(measure, model, name, OURS.name)
                try:
                    yield compare_sizes(cell, options)
                except CannotRunError as error:
                    yield [replace(cell, error=str(error))]


def compare_sizes(cell: Cell, options: Options) -> list[Cell]:
    stage = STAGES[cell.measure]
    job: Job = {"task": "scale", "stage": stage, "file": vocabulary(OURS, cell.model)}
    paths = [
        documents.save([documents.hostile_input(cell.text, cell.model, size)]) for size in (SMALL_BYTES, LARGE_BYTES)
    ]
    job["cpu_time"] = options.cpu_time
    rounds = [[run_alone(OURS, job | {"inputs": [path]})[0] for path in paths] for _ in range(options.repeat or 3)]
    small, large = sorted(rounds, key=lambda pair: pair[1]["seconds"] / pair[0]["seconds"])[len(rounds) // 2]
    (right,) = reference.expected(cell.model, paths[:1], decoded=stage == "decode")
    cells = [replace(cell, value=large["seconds"] / small["seconds"], wrong=small["digests"] != right)]
    if stage == "encode":
        cells.append(replace(cell, measure="scaling-memory", value=large["memory_bytes"] / LARGE_BYTES))
    return [cell.rounded() for cell in cells]
