"""Files of each format version, which every later runtime must read alike. They are never regenerated.

Each .json has the ids and the decoded text that the source's own library gave. A new file may be added, with a digest
of its own.
"""

import hashlib
import json

import pytest

import dottok
from dottok.format import FEATURES, Alphabet, Container, Field, Kind, ModelFlag, ModelKind, Scope, feature_names
from support.downloads import ROOT

_FOLDER = ROOT / "tests/fixtures"
_NAMES = (
    *("bpe_affixes", "bpe_bytes", "bpe_sentencepiece", "length_max", "unigram", "unigram_sentencepiece"),
    *("wordlevel", "wordlevel_cl100k", "wordpiece"),
)
_SHA256 = "38e6eff7145d8c180341fefec04dfd487bd341ef555b4195d44b8f5f7370bf49"


def read(name, suffix):
    return (_FOLDER / f"{name}.{suffix}").read_bytes()


@pytest.mark.parametrize("name", _NAMES)
def test_ids_and_text_never_change(name, backend):
    tokenizer = dottok.Tokenizer.from_bytes(read(name, "tok"), backend=backend)
    cases = json.loads(read(name, "json"))["cases"]
    assert [tokenizer.encode(case["text"]) for case in cases] == [case["ids"] for case in cases]
    assert [tokenizer.decode(case["ids"]) for case in cases] == [case["decoded"] for case in cases]


def test_the_files_are_the_original_ones():
    content = b"".join(read(name, suffix) for name in _NAMES for suffix in ("json", "tok"))
    assert hashlib.sha256(content).hexdigest() == _SHA256


def test_together_they_use_all_of_the_first_release():
    containers = [Container.from_bytes(read(name, "tok")) for name in _NAMES]
    records = [container[Kind.MODEL] for container in containers]
    lists = (Kind.NORMALIZER, Kind.PRE_TOKENIZER, Kind.DECODER)
    steps = [step for container in containers for kind in lists for step in container.steps(kind)]
    assert {section.kind for container in containers for section in container.sections} == set(
        range(1, Kind.METADATA + 1)
    )
    assert {step[0] for step in steps} == {*range(1, 10), *range(16, 20), *range(32, 35)}
    assert {step[1] for step in steps} == set(Scope)
    assert {record[Field.KIND] for record in records} == set(ModelKind)
    assert {record[Field.ALPHABET] for record in records} == set(Alphabet)
    assert {flag for flag in ModelFlag for record in records if record[Field.FLAGS] & flag} == set(ModelFlag)
    needed = [record[Field.ENCODE_FEATURES] | record[Field.DECODE_FEATURES] for record in records]
    assert {name for bits in needed for name in feature_names(bits)} == set(
        FEATURES[: FEATURES.index("last_scope") + 1]
    )


# ---- Version 2: three of the same tokenizers, in its layouts, with a chat program and stop ids ----

_VERSION_2_SHA256 = "50c506f44d76e2517171fe0b13f10062718ef789c0c2198822c25020fbb1fc9a"


@pytest.mark.parametrize("name", ["bpe_bytes", "unigram", "wordpiece"])
def test_version_2_and_its_chat_program_never_change(name, backend):
    file = Container.from_bytes(read(f"version_2/{name}", "tok"))
    assert file.version == 2
    file[Kind.METADATA] = b'{"chat_templates": {"default": "?"}}'  # Only the stored program gives the text.
    tokenizer = dottok.Tokenizer.from_bytes(file.to_bytes(), backend=backend)
    cases, chat = json.loads(read(name, "json"))["cases"], json.loads(read("version_2/chat", "json"))
    assert [tokenizer.encode(case["text"]) for case in cases] == [case["ids"] for case in cases]
    assert [tokenizer.decode(case["ids"]) for case in cases] == [case["decoded"] for case in cases]
    assert tokenizer.apply_chat_template(**chat["request"], tokenize=False) == chat["text"]
    assert tokenizer.stop_token_ids == [3, 7]


def test_the_files_of_version_2_are_the_original_ones():
    content = b"".join(path.read_bytes() for path in sorted((_FOLDER / "version_2").iterdir()))
    assert hashlib.sha256(content).hexdigest() == _VERSION_2_SHA256
