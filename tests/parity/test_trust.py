"""Untrusted text can't remove a marker, and the fast way through a prompt gives the ids of the guarded one."""

import json
import random
import struct

import pytest
import tokenizers
from tokenizers import AddedToken, Regex, normalizers

from dottok import Tokenizer, Trusted, convert
from dottok.lib import abi
from dottok.system import bundled
from fuzzing.abi_calls import Caller, random_text, words
from fuzzing.machines import NativeMachine
from support import small_files
from support.downloads import ROOT

MARKER = "<|user|>"


def tokenizer_with(folder, normalizer, *others, **flags):
    alphabet = sorted(set("?" + MARKER + "abhix≯\u0338 ▁"))
    model = tokenizers.models.BPE({char: id for id, char in enumerate(alphabet)}, [], unk_token="?")
    reference = tokenizers.Tokenizer(model)
    reference.normalizer = normalizer
    reference.add_special_tokens([AddedToken(MARKER, special=True, **flags)])
    reference.add_tokens(list(others))
    reference.save(str(folder / "tokenizer.json"))
    return reference, Tokenizer.from_bytes(convert(folder))


@pytest.mark.parametrize(
    ("normalizer", "other", "flags", "before", "after"),
    [
        (normalizers.NFC(), None, {"normalized": True}, "hi", "\u0338hi"),
        (normalizers.NFKC(), None, {"normalized": True}, "", "\u0338"),
        (normalizers.Replace(">x", ""), None, {"normalized": True}, "a", "xb"),
        (normalizers.Replace(Regex("x+<"), "b"), None, {"normalized": True}, "axx", "b"),
        (normalizers.Replace(Regex("x*<"), "<"), None, {"normalized": True}, "ax", "b"),
        (None, AddedToken("x<|", normalized=False), {"normalized": False}, "ax", "b"),
        (None, AddedToken(MARKER + "x", normalized=False), {"normalized": False}, "a", "xb"),
        (None, AddedToken(">x", normalized=False), {"normalized": True}, "a", "xb"),
        (None, None, {"normalized": False, "single_word": True}, "a", "b"),
    ],
)
def test_no_neighbour_removes_a_trusted_marker(normalizer, other, flags, before, after, tmp_path):
    reference, tok = tokenizer_with(tmp_path, normalizer, *filter(None, [other]), **flags)
    marker = reference.token_to_id(MARKER)
    expected = [*reference.encode(before).ids, marker, *reference.encode(after).ids]
    assert tok.encode_parts([before, Trusted(MARKER), after])[0] == expected
    assert tok.encode_parts([before, Trusted(MARKER), after, Trusted(" ")] * 300)[0].count(marker) == 300


def test_a_marker_that_needs_a_prefix_is_left_as_the_reference_has_it(tmp_path):
    steps = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    reference, tok = tokenizer_with(tmp_path, steps, normalized=True)
    for template in (MARKER, " " + MARKER):
        assert tok.encode_parts(["hi", Trusted(template), "a"])[0] == reference.encode(f"hi{template}a").ids


def opened(data, seed=0):
    caller = Caller(NativeMachine(bundled.NATIVE_LIBRARY), random.Random(seed))
    assert caller.open(data) == abi.OK
    return caller


def tokens_of(caller, parts, flags=0):
    """With offsets, every gap takes the guarded way."""
    text = b"".join(data for _, data in parts)
    listed = words([number for kind, data in parts for number in (kind, len(data), 0, 0)])
    ids = caller.call("encode_parts", text, listed, len(parts), item_size=4)
    tokens = caller.call("encode_parts_offsets", text, listed, len(parts), flags, item_size=12)
    assert caller.ids(ids) == caller.ids(tokens, stride=3), parts
    return list(struct.iter_unpack("<3I", tokens or b""))


@pytest.mark.parametrize("path", sorted((ROOT / "tests/fixtures").glob("*.tok")), ids=lambda path: path.stem)
def test_both_ways_give_the_same_ids(path):
    tok, caller = Tokenizer.from_file(path), opened(path.read_bytes())
    rng = random.Random(path.stem)
    names = [tok.id_to_token(id) or "" for id in [*range(6), *range(tok.vocab_size - 6, tok.vocab_size)]]
    pieces = [case["text"] for case in json.loads(path.with_suffix(".json").read_bytes())["cases"]]
    pieces += [*names, *(name[:2] for name in names), *(name[2:] for name in names), " "]
    for _ in range(150):
        tokens_of(caller, [(rng.randrange(2), rng.choice(pieces).encode()) for _ in range(rng.randrange(6))])


@pytest.mark.parametrize("model", small_files.MODELS)
def test_both_ways_agree_under_every_normalizer(model):
    rng = random.Random(model)
    for step in small_files.REWRITES.values():
        caller = opened(small_files.small_file(model, normalizer=[step]).to_bytes())
        for _ in range(10):
            tokens_of(caller, [(rng.randrange(2), random_text(rng)[:300]) for _ in range(rng.randrange(5))])


@pytest.mark.parametrize("flags", [0, abi.UNIT_UTF16, abi.UNIT_CHARS])
def test_offsets_are_those_of_the_joined_text(flags):
    caller = opened((ROOT / "py/dottok/gpt2.tok").read_bytes())
    parts = [(abi.PART_TRUSTED, b"<|endoftext|>Hel"), (abi.PART_UNTRUSTED, "lo 😀 é 龘".encode())]
    text = b"".join(data for _, data in parts)
    expected = caller.call("encode_offsets", text, len(text), 0, 0, flags, item_size=12)
    assert tokens_of(caller, parts, flags) == list(struct.iter_unpack("<3I", expected))
