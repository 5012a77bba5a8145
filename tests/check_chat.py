"""Compares the core with Jinja2 on random chat templates. A case depends only on its number."""

import argparse
import sys
from collections import Counter

from support.chat_comparing import compare_random_case, differences, published_cases
from support.chat_templates import at_fixed_time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0, help="the first case's number")
    parser.add_argument("--published", action="store_true", help="instead, every published template and conversation")
    options = parser.parse_args()
    if options.published:
        models = published_cases(1)
        found = [each for model in models for backend in ("native", "wasm") for each in differences(model, backend)]
        print(*found, f"{len(found)} of {sum(len(model.cases) for model in models):,} cases differ", sep="\n")
        return 1 if found else 0
    counts = Counter()
    with at_fixed_time():
        for number in range(options.first, options.first + options.count):
            outcome = compare_random_case(number)
            counts[outcome.partition("\n")[0]] += 1
            if outcome.startswith("differs"):
                print(f"case {number} {outcome}", flush=True)
    print(*(f"{count:7,} {outcome}" for outcome, count in counts.most_common()), sep="\n")
    return 1 if counts["differs"] else 0


if __name__ == "__main__":
    sys.exit(main())
