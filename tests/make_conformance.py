"""Writes tests/data/conformance.jsonl from the reference libraries: `python tests/make_conformance.py [FAMILY...]`."""

import sys

from sdks import reference_cases, reference_chats, reference_masks, reference_replies
from sdks.conformance_file import cases, line
from support.packages import CONFORMANCE, MODELS

#: Each yields the cases for a model.
FAMILIES = (
    *reference_cases.FAMILIES,
    reference_chats.chats,
    reference_chats.prepared_chats,
    reference_replies.replies,
    reference_masks.masks,
)


def suite(names=()):
    """With `names`, the other families' cases stay as they are."""
    for family in FAMILIES:
        if names and family.__name__ not in names:
            yield from (line(case) for case in cases() if case["family"] == family.__name__)
        else:
            yield from (line({"family": family.__name__, "model": m, **case}) for m in MODELS for case in family(m))


if __name__ == "__main__":
    CONFORMANCE.write_text("".join(f"{text}\n" for text in suite(sys.argv[1:])), "ascii")
