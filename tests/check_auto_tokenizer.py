"""Compares Hub models or folders with AutoTokenizer, with and without `follow`. By default, the zoo's Hub models.

python tests/check_auto_tokenizer.py [SOURCE ...]
"""

import sys

from support import zoo
from support.auto_tokenizer import check_model


def main(sources):
    pinned = {entry["hub"]: entry["revision"] for entry in zoo.ENTRIES.values() if "hub" in entry}
    failed = False
    for source in sources or pinned:
        try:
            print(f"{source}: ok; {check_model(source, pinned.get(source))[:150] or 'no note'}", flush=True)
        except AssertionError as error:
            print(f"{source}: FAILED; {error}"[:400], flush=True)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
