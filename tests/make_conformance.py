"""Writes tests/data/conformance.tsv from the reference libraries: `python tests/make_conformance.py`."""

from sdks.conformance_file import HEAD, line
from sdks.reference_cases import FAMILIES
from sdks.reference_chats import chats
from support.packages import CONFORMANCE, MODELS


def suite():
    lines = (line(model, *case) for model in MODELS for family in (*FAMILIES, chats) for case in family(model))
    return HEAD + "".join(f"{text}\n" for text in lines)


if __name__ == "__main__":
    CONFORMANCE.write_text(suite(), "ascii")
