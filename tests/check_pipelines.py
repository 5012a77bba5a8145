"""Compares random pipelines with the reference for as long as you like: python tests/check_pipelines.py 0 20000"""

import argparse
import json
import sys
from collections import Counter

from dottok import TokError
from support.documents import PANIC, differences, outcome
from support.pipelines import Pipeline


def check(seeds, backend="native"):
    """The first difference of each kind for each seed, and how often each refusal came."""
    found, refusals = [], Counter()
    for seed in seeds:
        pipeline = outcome(lambda seed=seed: Pipeline(seed))
        if pipeline == PANIC:
            continue
        try:
            kinds = {}
            for what, *details in differences(pipeline.document, pipeline.texts, backend):
                kinds.setdefault(what, details)
            found += [(seed, what, *details) for what, details in kinds.items()]
        except TokError as error:
            refusals[str(error)] += 1
    return found, refusals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--backend", default="native")
    parser.add_argument("--show", action="store_true", help="print each tokenizer.json that differs")
    arguments = parser.parse_args()
    found, refusals = check(range(arguments.first_seed, arguments.first_seed + arguments.count), arguments.backend)
    for seed, what, argument, ours, theirs in found:
        print(f"seed {seed}, {what} of {argument!r}:\n  dottok    {ours!r}\n  reference {theirs!r}")
        if arguments.show:
            print(json.dumps(Pipeline(seed).document))
    for message, count in refusals.most_common():
        print(f"refused {count} times: {message}")
    print(f"{arguments.count} pipelines: {len(found)} differences, {refusals.total()} refused")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
