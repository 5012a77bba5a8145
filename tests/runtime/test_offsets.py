import random

import pytest
import tokenizers
from tokenizers import normalizers as n

from dottok import Tokenizer, convert
from support.samples import app_texts, opened, reference_of
from support.sweeps import models


def expected(reference, *texts, **options):
    encoding = reference.encode(*texts, **options)
    return encoding.ids, encoding.offsets


@pytest.mark.parametrize("name", models())
def test_offsets_equal_the_references(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    for text in app_texts(name):
        assert tok.encode_with_offsets(text) == expected(reference, text), ascii(text)


@pytest.mark.parametrize("name", models())
def test_pairs_equal_the_references(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    rng = random.Random(name)
    pairs = [("", ""), ("a", ""), ("", "b"), *(rng.sample(app_texts(name), 2) for _ in range(30))]
    for index, pair in enumerate(pairs):
        special = index % 3 != 2
        ids, offsets = expected(reference, *pair, add_special_tokens=special)
        assert tok.encode_with_offsets(*pair, add_special_tokens=special) == (ids, offsets), ascii(pair)
        assert tok.encode(*pair, add_special_tokens=special) == ids, ascii(pair)


@pytest.mark.parametrize("name", models(["gpt2", "bert-uncased", "xlm-roberta"], rest=pytest.mark.slow))
def test_offsets_into_bytes_count_bytes(name, backend):
    text = "Ünï 你好 🙂 end"
    ids, offsets = expected(reference_of(name), text)
    in_bytes = [(len(text[:start].encode()), len(text[:end].encode())) for start, end in offsets]
    assert opened(name, backend).encode_with_offsets(text.encode()) == (ids, in_bytes)


@pytest.mark.parametrize("text", ["\x04!", "\U000629ac/\u32a5", "\U00091df8\U0010ffff''"])
def test_offsets_after_a_byte_that_the_vocabulary_lacks(text, backend):
    assert opened("smollm2", backend).encode_with_offsets(text) == expected(reference_of("smollm2"), text)


def test_a_surrogate_counts_as_one_character(backend):
    reference = reference_of("gpt2")
    got = opened("gpt2", backend).encode_with_offsets("a\ud83d\ude00 b\udc00 c")
    assert got == expected(reference, "a\ufffd\ufffd b\ufffd c")


@pytest.mark.parametrize("name", models(["t5", "xlm-roberta"], rest=pytest.mark.slow))
def test_a_deleted_first_character_does_not_shift_offsets(name, backend):
    text = "\x01Hello world"
    _, offsets = opened(name, backend).encode_with_offsets(text, add_special_tokens=False)
    assert [text[start:end].strip("\x01 ") for start, end in offsets] == ["Hello", "world"]


def test_offsets_pass_through_a_chain_of_normalizers(backend, tmp_path):
    steps = [
        n.NFKC(), n.NFD(), n.NFC(), n.NFKD(), n.Lowercase(), n.StripAccents(), n.Strip(), n.Nmt(), n.Prepend("a "),
        n.Replace("a", ""), n.Replace("ss", "x"), n.Replace(" ", "bc"), n.Replace(tokenizers.Regex(r"\s+"), " "),
        n.BertNormalizer(), n.ByteLevel(),
    ]  # fmt: skip
    rng = random.Random(7)
    for _ in range(40):
        reference = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "a": 1}, "?"))
        reference.normalizer = n.Sequence(rng.sample(steps, rng.randint(1, 3)))
        reference.pre_tokenizer = tokenizers.pre_tokenizers.FixedLength(rng.choice([1, 2]))
        reference.save(str(tmp_path / "tokenizer.json"))
        tok = Tokenizer.from_bytes(convert(tmp_path), backend=backend)
        for _ in range(15):
            text = "".join(rng.choices("asA  \tİßﬁ㈱é한\u1100\u1161e\u0301\u0323\u200b\x01你🙂", k=rng.randint(1, 8)))
            assert tok.encode_with_offsets(text) == expected(reference, text), (reference.normalizer, ascii(text))
