"""Token masks on llama3: which schemas pass, and speed beside llguidance and, in Node, web-xgrammar.

cd py && python -m benchmarks.masks SCHEMAS

SCHEMAS is a .jsonl.xz of MaskBench's cases: `name`, `schema`, and `tests` of `valid` and `data`.
"""

import argparse
import json
import lzma
import site
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from dottok import Tokenizer, TokError
from dottok.system import bundled
from support import zoo

from . import ROOT, WORKERS
from .peers import LLGUIDANCE, WEB_XGRAMMAR, environment

MODEL = "llama3"
SET_UP_ROUND_COUNT = 3
PASSING_SHARE_MIN, SET_UP_BYTES_MAX = 0.9, 4_000_000
#: web-xgrammar takes seconds to compile some schemas, so Node gets every so many.
NODE_STRIDE = 10

Case = dict[str, Any]


@dataclass
class Run:
    """One matcher, at its start."""

    fill: Callable[[], object]
    accept: Callable[[int], bool]


@dataclass
class Side:
    start: Callable[[Any], Run | None]
    outcomes: Counter[str] = field(default_factory=Counter)
    #: In seconds, of the schemas that both sides pass.
    first_masks: list[float] = field(default_factory=list)
    masks: list[float] = field(default_factory=list)


def ours(tok: Tokenizer, words: Any) -> Side:
    def start(schema: Any) -> Run | None:
        try:
            matcher = tok.matcher(json_schema=schema)
        except TokError:
            return None
        return Run(lambda: matcher.fill_mask(words), matcher.accept)

    return Side(start)


def theirs(tokenizer: Any, words: Any) -> Side:
    matchers, address, size = import_module("llguidance").LLMatcher, words.ctypes.data, words.nbytes

    def start(schema: Any) -> Run | None:
        matcher = matchers(tokenizer, json.dumps({"grammars": [{"json_schema": schema}]}), log_level=0)
        if matcher.is_error():
            return None
        return Run(lambda: matcher.unsafe_compute_mask_ptr(address, size), matcher.consume_token)

    return Side(start)


def ids_of(tok: Tokenizer, test: Case) -> list[int]:
    text = json.dumps(test["data"], ensure_ascii=False)
    return [*tok.encode(text, add_special_tokens=False, split_special_tokens=True), tok.stop_token_ids[0]]


def try_case(side: Side, tok: Tokenizer, case: Case, words: Any) -> tuple[str, list[float], list[float]]:
    """The outcome, the seconds to the first mask, and those of the later masks. Each instance has a new matcher."""
    outcome = "pass"
    first_masks: list[float] = []
    masks: list[float] = []
    for test in case["tests"] or [{"valid": None, "data": None}]:
        ids, is_taken = ids_of(tok, test), True
        run = None
        start = time.thread_time()
        if (run := side.start(case["schema"])) is None:
            return "refused", [], []
        for index, id in enumerate(ids):
            start = time.thread_time() if index else start
            run.fill()
            (masks if index else first_masks).append(time.thread_time() - start)
            if not (is_taken := bool(words[id // 32] >> id % 32 & 1) and run.accept(id)):
                break
        if is_taken and test["valid"] is False:
            return "invalid taken", [], []
        if test["valid"] and not is_taken:
            outcome = "valid refused"
    return outcome, first_masks[:1], masks


def set_up_rounds(tok: Tokenizer) -> list[list[float]]:
    """For each round, our seconds, bytes, and bytes on a fresh tokenizer; and theirs."""

    def measure(*job: object) -> list[float]:
        command = [sys.executable, str(WORKERS / "masks_worker.py"), *map(str, job)]
        return [float(figure) for figure in subprocess.check_output(command).split()]

    peer = (zoo.source_path(MODEL), tok.stop_token_ids[0], peer_folder())
    return [measure(zoo.tok_path(MODEL)) + measure(*peer) for _ in range(SET_UP_ROUND_COUNT)]


def peer_folder() -> Path:
    return next(environment(LLGUIDANCE).glob("lib/*/site-packages"))


def in_node(tok: Tokenizer, cases: Sequence[Case]) -> list[list[float]]:
    """The seconds of each mask, ours and theirs."""
    job = {
        "tok": zoo.tok_path(MODEL),
        "stopId": tok.stop_token_ids[0],
        "module": bundled.WEB_MODULE,
        "constraintsModule": Path(bundled.WEB_MODULE).with_name("dottok-constraints.wasm"),
        "ours": ROOT / "wasm",
        "peer": environment(WEB_XGRAMMAR),
        "cases": [
            {"schema": case["schema"], "runs": [ids_of(tok, test) for test in case["tests"] if test["valid"]]}
            for case in cases
        ],
    }
    output = subprocess.check_output(
        ["node", WORKERS / "masks_worker.mjs"], input=json.dumps(job, default=str).encode()
    )
    return list(json.loads(output.splitlines()[-1]))


def report(name: str, seconds: Sequence[float], speedup_min: float) -> bool:
    speedup = seconds[1] / seconds[0]
    miss = " SLOW" * (speedup < speedup_min)
    print(f"{name:34}{seconds[0] * 1e6:12.1f}{seconds[1] * 1e6:12.1f}{speedup:15.2f}{speedup_min:8}{miss}", flush=True)
    return bool(miss)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemas", type=Path)
    parser.add_argument("--no-node", action="store_true")
    options = parser.parse_args()
    cases = [json.loads(line) for line in lzma.decompress(options.schemas.read_bytes()).splitlines()]
    site.addsitedir(str(peer_folder()))
    tok = Tokenizer.from_file(zoo.tok_path(MODEL))
    tok.matcher(choices=["set-up is measured apart"])
    tokenizer = import_module("llguidance").LLTokenizer(str(zoo.source_path(MODEL)), eos_token=tok.stop_token_ids[0])
    words = np.zeros((tok.vocab_size + 31) // 32, np.uint32)
    sides, passed = (ours(tok, words), theirs(tokenizer, words)), []
    for case in cases:
        results = [try_case(side, tok, case, words) for side in sides]
        is_paired = all(outcome == "pass" for outcome, _, _ in results)
        passed += [case] * is_paired
        for side, (outcome, first_masks, masks) in zip(sides, results, strict=True):
            side.outcomes[outcome] += 1
            side.first_masks += first_masks * is_paired
            side.masks += masks * is_paired

    counts = sides[0].outcomes
    print(f"dottok: {dict(counts)}\n{LLGUIDANCE.title}: {dict(sides[1].outcomes)}")
    failed = counts["invalid taken"] > 0 or counts["pass"] < PASSING_SHARE_MIN * len(cases)
    print(f"{'':34}{'dottok µs':>12}{'peer µs':>12}{'times as fast':>15}{'target':>8}")
    failed |= report("mask, mean", [statistics.mean(side.masks) for side in sides], 1.5)
    failed |= report("mask, 99th percentile", [float(np.percentile(side.masks, 99)) for side in sides], 1)
    failed |= report("schema to first mask, median", [statistics.median(side.first_masks) for side in sides], 4)
    failed |= report("schema to first mask, mean", [statistics.mean(side.first_masks) for side in sides], 4)
    seconds, size, cold_size, peer_seconds, peer_size, _ = map(statistics.median, zip(*set_up_rounds(tok), strict=True))
    failed |= report("set-up", [seconds, peer_seconds], 10) or size > SET_UP_BYTES_MAX
    print(f"{'set-up, MB kept':34}{size / 1e6:12.1f}{peer_size / 1e6:12.1f}{' OVER' * (size > SET_UP_BYTES_MAX)}")
    print(f"{'with the tables of a fresh .tok':34}{cold_size / 1e6:12.1f}")
    if not options.no_node:
        node_masks = in_node(tok, passed[::NODE_STRIDE])
        failed |= report("mask in Node, mean", [statistics.mean(side) for side in node_masks], 2)
        report("mask in Node, median", [statistics.median(side) for side in node_masks], 0)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
