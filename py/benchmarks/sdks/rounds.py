"""Lets the C call and each SDK take turns on one core, and compares them within each round."""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from support import zoo

from .. import ROOT, documents, markdown
from ..processes import last_cores
from ..results import processor
from . import MODEL

LANGUAGES = {"swift": "Swift", "jvm": "JVM", "dart": "Dart"}
SPEED_SHARE_MIN = 0.6
OPEN_TIMES_MAX = 1.5
PAGE = ROOT / "docs" / "phones.md"

_DOCUMENT_SIZE = 32_768
_WARM_UP_ROUNDS = 3

#: For each language, the nanoseconds of each round.
Times = dict[str, list[int]]


@contextmanager
def started(language: str, files: Sequence[Path]) -> Iterator[subprocess.Popen[str]]:
    with tempfile.TemporaryDirectory() as folder:
        command = import_module(f"{__package__}.{language}").prepare(Path(folder))
        with subprocess.Popen(
            [*command, zoo.tok_path(MODEL), *files],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, last_cores(1)),
        ) as worker:
            yield worker


def ask(worker: subprocess.Popen[str], task: str) -> tuple[int, int]:
    assert worker.stdin and worker.stdout
    print(task, file=worker.stdin, flush=True)
    nanoseconds, id_count = worker.stdout.readline().split()
    return int(nanoseconds), int(id_count)


def measure(workers: dict[str, subprocess.Popen[str]], task: str, rounds: int) -> Times:
    times: Times = {language: [] for language in workers}
    for turn in range(-_WARM_UP_ROUNDS, rounds):
        answers = {language: ask(workers[language], task) for language in list(workers)[:: 1 if turn % 2 else -1]}
        if len({id_count for _, id_count in answers.values()}) != 1:
            raise SystemExit(f"the numbers of ids differ in `{task}`: {answers}")
        for language, (nanoseconds, _) in answers.items():
            times[language] += [nanoseconds] * (turn >= 0)
    return times


def times_c(times: Times, language: str) -> float:
    """The median over rounds of the language's time over the C call's."""
    return statistics.median(own / c for own, c in zip(times[language], times["c"], strict=True))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python py/benchmarks/sdks", description="Exits with 1 if a target is missed."
    )
    parser.add_argument("folder", type=Path, help="the texts, as `python py/benchmarks corpus FOLDER` builds them")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--publish", action="store_true", help=f"write the table into docs/{PAGE.name}")
    arguments = parser.parse_args(argv)
    texts = documents.read_texts(arguments.folder)
    if not texts or arguments.rounds < 1:
        parser.error("give a folder with .txt files, and at least one round")

    files = [documents.save(documents.cut(text, _DOCUMENT_SIZE)) for text in texts.values()]
    languages: list[str] = arguments.languages
    with ExitStack() as stack:
        workers = {language: stack.enter_context(started(language, files)) for language in ("c", *languages)}
        opening = measure(workers, "open", 4 * arguments.rounds)
        encoding = {name: measure(workers, f"encode {index}", arguments.rounds) for index, name in enumerate(texts)}

    shares = {language: [1 / times_c(times, language) for times in encoding.values()] for language in languages}
    speeds = [1000 * len(texts[name]) / statistics.median(times["c"]) for name, times in encoding.items()]
    own_speeds = f"{markdown.figure(min(speeds))}–{markdown.figure(max(speeds))} MB/s"
    rows = [["speed, over the texts", own_speeds, *(f"{min(each):.2f}–{max(each):.2f}×" for each in shares.values())]]
    misses = [f"{language} at encoding" for language, each in shares.items() if min(each) < SPEED_SHARE_MIN]
    factors = {language: times_c(opening, language) for language in languages}
    milliseconds = markdown.figure(statistics.median(opening["c"]) / 1e6)
    rows.append(["time to open", f"{milliseconds} ms", *(f"{factor:.2f}×" for factor in factors.values())])
    misses += [f"{language} at opening" for language, factor in factors.items() if factor > OPEN_TIMES_MAX]

    table = markdown.table([f"{MODEL}, on {processor()}", "C", *(LANGUAGES[name] for name in languages)], rows)
    print(table, f"\nTargets missed: {', '.join(misses) or 'none'}", sep="\n")
    if arguments.publish:
        markdown.fill(PAGE, {"sdks": table})
    return int(bool(misses))
