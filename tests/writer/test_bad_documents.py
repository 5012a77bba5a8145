"""A tokenizer.json that is malformed, too large or beyond the converter gets one line that names the cause."""

import copy
import json
import random
import warnings

import pytest

import dottok
from support.documents import PANIC, convert_document, outcome
from support.pipelines import Pipeline, node, replace

_BPE = node("BPE", vocab={"a": 0, "b": 1, "ab": 2}, merges=[["a", "b"]])
_BERT = node("BertProcessing", cls=["a", 0], sep=["b", 1])


def bpe(**fields):
    return {"model": _BPE | fields}


def unigram(vocab, **fields):
    return {"model": node("Unigram", vocab=vocab, **fields)}


def decoders(*kinds):
    ctc = {"pad_token": "_", "word_delimiter_token": "|", "cleanup": False}
    return {"decoder": node("Sequence", decoders=[node(kind, **ctc) for kind in kinds])}


def nested(depth):
    return node("Sequence", normalizers=[nested(depth - 1)] if depth else [])


_CASES = {
    "version: '3.0' is not supported": {"version": "3.0"},
    "model: expected an object": {"model": None},
    "model.type: 'Magic' is not supported": bpe(type="Magic"),
    "duplicate id 1, for both 'b' and 'ab'": bpe(vocab={"a": 0, "b": 1, "ab": 1}),
    "'b' has the id -1": bpe(vocab={"a": 0, "b": -1}),
    "'b' has the id 4000000000": bpe(vocab={"a": 0, "b": 4_000_000_000}),
    "'b' has the id '1'": bpe(vocab={"a": 0, "b": "1"}),
    "needs 'c', which the vocabulary lacks": bpe(merges=["a c"]),
    "needs 'ba', which the vocabulary lacks": bpe(merges=["b a"]),
    "an empty unknown token is not supported": bpe(vocab={"": 0, "a": 1}, merges=[["a", ""]], unk_token=""),
    "merge 1 is not a pair": bpe(merges=["a b", "a b c"]),
    "model.fuse_unk: expected true or false": bpe(fuse_unk="yes"),
    "'<unk>' is not in the vocabulary": bpe(unk_token="<unk>"),
    "the vocabulary is empty": bpe(vocab={}, merges=[]),
    "4,097 bytes, over the limit": bpe(vocab={"a" * 4097: 0}, merges=[]),
    "prefix or suffix is over the limit": bpe(end_of_word_suffix="w" * 65),
    "lone surrogate": bpe(vocab={"\ud800": 0}, merges=[]),
    "never sparse or reordered": unigram({"a": 0, "b": 5}),
    "entry 1 is malformed": unigram([["a", -1.0], ["b", -1.0, 7]]),
    "entry 0 has the score nan": unigram([["a", float("nan")]]),
    "too close to 0": unigram([["a", -1e-60]]),
    "model.unk_id: 1 is not in the vocabulary": unigram([["a", -1.0]], unk_id=1),
    "sparse vocabulary": bpe(vocab={"a": 0, "b": 2}, merges=[]) | {"added_tokens": [{"content": "<x>"}]},
    "added_tokens[0].content: expected a string": {"added_tokens": [{"content": 5}]},
    "over the limit of 4,096 bytes": {"added_tokens": [{"content": "x" * 4097}]},
    "normalizer.type: 'Reverse' is not supported": {"normalizer": node("Reverse")},
    "nested more than 32 deep": {"normalizer": nested(40)},
    "129 steps": {"normalizer": node("Sequence", normalizers=[node("Prepend", prepend="a")] * 129)},
    "a step has a string of 5,000 bytes": {"normalizer": replace("a", "b" * 5000)},
    "grow": {"normalizer": node("Sequence", normalizers=[replace("a", "a" * 100)] * 4)},
    "Prepend with no text": {"normalizer": node("Prepend", prepend="")},
    "match nothing at the start": {"normalizer": node("Sequence", normalizers=[replace("", "a"), node("NFC")])},
    "normalizes to nothing": {"normalizer": replace("x", ""), "added_tokens": [{"content": "x"}]},
    "CTC with two tokens of the same text": unigram([["a", -1.0], ["a", -2.0]]) | decoders("CTC"),
    "not base64": {"normalizer": node("Precompiled", precompiled_charsmap="?")},
    "cut short": {"normalizer": node("Precompiled", precompiled_charsmap="ALQCAACE")},
    "FixedLength has length 0": {"pre_tokenizer": node("FixedLength", length=0)},
    "expected one character": {"pre_tokenizer": node("Metaspace", replacement="__")},
    "'Sideways' is not supported": {"pre_tokenizer": node("Punctuation", behavior="Sideways")},
    "the id 9 is outside the vocabulary": {"post_processor": _BERT | {"sep": ["x", 9]}},
    "two post-processors add tokens": {"post_processor": node("Sequence", processors=[_BERT, _BERT])},
    "names the sequence B": {"post_processor": {"single": [{"seq": "B"}], "pair": [{"seq": "A"}]}},
    "ByteFallback after Fuse": decoders("Fuse", "ByteFallback"),
    "CTC after another decoder": decoders("ByteFallback", "CTC"),
    "padding.pad_id: expected 0 or more": {"padding": {"pad_id": -1}},
}


@pytest.mark.parametrize("cause", _CASES)
def test_the_error_names_the_cause(cause):
    with pytest.raises(dottok.TokError) as raised:
        convert_document({"version": "1.0", "model": _BPE} | _CASES[cause])
    assert cause in str(raised.value)
    assert "\n" not in str(raised.value)


def test_dropout_is_ignored_with_a_warning():
    with pytest.warns(UserWarning, match="dropout"):
        assert convert_document(bpe(dropout=0.5)) == convert_document(bpe())


def _places(value):
    """Each container with each of its keys, though only the first few of a long one."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys[:12]:
        yield value, key
        yield from _places(value[key])


@pytest.mark.slow
def test_any_value_in_any_place_converts_or_is_refused(tmp_path):
    values = [
        None,
        True,
        -1,
        0,
        2**32,
        10**40,
        1.5,
        "",
        "x",
        "\ud800",
        "a\nb",
        [],
        [[]],
        [1, 2],
        {},
        {"type": "Sequence"},
    ]
    rng, results = random.Random(0), set()
    for seed in range(150):
        pipeline = outcome(lambda seed=seed: Pipeline(seed))
        for _ in range(0 if pipeline == PANIC else 8):
            document = copy.deepcopy(pipeline.document)
            container, key = rng.choice(list(_places(document)))
            container[key] = rng.choice(values)
            (tmp_path / "tokenizer.json").write_text(json.dumps(document))
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    dottok.Tokenizer.from_bytes(dottok.convert(tmp_path / "tokenizer.json"))
                results.add("converted")
            except dottok.TokError as error:
                assert "\n" not in str(error) and "malformed: convert it again" not in str(error)
                results.add("refused")
    assert results == {"converted", "refused"}
