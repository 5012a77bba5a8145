"""One tiny tokenizer for each quirk of the reference."""

import json

import pytest

import dottok
from support.documents import convert_document, differences
from support.downloads import ROOT

_CASES = [json.loads(line) for line in (ROOT / "tests/data/tiny_tokenizers.jsonl").read_bytes().splitlines()]


def tiny(kind):
    return next(case["tokenizer"] for case in _CASES if case["kind"] == kind)


def load(kind):
    return dottok.Tokenizer.from_bytes(convert_document(tiny(kind)))


@pytest.mark.parametrize(
    "case", [case for case in _CASES if case["kind"] != "metaspace-legacy-false"], ids=lambda case: case["kind"]
)
def test_equal_to_the_reference(case, backend):
    assert list(differences(case["tokenizer"], [case["text"]], backend)) == []


def test_an_added_id_that_is_ignored_warns():
    with pytest.warns(UserWarning, match="another id than the file states"):
        load("added-id-ignored")


def test_old_metaspace_without_a_prefix_means_never():
    document = tiny("metaspace-legacy-false")
    assert load("metaspace-legacy-false").encode("a") == [document["model"]["vocab"]["a"]]


def test_a_byte_level_added_token_decodes_to_itself():
    tokenizer = load("bytelevel-added-decode")
    assert tokenizer.decode(tokenizer.encode("café")) == "café"


def test_a_normalized_special_token_is_skipped():
    tokenizer = load("normalized-special-decode")
    assert tokenizer.decode(tokenizer.encode("a<S>"), skip_special_tokens=True) == "a"


def test_where_the_reference_panics_there_is_a_result():
    stripping = load("strip-decoder-stop")
    assert stripping.decode(stripping.encode(" ")) == ""
    overlapping = load("rstrip-lstrip-overlap")
    assert overlapping.encode("<x>   a")[0] == overlapping.token_to_id("<x>")
