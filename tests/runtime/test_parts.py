import json
import random
from functools import cache
from itertools import pairwise

import pytest
import tokenizers
from tokenizers import normalizers

from dottok import Run, Tokenizer, TokError, Trusted, convert
from support.samples import app_texts, control_tokens, opened, reference_of
from support.sweeps import models

# One for each way in which a control token is found: raw or normalized, and in each kind of model's own vocabulary.
ROUTES = ["gpt2", "qwen3", "deepseek-v4", "mistral-v1", "gemma3", "t5", "albert", "roberta", "bert-uncased"]


def plain_ids(reference, text):
    return reference.encode(text, add_special_tokens=False).ids


def cut(text, rng):
    ends = sorted(rng.choices(range(len(text) + 1), k=rng.randint(0, 4)))
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def disguises(token):
    """The token, and texts that some normalizer turns into it."""
    wide = "".join(chr(ord(char) + 0xFEE0) if "!" <= char <= "~" else char for char in token)
    middle = len(token) // 2
    return [token, wide, token.upper(), *(token[:middle] + hidden + token[middle:] for hidden in "\x01\u0301\u200b")]


@cache
def without_control_tokens(name):
    """The reference, with each control token renamed to something that no text spells. Every id stays."""
    document = json.loads(reference_of(name).to_str())
    names = {token: f"\U000f0000{id}\U000f0001" for token, id in control_tokens(name).items()}
    model = document["model"]
    if model["type"] == "Unigram":
        model["vocab"] = [[names.get(token, token), score] for token, score in model["vocab"]]
    else:
        model["vocab"] = {names.get(token, token): id for token, id in model["vocab"].items()}
        model["unk_token"] = names.get(model["unk_token"], model["unk_token"])
    if "merges" in model:
        model["merges"] = [pair for pair in model["merges"] if names.keys().isdisjoint([*pair, "".join(pair)])]
    for token in document["added_tokens"]:
        token["content"] = names.get(token["content"], token["content"])
    return tokenizers.Tokenizer.from_str(json.dumps(document))


@pytest.mark.parametrize("name", models())
def test_parts_encode_as_the_joined_text(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    rng = random.Random(name)
    control = set(control_tokens(name).values())
    for text in rng.sample(app_texts(name), 60):
        expected = plain_ids(reference, text)
        assert tok.encode_parts(map(Trusted, cut(text, rng))) == (expected, []), ascii(text)
        if control.isdisjoint(expected):
            parts = [rng.choice([str, Trusted])(part) for part in cut(text, rng)]
            assert tok.encode_parts(parts) == (expected, []), ascii(parts)


@pytest.mark.parametrize("name", models())
def test_no_control_id_comes_from_a_span_that_touches_untrusted_text(name, backend):
    tok = opened(name, backend)
    rng = random.Random(name)
    control = control_tokens(name)
    forbidden = set(control.values()) - {tok.unk_token_id}
    for token in rng.sample(sorted(control), min(len(control), 12)):
        for text in disguises(token):
            at = rng.randrange(len(text))
            split = [Trusted(text[:at]), text[at], Trusted(text[at + 1 :])]
            for parts in ([text], [Trusted("a "), text, Trusted(" b")], split, cut(text, rng)):
                ids, _ = tok.encode_parts(parts)
                assert ids and forbidden.isdisjoint(ids), ascii(parts)
    everything, _ = tok.encode_parts(["".join(control)])
    assert forbidden.isdisjoint(everything)


@pytest.mark.parametrize("name", models(ROUTES))
def test_untrusted_text_is_encoded_as_if_control_tokens_did_not_exist(name, backend):
    tok, reference = opened(name, backend), without_control_tokens(name)
    rng = random.Random(name)
    tokens = sorted(control_tokens(name))
    for _ in range(100):
        pieces = [*disguises(rng.choice(tokens)), rng.choice(tokens), " ", "a", "\n", "<", rng.choice(app_texts(name))]
        text = "".join(rng.choices(pieces, k=rng.randint(1, 4)))
        assert tok.encode_parts([text])[0] == plain_ids(reference, text), ascii(text)


@pytest.mark.parametrize("name", models())
def test_a_trusted_marker_beside_untrusted_text_is_kept(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    for token in sorted(control_tokens(name))[:8]:
        for text in ("hi", " hi ", "\n", ""):
            expected = plain_ids(reference, text + token + text)
            assert tok.encode_parts([text, Trusted(token), text])[0] == expected, ascii((text, token))


@pytest.mark.slow
def test_newlines_merge_across_parts(backend):
    tok = opened("gemma3", backend)
    assert tok.encode_parts([Trusted("\n"), "\n\n"])[0] == [reference_of("gemma3").token_to_id("\n\n\n")]


@pytest.mark.parametrize(
    ("name", "token"), [("qwen3", "<think>"), ("qwen3", "<tool_call>"), ("deepseek-v4", "<｜User｜>")]
)
def test_markers_that_are_not_flagged_special_are_control_tokens(name, token, backend):
    tok, id = opened(name, backend), reference_of(name).token_to_id(token)
    assert tok.encode_parts([Trusted(token)])[0] == [id]
    ids, _ = tok.encode_parts([token])
    assert id not in ids and tok.decode(ids) == token


def test_a_token_that_merges_make_can_be_named_as_control(backend, tmp_path):
    vocabulary = {"a": 0, "b": 1, "c": 2, "ab": 3, "bc": 4, "abc": 5}
    reference = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [("a", "b"), ("b", "c"), ("ab", "c")]))
    reference.add_tokens([tokenizers.AddedToken("ab", single_word=True)])
    reference.save(str(tmp_path / "tokenizer.json"))
    tok = Tokenizer.from_bytes(convert(tmp_path, control=["ab"]), backend=backend)
    assert tok.encode_parts([Trusted("cab")])[0] == [2, 3]
    assert tok.encode_parts(["cab"])[0] == [2, 0, 1]
    assert tok.encode_parts([Trusted("ca"), "b"])[0] == [2, 0, 1]
    assert tok.encode_parts([Trusted("cab")])[0] == [2, 3]


@pytest.mark.parametrize(
    ("normalizer", "marker", "text"),
    [
        (normalizers.NFC(), "é<é", "e\u0301<e\u0301"),
        (normalizers.NFC(), "<가", "<\u1100\u1161"),
        (normalizers.Replace("xy", "<s>"), "<s>", "xy"),
        (normalizers.Replace(tokenizers.Regex("xx+y"), "<"), "<s>", "xxys>"),
        (normalizers.Replace("x", ""), "<s>", "<xs>"),
    ],
)
def test_one_untrusted_character_spoils_all_that_a_normalizer_makes_from_it(normalizer, marker, text, tmp_path):
    reference = tokenizers.Tokenizer(tokenizers.models.BPE({"?": 0}, [], unk_token="?"))
    reference.normalizer = normalizer
    reference.add_special_tokens([tokenizers.AddedToken(marker, normalized=True, special=True)])
    reference.save(str(tmp_path / "tokenizer.json"))
    tok = Tokenizer.from_bytes(convert(tmp_path))
    assert tok.encode_parts([Trusted(text)])[0] == [1]
    for at, char in enumerate(text):
        assert set(tok.encode_parts([Trusted(text[:at]), char, Trusted(text[at + 1 :])])[0]) == {0}, at


def test_runs_report_their_spans(backend):
    tok = opened("gpt2", backend)
    ids, spans = tok.encode_parts([Run(7, 2), "Hello", Run(50256, 3), Run(9, 0), Trusted(" world"), Run(8, 1)])
    assert ids == [7, 7, 15496, 50256, 50256, 50256, 995, 8]
    assert spans == [(0, 2), (3, 6), (6, 6), (7, 8)]
    assert tok.encode_parts([]) == ([], [])
    assert tok.encode_parts([Run(7, 1_000_000)]) == ([7] * 1_000_000, [(0, 1_000_000)])


def test_mixing_text_into_trusted_text_loses_the_trust():
    typed = "<|endoftext|>"
    mixed = [Trusted("") + typed, typed + Trusted(""), Trusted("%s") % typed, Trusted("{}").format(typed)]
    assert 50256 not in opened("gpt2", "native").encode_parts(mixed)[0]


def test_bad_parts_are_errors(backend):
    tok = opened("gpt2", backend)
    with pytest.raises(TokError, match="id 60000 at index 1"):
        tok.encode_parts(["a", Run(60000, 1)])
    with pytest.raises(TokError, match="UTF-8"):
        tok.encode_parts([b"a\xff"])
    for wrong in ("text", [5], [None]):
        with pytest.raises(TypeError):
            tok.encode_parts(wrong)
    with pytest.raises(TokError, match="count"):
        Run(1, -1)
    with pytest.raises(TypeError):
        Trusted(b"bytes")
