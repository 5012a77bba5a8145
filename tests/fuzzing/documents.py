"""Valid tokenizer.json documents for the fuzzers to start from."""

import json
from functools import cache
from pathlib import Path

from support.documents import PANIC, outcome
from support.pipelines import Pipeline


@cache
def _tiny_documents():
    lines = (Path(__file__).parents[1] / "data" / "tiny_tokenizers.jsonl").read_bytes().splitlines()
    return [json.loads(line)["tokenizer"] for line in lines]


def valid_document(seed):
    """Mostly a random pipeline. The reference helps to make one, and now and then panics."""
    document = outcome(lambda: Pipeline(seed).document) if seed % 4 else PANIC
    return document if isinstance(document, dict) else _tiny_documents()[seed // 4 % len(_tiny_documents())]
