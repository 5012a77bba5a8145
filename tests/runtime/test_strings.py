"""A str's own storage gives the ids that its UTF-8 gives."""

import ctypes
import random
import re

import pytest

from dottok.engine import strings
from support import zoo

ALPHABETS = ["ab \n\0", "aé ÿ\x80", "aé я€中 \ufeff", "я", "a\ud83d\ude00 я", "a😀 é"]


def texts():
    rng = random.Random(0)
    for alphabet in ALPHABETS:
        for length in (strings.LENGTH_MIN - 1, strings.LENGTH_MIN, 257, 5000):
            yield "".join(rng.choices(alphabet, k=length))
    # With its UTF-8 copy, this one has the size of a str of the widest kind.
    yield "я" * 299 + "€"


@pytest.mark.parametrize("keeps_utf8", [False, True])
def test_every_width(backend, keeps_utf8):
    tok, reference = zoo.tokenizer("gpt2", backend), zoo.reference("gpt2")
    for text in texts():
        clean = re.sub("[\ud800-\udfff]", "\ufffd", text)
        if keeps_utf8 and clean == text:
            ctypes.pythonapi.PyUnicode_AsUTF8(ctypes.py_object(text))
        assert tok.encode(text) == reference.encode(clean).ids


def test_the_storage_is_found():
    assert [strings.storage("x" * 300 + last)[2] for last in "é€"] == [301, 602]


def test_every_mix_of_widths_in_a_batch(backend):
    tok, reference, rng = zoo.tokenizer("gpt2", backend), zoo.reference("gpt2"), random.Random(1)
    # The last two would make a pair of surrogates, were they one text.
    pool = [*texts(), "", "é", "a\ud83d", "\ude00a"]
    for batch in [pool[-2:], *(rng.choices(pool, k=rng.randint(1, 3)) for _ in range(60))]:
        expected = [reference.encode(re.sub("[\ud800-\udfff]", "\ufffd", text)).ids for text in batch]
        assert tok.encode_batch(batch) == expected
