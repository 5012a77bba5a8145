"""Every tokenizer.json of the zoo against the reference."""

import random
import subprocess
import sys
from dataclasses import dataclass

import pytest

import dottok
from support import texts, zoo
from support.comparing import boundaries_in, boundary_test, special_ids, unsafe_cuts
from support.downloads import cached_folder, fetch_with
from support.sweeps import models, sampled

_RESAVE = "import sys, tokenizers; tokenizers.Tokenizer.from_file(sys.argv[1]).save(sys.argv[2])"
_CODE = "def mean(values):\n    return sum(values) / len(values)  # may raise\n"


@dataclass
class Case:
    name: str
    reference: object
    texts: list
    ids: list
    known_ids: list


@pytest.fixture(scope="module", params=models(rest=pytest.mark.slow))
def case(request):
    reference, rng = zoo.reference(request.param), random.Random(request.param)
    known_ids = [i for i in rng.sample(range(reference.get_vocab_size()), 2000) if reference.id_to_token(i) is not None]
    added = sorted(reference.get_added_tokens_decoder())
    known_ids += rng.choices(added, k=150)
    words = [reference.decode([token_id], skip_special_tokens=False) for token_id in known_ids]
    words += [" " + word for word in words[:500]]
    samples = [*texts.hard_texts(), *texts.udhr_texts(1500), *texts.random_texts(rng, 600, words)]
    return Case(request.param, reference, samples, [e.ids for e in reference.encode_batch_fast(samples)], known_ids)


def assert_same_ids_and_text(tokenizer, case):
    for text, ids in zip(case.texts, case.ids, strict=True):
        assert tokenizer.encode(text) == ids, text
    for ids, decoded in zip(case.ids, case.reference.decode_batch(case.ids, skip_special_tokens=False), strict=True):
        assert tokenizer.decode(ids) == decoded, ids


def test_ids_and_decoded_text(case, backend):
    assert_same_ids_and_text(zoo.tokenizer(case.name, backend), case)


def test_random_ids_decode_alike(case, backend):
    tokenizer, rng, special = zoo.tokenizer(case.name, backend), random.Random(1), special_ids(case.reference)
    for _ in range(200):
        ids = rng.choices(case.known_ids, k=rng.randint(1, 12))
        assert tokenizer.decode(ids) == case.reference.decode(ids, skip_special_tokens=False), ids
        plain = [token_id for token_id in ids if token_id not in special]
        assert tokenizer.decode(ids, skip_special_tokens=True) == case.reference.decode(plain), ids


def test_names_and_vocabulary_size(case):
    tokenizer, vocabulary = zoo.tokenizer(case.name), case.reference.get_vocab()
    assert tokenizer.vocab_size == max(vocabulary.values()) + 1
    sampled = set(case.known_ids)
    for name, token_id in vocabulary.items():
        if token_id in sampled:
            assert (tokenizer.token_to_id(name), tokenizer.id_to_token(token_id)) == (token_id, name)


def test_without_the_template_and_with_special_tokens_split(case):
    tokenizer = zoo.tokenizer(case.name)
    case.reference.encode_special_tokens = True
    try:
        expected = case.reference.encode_batch_fast(case.texts, add_special_tokens=False)
    finally:
        case.reference.encode_special_tokens = False
    for text, encoding in zip(case.texts, expected, strict=True):
        assert tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True) == encoding.ids, text


def test_boundaries_are_safe_and_frequent(case):
    is_boundary = boundary_test(zoo.tok_path(case.name).read_bytes())
    for text in (*(texts.udhr()[code][:1000] for code in ("eng", "rus", "cmn_hans")), _CODE):
        assert len(boundaries_in(text, is_boundary)) >= len(text) // 50, text
    for text in case.texts:
        assert unsafe_cuts(case.reference, text[:120], boundaries_in(text[:120], is_boundary)[:5]) == [], text


def _install_tokenizers_1(folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    fetch_with([str(folder / "bin/python"), "-m", "pip", "install", "tokenizers==1.0.0"], folder)


@pytest.mark.parametrize("case", sampled(zoo.JSON_NAMES, "gpt2", "bert-uncased", "t5"), indirect=True)
@pytest.mark.slow
def test_resaved_by_tokenizers_1(case):
    def resave(folder):
        python = cached_folder("tokenizers-1.0.0", _install_tokenizers_1) / "bin/python"
        subprocess.run([python, "-I", "-c", _RESAVE, zoo.source_path(case.name), folder / "tokenizer.json"], check=True)

    resaved = cached_folder(f"resaved/{case.name}", resave) / "tokenizer.json"
    assert b'"version": "2.0"' in resaved.read_bytes()
    data = dottok.convert(resaved)
    for backend in ("native", "wasm"):
        assert_same_ids_and_text(dottok.Tokenizer.from_bytes(data, backend=backend), case)
