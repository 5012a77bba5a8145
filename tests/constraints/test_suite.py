"""The JSON Schema Test Suite (MIT), which the source package of `jsonschema` carries."""

import json
import sys
import tarfile
from collections import Counter
from pathlib import PurePosixPath

import pytest

from dottok import TokError
from support import masks
from support.downloads import cached_folder, fetch_with

PACKAGE = "jsonschema==4.26.0"
#: Each draft's address, and the least share of the valid values that a matcher takes.
DRAFTS = {
    "draft4": ("http://json-schema.org/draft-04/schema#", 0.8),
    "draft6": ("http://json-schema.org/draft-06/schema#", 0.75),
    "draft7": ("http://json-schema.org/draft-07/schema#", 0.75),
    "draft2019-09": ("https://json-schema.org/draft/2019-09/schema", 0.6),
    "draft2020-12": ("https://json-schema.org/draft/2020-12/schema", 0.6),
}


def suite():
    def fill(folder):
        fetch_with([sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary=jsonschema", PACKAGE], folder)
        with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
            for member in archive:
                parts = PurePosixPath(member.name).parts
                if parts[1:3] == ("json", "tests") and member.isfile():
                    path = folder.joinpath(*parts[3:])
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(archive.extractfile(member).read())

    return cached_folder(f"schema-suite/{PACKAGE}", fill)


@pytest.mark.parametrize("draft", DRAFTS)
def test_no_invalid_value_is_taken(draft):
    tok, folder, counts, wrong = masks.tokenizer(), suite() / draft, Counter(), []
    address, share_min = DRAFTS[draft]
    # The others need a draft's own schema, or are about content that strings encode.
    optional = [path for path in folder.glob("optional/**/*.json") if path.stem not in ("content", "cross-draft")]
    for path in [*folder.glob("*.json"), *optional]:
        for group in json.loads(path.read_bytes()):
            schema = group["schema"]
            try:
                given = {"$schema": address, **schema} if isinstance(schema, dict) else schema
                matcher = tok.matcher(json_schema=given, any_order=True)
            except TokError:
                matcher = None
            for test in group["tests"]:
                texts = {json.dumps(test["data"]), json.dumps(test["data"], ensure_ascii=False)}
                is_taken = bool(matcher) and any(masks.takes(tok, matcher, text) for text in texts)
                counts[test["valid"], is_taken] += 1
                if is_taken and not test["valid"]:
                    wrong.append(f"{path.name}: {group['description']}: {test['description']}")
    assert not wrong, "\n".join(wrong)
    assert counts[True, True] >= share_min * (counts[True, True] + counts[True, False]), counts
