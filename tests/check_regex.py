"""Compares compiled regexes with the engines that they stand in for: Oniguruma in tokenizers, fancy_regex in tiktoken.

python tests/check_regex.py --patterns FILE    a JSON list of regexes, or of objects with a "regex"
python tests/check_regex.py --random 20000 [--dialect fancy_regex] [--seed N]

Oniguruma's patterns go through the converter and the core; fancy_regex's are run by support/plain_regex.py.
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path

import tiktoken
from tokenizers import Regex, normalizers, pre_tokenizers

from dottok import Tokenizer, TokError
from dottok.converter.regex import compile_regex
from dottok.engine.core import Core
from support.documents import convert_document
from support.plain_regex import find_all
from support.random_regex import probing_texts, random_pattern

MARK = "\U0010fffd"


def oniguruma_results(pattern, texts):
    """For each text, the matches that are not empty, and the text with every match replaced."""
    split = pre_tokenizers.Split(Regex(pattern), "removed", invert=True)
    replace = normalizers.Replace(Regex(pattern), MARK)
    return [([span for _, span in split.pre_tokenize_str(text)], replace.normalize_str(text)) for text in texts]


def fancy_regex_results(pattern, texts):
    """For each text, its matches: with every substring in the vocabulary, each is one token."""
    pieces = {text[start:end] for text in texts for end in range(len(text) + 1) for start in range(end + 1)}
    tokens = list({piece.encode() for piece in pieces} | {bytes([byte]) for byte in range(256)})
    ranks = {token: rank for rank, token in enumerate(tokens)}
    encoding = tiktoken.Encoding("test", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return [[tokens[rank].decode() for rank in encoding.encode_ordinary(text) if tokens[rank]] for text in texts]


def plain_results(pattern, dialect, texts):
    automaton = compile_regex(pattern, dialect)
    for text in texts:
        matches = find_all(automaton, text)
        spans = [(start, end) for start, end in matches if start < end]
        if dialect == "fancy_regex":
            yield [text[start:end] for start, end in spans]
        else:
            gaps = zip([0, *(end for _, end in matches)], [*(start for start, _ in matches), len(text)], strict=True)
            yield spans, MARK.join(text[start:end] for start, end in gaps)


def core_results(pattern, backend, texts):
    """As `oniguruma_results`. Every piece is one unknown token, so the offsets are the pieces."""

    def load(**stage):
        model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
        return convert_document({"version": "1.0", "model": model, **stage})

    regex = {"pattern": {"Regex": pattern}}
    split = load(pre_tokenizer={"type": "Split", "behavior": "Removed", "invert": True, **regex})
    replace = load(normalizer={"type": "Replace", "content": MARK, **regex})
    splitter, replacer = Tokenizer.from_bytes(split, backend=backend), Core(replace, backend)
    return [(splitter.encode_with_offsets(text)[1], replacer.normalize(text).decode()) for text in texts]


def compare(pattern, dialect, rng, more_texts=(), count=40, backend=None):
    """Says "equal", "invalid" if the engine itself rejects the pattern, or starts with "refused" or "differs"."""
    reference = oniguruma_results if dialect == "oniguruma" else fancy_regex_results
    try:
        reference(pattern, [])
    except Exception:
        return "invalid"
    try:
        texts = [*probing_texts(rng, pattern, dialect, count), *more_texts]
    except TokError as error:
        return f"refused: {error}"
    ours = core_results(pattern, backend, texts) if backend else plain_results(pattern, dialect, texts)
    for text, expected, got in zip(texts, reference(pattern, texts), ours, strict=True):
        if got != expected:
            return f"differs: {pattern!r} on {text[:80]!r}: expected {expected!r:.200}, got {got!r:.200}"
    return "equal"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--patterns", type=Path)
    source.add_argument("--random", type=int)
    parser.add_argument("--dialect", choices=["oniguruma", "fancy_regex"], default="oniguruma")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    backend = "native" if options.dialect == "oniguruma" else None
    if options.patterns:
        entries = json.loads(options.patterns.read_bytes())
        patterns = [entry["regex"] if isinstance(entry, dict) else entry for entry in entries]
        runs = [char * size + end for char in "1 a" for size in (*range(1, 20), 511, 513, 1021) for end in ("", "x.")]
        texts = runs if options.dialect == "oniguruma" else []
        outcomes = (compare(pattern, options.dialect, rng, texts, 1000, backend) for pattern in patterns)
    else:
        outcomes = (compare(random_pattern(rng), options.dialect, rng, backend=backend) for _ in range(options.random))
    counts = Counter()
    for outcome in outcomes:
        counts[outcome.partition(":")[0]] += 1
        if outcome.startswith("differs") or (options.patterns and outcome != "equal"):
            print(outcome)
    print(", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
    return 1 if counts["differs"] else 0


if __name__ == "__main__":
    sys.exit(main())
