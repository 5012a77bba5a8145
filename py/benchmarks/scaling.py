"""Whether cost grows with the input and no faster, on the inputs that make tokenizers quadratic."""

from collections.abc import Iterator
from dataclasses import replace

from . import documents, reference
from .measures import LONG_BYTES
from .peers import OURS, CannotRunError
from .processes import Answer, Job, run_alone
from .results import Cell
from .runner import Options, wanted
from .vocabularies import vocabulary

MODELS = ("llama3", "gemma3", "qwen3", "bert-uncased", "xlm-roberta")
STAGES = {"scaling": "encode", "scaling-decode": "decode", "scaling-offsets": "offsets"}
SMALL_BYTES, LARGE_BYTES = 1_000_000, 10_000_000
_PLAINLY_LINEAR = 12  # A first round below this settles the cell.


def run_scaling(measure: str, options: Options) -> Iterator[list[Cell]]:
    """A figure is the large input's time over the small one's. `scaling-memory` is its peak over its size."""
    for model in MODELS:
        for name in documents.HOSTILE_INPUTS:
            if wanted(model, options.models) and wanted(name, options.texts):
                cell = Cell(measure, model, name, OURS.name)
                try:
                    yield compare_sizes(cell, options)
                except CannotRunError as error:
                    yield [replace(cell, error=str(error))]


def growth(pair: list[Answer]) -> float:
    return float(pair[1]["seconds"] / pair[0]["seconds"])


def compare_sizes(cell: Cell, options: Options) -> list[Cell]:
    stage = STAGES[cell.measure]
    job: Job = {"task": "scale", "stage": stage, "file": vocabulary(OURS, cell.model)}
    paths = [
        documents.save([documents.hostile_input(cell.text, cell.model, size)]) for size in (SMALL_BYTES, LARGE_BYTES)
    ]
    job |= {"cpu_time": options.cpu_time, "filler": documents.filler(LONG_BYTES)}

    def play() -> list[Answer]:
        return [run_alone(OURS, job | {"inputs": [path]})[0] for path in paths]

    rounds = [play()]
    round_count = options.repeat or (1 if growth(rounds[0]) < _PLAINLY_LINEAR else 3)
    rounds += [play() for _ in range(round_count - 1)]
    small, large = sorted(rounds, key=growth)[len(rounds) // 2]
    (right,) = reference.expected(cell.model, paths[:1], decoded=stage == "decode")
    cells = [replace(cell, value=growth([small, large]), wrong=small["digests"] != right)]
    if stage == "encode":
        cells.append(replace(cell, measure="scaling-memory", value=large["memory_bytes"] / LARGE_BYTES))
    return [cell.rounded() for cell in cells]
