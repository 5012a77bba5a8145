"""Latin-1, UTF-16 and code points give what the same text gives as UTF-8."""

import itertools
import random

import pytest

from dottok.lib import abi
from dottok.system import bundled
from fuzzing.abi_calls import Caller, words
from fuzzing.machines import NativeMachine, WasmMachine
from support import texts
from support.downloads import ROOT

#: For each flag: Python's codec, and the flag that counts its units in UTF-8 text.
FORMS = {
    abi.TEXT_LATIN1: ("latin-1", abi.UNIT_CHARS),
    abi.TEXT_UTF16: ("utf-16-le", abi.UNIT_UTF16),
    abi.TEXT_UCS2: ("utf-16-le", abi.UNIT_CHARS),
}
POINT_MAX = {abi.TEXT_LATIN1: 0xFF, abi.TEXT_UCS2: 0xFFFF}


def opened(machine):
    caller = Caller(machine, random.Random(1))
    assert caller.open((ROOT / "py/dottok/gpt2.tok").read_bytes()) == abi.OK
    return caller


@pytest.fixture(scope="module")
def caller():
    return opened(NativeMachine(bundled.NATIVE_LIBRARY))


def answers(caller, first, second, flags):
    ends = words([len(first), len(first + second)])
    pair = (first, len(first), second, len(second), flags)
    padded_with_offsets = words([0, abi.PAD_LONGEST, *[0] * 7, 1, 0, 1, 0, 0])
    return [
        caller.call("encode", first, len(first), flags, item_size=4),
        caller.call("encode_pair", *pair, item_size=4),
        caller.call("encode_offsets", *pair, item_size=12),
        caller.call("encode_batch", first + second, ends, 2, flags, bytes(8), item_size=4),
        caller.call("model_inputs", first + second, ends, 2, flags, padded_with_offsets, item_size=8),
    ]


@pytest.mark.parametrize("form", FORMS)
def test_every_call_gives_what_it_does_for_utf8(caller, form):
    codec, unit = FORMS[form]
    rng = random.Random(form)
    samples = [*texts.random_texts(rng, 20), "", "é" * 17, "".join(texts.udhr_texts())[:60_000]]
    samples = ["".join(char for char in text if ord(char) <= POINT_MAX.get(form, 0x10FFFF)) for text in samples]
    for first in samples:
        second = rng.choice(samples)[:100]
        expected = answers(caller, first.encode(), second.encode(), unit)
        assert None not in expected
        assert answers(caller, first.encode(codec), second.encode(codec), form) == expected, ascii(first[:100])


def test_every_order_of_short_and_long_characters_in_a_vector(caller):
    text = "".join(map("".join, itertools.product("aя中", repeat=8)))
    data, plain = text.encode("utf-16-le"), text.encode()
    expected = caller.call("encode", plain, len(plain), 0, item_size=4)
    assert expected and caller.call("encode", data, len(data), abi.TEXT_UTF16, item_size=4) == expected


@pytest.mark.parametrize(
    ("form", "units", "text"),
    [
        (abi.TEXT_UTF16, "\ud83d\ude00\ude00a\ud83d", "😀\ufffda\ufffd"),
        (abi.TEXT_UCS2, "\ud83d\ude00a", "\ufffd\ufffda"),
    ],
)
def test_a_surrogate_without_a_partner_is_replaced(caller, form, units, text):
    for before in range(40):
        data, plain = ("x" * before + units).encode(FORMS[form][0], "surrogatepass"), ("x" * before + text).encode()
        expected = caller.call("encode", plain, len(plain), 0, item_size=4)
        assert caller.call("encode", data, len(data), form, item_size=4) == expected


@pytest.mark.parametrize(("size", "flags"), [(3, abi.TEXT_UTF16), (5, abi.TEXT_UCS2), (4, sum(FORMS))])
def test_a_part_of_a_unit_or_two_forms_are_refused(caller, size, flags):
    caller.call("encode", bytes(size), size, flags, item_size=4)
    assert caller.transcript[-1][1] == abi.BAD_ARGUMENT


@pytest.mark.parametrize("form", FORMS)
def test_wasm_takes_only_utf8(form):
    caller = opened(WasmMachine(bundled.WASM_MODULE))
    caller.call("encode", bytes(4), 4, form, item_size=4)
    assert caller.transcript[-1][1] == abi.BAD_ARGUMENT
