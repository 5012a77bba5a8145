"""A flag may make a build refuse a file, by name. It may never change an id."""

import hashlib
import json
import re
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

from dottok import Tokenizer, TokError, convert
from dottok.building import needed_features
from dottok.building.sample_texts import sample_texts

from . import ROOT


class Sample:
    """A file, and the digest of the ids that the full native build gives with it."""

    def __init__(self, name: str, tok: bytes, texts: list[str] | None = None) -> None:
        native = Tokenizer(tok)
        self.name, self.tok = name, tok
        self.needs = needed_features(tok, decoding=False)
        self.needs_to_decode = needed_features(tok)
        self.texts = texts or sample_texts(native, native.vocab_size)
        self.native_digest = self.digest(native)

    def digest(self, tokenizer: Tokenizer) -> str:
        return hashlib.sha256(repr([tokenizer.encode(text) for text in self.texts]).encode()).hexdigest()


def tiny_samples() -> Iterator[Sample]:
    """These need few features, so that builds with a single flag serve some of them."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        source = Path(folder, "tokenizer.json")
        for case in map(json.loads, (ROOT / "tests/data/tiny_tokenizers.jsonl").read_bytes().splitlines()):
            source.write_text(json.dumps(case["tokenizer"]))
            try:
                yield Sample(case["kind"], convert(source), [case["text"]])
            except TokError:
                continue  # Some are there to be refused, which the tests check.


def disagreements(module: bytes, features: frozenset[str], samples: list[Sample]) -> Iterator[str | None]:
    """For each sample that the module serves or wrongly refuses: None if all is well, or else the fault."""
    for sample in samples:
        try:
            digest = sample.digest(Tokenizer(sample.tok, backend="wasm", module=module))
        except TokError as error:
            needs = sample.needs_to_decode if features & {"decode", "decoder_steps", "stream"} else sample.needs
            if not (needs - features) & set(re.findall(r"\w+", str(error))):
                yield f"refuses {sample.name} without naming a feature that it lacks: {error}"
        else:
            yield None if digest == sample.native_digest else f"gives other ids than the native build for {sample.name}"
