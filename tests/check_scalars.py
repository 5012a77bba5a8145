"""Compares the ids of every Unicode scalar value, in several contexts, with the reference's. Takes some minutes."""

import argparse
import sys

from support import zoo

NAMES = ("gpt2", "gpt-oss", "deepseek-v4", "qwen3", "bert-uncased", "albert")
SCALARS = [*range(0xD800), *range(0xE000, 0x110000)]
_BATCH = 20_000


def in_contexts(point):
    """At both edges, doubled, and beside letters of both cases, a space, a digit, a mark and punctuation."""
    return "_a_B __1_\u0301 e_'s._\n_".replace("_", chr(point))


def differing(name, points, backend="native"):
    ours, reference = zoo.tokenizer(name, backend), zoo.reference(name)
    for start in range(0, len(points), _BATCH):
        batch = points[start : start + _BATCH]
        texts = [in_contexts(point) for point in batch]
        for point, ids, encoding in zip(
            batch, ours.encode_batch(texts), reference.encode_batch_fast(texts), strict=True
        ):
            if ids != encoding.ids:
                yield f"U+{point:04X}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help="zoo entries")
    parser.add_argument("--backend", default="native")
    arguments = parser.parse_args()
    failed = False
    for name in arguments.names:
        wrong = list(differing(name, SCALARS, arguments.backend))
        print(f"{name}: {len(wrong)} of {len(SCALARS):,} scalar values differ", *wrong[:20], flush=True)
        failed |= bool(wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main())
