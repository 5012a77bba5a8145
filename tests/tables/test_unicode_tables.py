"""The Unicode tables against the reference, on a sample. tests/check_unicode.py does every scalar value."""

import random
import struct

import pytest
from tokenizers import normalizers

import check_unicode
from dottok.converter import unicode
from dottok.errors import TokError
from support import plain_unicode as plain
from support.sweeps import sampled

# Blocks that have grown from one Unicode version to the next, so that a table of the wrong version fails.
GROWN = [*range(0x860, 0x900), *range(0x1AB0, 0x1B00), *range(0xA7B0, 0xA7F8), *range(0x11DE0, 0x11DEA)]


@pytest.mark.parametrize("name", sampled(check_unicode.CHECKS, "bert_normalizer", "NFC", "whitespace"))
@pytest.mark.slow
def test_tables_equal_the_reference(name):
    rng = random.Random(name)
    points = [*range(0x200), *GROWN, *rng.sample(range(0x20000), 1500), *rng.sample(range(0x110000), 200)]
    assert list(check_unicode.CHECKS[name](check_unicode.scalars(points))) == []


@pytest.mark.parametrize("name", ["NFC", "NFD", "NFKC", "NFKD"])
def test_forms_on_runs_of_marks(name):
    rng = random.Random(name)
    chars = "aeoéệΩΩﬁ가각\u1100\u1161\u11a8\u0301\u0302\u0323\u0334\u0344\u0345\u0f73\u0b47\u0b3e\u0958\u093c\uff9eか"
    for _ in range(1000):
        text = "".join(rng.choices(chars, k=6))
        assert plain.apply_form(unicode.unicode_form(name), text) == getattr(normalizers, name)().normalize_str(text)


def test_grapheme_clusters_of_any_length():
    # A key and an accent lose the accent only if they are a whole cluster, which shows where clusters start.
    rng = random.Random(4)
    parts = [*"a\r\n\0\u0301\u200c\u200d\u094d\u0915\u0903\u0600\u1100가🇩😀", "\u0958\u0301", "™\u0301", "ª\u0301"]
    blob = check_unicode.charsmap_blob()
    charsmap, reference = unicode.charsmap(blob, sentencepiece=False), normalizers.Precompiled(blob)
    for _ in range(10_000):
        text = "".join(rng.choices(rng.sample(parts, 4), k=7))
        assert plain.apply_charsmap(charsmap, text) == reference.normalize_str(text)


def blob_of(units, replacements=b"x\0"):
    return struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units) + replacements


def one_edge(child, ends_key=True, label=0x61):
    """A double array whose root is node 256, with one edge to the node `child`."""
    units = [256 << 10] + [1 << 31] * 511
    units[256 ^ label] = (256 ^ label ^ child) << 10 | ends_key << 8 | label
    return units


def test_a_handmade_charsmap_reads_as_the_reference_reads_it():
    blob = blob_of(one_edge(128))
    ours = plain.apply_charsmap(unicode.charsmap(blob, sentencepiece=False), "bab")
    assert ours == normalizers.Precompiled(blob).normalize_str("bab") == "bxb"


@pytest.mark.parametrize("sentencepiece", [False, True])
@pytest.mark.parametrize(
    ("blob", "cause"),
    [
        (b"\1", "cut short"),
        (blob_of(one_edge(128))[:1000], "cut short"),
        (blob_of(one_edge(128), b""), "cut short"),
        (blob_of(one_edge(128), b"x"), "cut short"),
        (blob_of(one_edge(4096)), "cut short"),
        (blob_of(one_edge(256, ends_key=False)), "cycle"),
        (blob_of(one_edge(128), b"\xff\0"), "not UTF-8"),
        (blob_of(one_edge(128, label=0xC3)), "not UTF-8"),
    ],
    ids=range(8),
)
def test_a_damaged_charsmap_is_refused(blob, cause, sentencepiece):
    with pytest.raises(TokError, match=cause):
        unicode.charsmap(blob, sentencepiece=sentencepiece)


def test_kept_texts_are_safe_from_the_charsmap():
    blob = blob_of(one_edge(128))
    assert plain.apply_charsmap(unicode.charsmap(blob, sentencepiece=True, kept=("<a>", "-" * 80)), "a<a>") == "x<a>"
    with pytest.raises(TokError, match="64 characters"):
        unicode.charsmap(blob, sentencepiece=True, kept=("a" * 80,))
