"""llama.cpp's own vocabularies and test vectors, and the tables in its source."""

import json
import random
import re
import struct

import pytest

from dottok import Tokenizer, convert
from dottok.converter.readers.gguf import characters, splits
from dottok.converter.readers.gguf.fields import Fields
from dottok.converter.readers.gguf.models import MODELS, REFUSED_MODELS
from dottok.converter.readers.gguf.splits import PRES
from dottok.converter.readers.known_vocabularies import family_of
from dottok.converter.sources import load_source
from dottok.editing.describe import describe
from dottok.format.alphabets import bytes_to_chars
from dottok.format.tables import CharTable
from support import zoo
from support.gguf_files import byte_level_fields, gguf_bytes, llama_cpp_folder
from support.sweeps import sampled

pytestmark = pytest.mark.slow

SEPARATOR = "\n__ggml_vocab_test__\n"
NAMES = [
    *("bert-bge", "command-r", "deepseek-coder", "deepseek-llm", "falcon", "gemma-4", "gpt-2", "llama-bpe"),
    *("llama-spm", "mpt", "phi-3", "qwen2", "qwen35", "refact", "starcoder"),
]


def source_text(name):
    return (llama_cpp_folder() / name).read_text(encoding="utf-8")


def test_every_vocabulary_with_vectors_is_listed():
    assert sorted(path.name for path in llama_cpp_folder().glob("*.out")) == sorted(
        f"ggml-vocab-{name}.gguf.out" for name in NAMES
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", sampled(NAMES, "bert-bge", "gpt-2", "llama-spm", "llama-bpe"))
def test_vectors(name):
    path = llama_cpp_folder() / f"ggml-vocab-{name}.gguf"
    texts = path.with_suffix(".gguf.inp").read_bytes().decode().removesuffix(SEPARATOR).split(SEPARATOR)
    expected = [[*map(int, line.split())] for line in path.with_suffix(".gguf.out").read_text().splitlines()]
    data = convert(path)
    assert len(texts) > 40
    for backend in ("native", "wasm"):
        tokenizer = Tokenizer.from_bytes(data, backend=backend)
        assert tokenizer.encode_batch(texts, add_special_tokens=False, split_special_tokens=True) == expected
    if name not in ("bert-bge", "deepseek-coder"):  # These lose letter case, and the bytes of added tokens.
        assert [tokenizer.decode(ids) for ids in expected] == texts


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({*NAMES} - {"bert-bge", "gemma-4", "llama-spm", "phi-3", "qwen35"}))
def test_a_vocabulary_tells_its_split(name):
    fields = Fields(load_source(llama_cpp_folder() / f"ggml-vocab-{name}.gguf").data)
    assert family_of(dict(enumerate(fields.texts("tokens")))) == fields.text("pre")


@pytest.mark.slow
def test_ollamas_gpt_oss(tmp_path):
    model = json.loads(zoo.source_path("gpt-oss").read_bytes())["model"]
    tokens = {"tokens": sorted(model["vocab"], key=model["vocab"].get), "merges": [*map(" ".join, model["merges"])]}
    blob = {"general.architecture": "gptoss", "model": "gpt2", "pre": "default"} | tokens
    (tmp_path / "x.gguf").write_bytes(gguf_bytes(blob))
    text = " don't नमस्ते 12345"
    assert Tokenizer(convert(tmp_path / "x.gguf")).encode(text) == zoo.reference("gpt-oss").encode(text).ids
    assert family_of(dict(enumerate(tokens["tokens"]))) == "gpt-4o"


@pytest.mark.slow
def test_ollamas_gemma_4(tmp_path):
    path = llama_cpp_folder() / "ggml-vocab-gemma-4.gguf"
    stated, wrong = (struct.pack("<IQ", 8, len(name)) + name for name in (b"gemma4", b"llama"))
    blob = path.read_bytes().replace(b"ggml.model" + stated, b"ggml.model" + wrong)
    (tmp_path / "x.gguf").write_bytes(blob)
    assert Fields(load_source(tmp_path / "x.gguf").data).text("model") == "llama"
    assert convert(tmp_path / "x.gguf") == convert(path)


def test_every_name_that_llama_cpp_knows_is_supported_or_has_its_reason():
    source = source_text("llama-vocab.cpp")
    assert set(re.findall(r'tokenizer_pre == "(.+?)"', source)) == set(PRES)
    models = set(re.findall(r'tokenizer_model == "(.+?)"', source))
    assert models == {*MODELS, *REFUSED_MODELS, "none", "no_vocab"}


@pytest.mark.parametrize("name", {pre.splits: name for name, pre in PRES.items() if pre.on_bytes}.values())
def test_every_split_compiles_and_loses_no_text(name, tmp_path):
    (tmp_path / "x.gguf").write_bytes(gguf_bytes(byte_level_fields(pre=name)))
    tokenizer = Tokenizer.from_bytes(convert(tmp_path / "x.gguf", pattern=name if name == "default" else None))
    text = "It's 1234567²  中文，Ünï\u0301\r\n\n\t가 $x_y!\u3000"
    assert tokenizer.decode(tokenizer.encode(text, add_special_tokens=False)) == text


@pytest.mark.parametrize("name", ["llama-bpe", "qwen2", "gpt-4o", "tekken", "pixtral"])
def test_a_scanner_cuts_as_its_regex_does(name, tmp_path, monkeypatch):
    """Any two of the characters merge, so a cut that moves changes the ids."""
    chars = "'sSſlL aB\n1²éÉ\u0301中!/\u3000\u1c89"
    spelled = [bytes_to_chars(char.encode()) for char in chars]
    merges = [f"{one[:size]} {one[size]}" for one in spelled for size in range(1, len(one))]
    merges = dict.fromkeys([*merges, *(f"{left} {right}" for left in spelled for right in spelled)])
    (tmp_path / "x.gguf").write_bytes(gguf_bytes(byte_level_fields(merges=list(merges), pre=name)))
    fast = convert(tmp_path / "x.gguf")
    monkeypatch.setattr(splits, "_SCANNERS", {})
    plain = convert(tmp_path / "x.gguf")
    assert ["regex" in describe(data)["encode_features"] for data in (fast, plain)] == [False, True]
    rng = random.Random(name)
    texts = ["".join(rng.choices([*chars, "'ſ", "'ll"], k=rng.choice([5, 20, 200]))) for _ in range(2000)]
    assert Tokenizer(fast).encode_batch(texts) == Tokenizer(plain).encode_batch(texts)


def rows(table):
    body = source_text("unicode-data.cpp").split(table)[1].split("};")[0]
    return [[int(number, 16) for number in row.split(", ")] for row in re.findall(r"\{(0x[^}]*)\}", body)]


def test_the_categories_are_llama_cpps():
    flags = CharTable.from_starts(map(tuple, rows("unicode_ranges_flags")))
    for bit, category in {2: "N", 4: "L", 16: "M", 32: "P", 64: "S"}.items():
        assert characters.known(category) == flags.where(bit.__eq__)


def test_the_maps_are_llama_cpps():
    def changes(step):
        return {point: ord(step.strings[step.table[point] - 1].decode()) for point in step.table.where()}

    assert changes(characters.lowercase()) == dict(rows("unicode_map_lowercase"))
    firsts = {point: first for low, high, first in rows("unicode_ranges_nfd")[1:] for point in range(low, high + 1)}
    assert changes(characters.base_letters()) == firsts
