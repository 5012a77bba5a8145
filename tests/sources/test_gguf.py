"""GGUF files as people have them, and Ollama's store."""

import io
import json
import struct

import pytest

from dottok import Tokenizer, TokError, convert
from dottok.converter.sources.gguf_header import read_header
from dottok.format import Container, Kind
from support.gguf_files import byte_level_fields, gguf_bytes
from support.small_sources import write_files

HI, SPACE_HI, END = 256, 257, 258


def converted(folder, fields):
    return Tokenizer.from_bytes(convert(write_files(folder, {"model.gguf": gguf_bytes(fields)})))


def test_only_the_header_is_read(tmp_path):
    header = gguf_bytes(byte_level_fields(), tensor_count=300)
    path = write_files(tmp_path, {"model.gguf": header})
    expected = convert(path)
    with path.open("r+b") as file:
        file.truncate(4 << 30)
    assert convert(path) == convert(tmp_path) == expected
    file = io.BytesIO(header + bytes(8 << 20))
    assert read_header("model", file.read, 4 << 30) == header
    assert file.tell() <= 1 << 20


@pytest.mark.parametrize("layout", [{"order": ">"}, {"version": 2}])
def test_other_layouts(tmp_path, layout):
    fields = byte_level_fields(scores=[0.5] * 259)
    assert convert(write_files(tmp_path, {"a": gguf_bytes(fields, **layout)})) == converted(tmp_path, fields).to_bytes()


def test_a_header_cut_anywhere_is_refused(tmp_path):
    data = gguf_bytes(byte_level_fields())
    for size in [*range(4, 200), *range(200, len(data), 37), len(data) - 1]:
        with pytest.raises(TokError, match="cut short"):
            convert(write_files(tmp_path, {"model.gguf": data[:size]}))


@pytest.mark.parametrize("claim", [10**6, 2**32, 2**64 - 1])
@pytest.mark.parametrize("place", [16, 24, "tokens", "first token"])
def test_counts_and_lengths_past_the_file(tmp_path, place, claim):
    data = bytearray(gguf_bytes(byte_level_fields()))
    if isinstance(place, str):
        place = data.index(b".tokens") + len(b".tokens") + (8 if place == "tokens" else 16)
    struct.pack_into("<Q", data, place, claim)
    with pytest.raises(TokError, match="damaged"):
        convert(write_files(tmp_path, {"model.gguf": bytes(data)}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pre": "future-9"}, "pre: 'future-9' is unknown"),
        ({"model": "future"}, "'future' is not supported"),
        ({"model": "plamo2"}, "'plamo2' is not supported .*scores"),
        ({"model": "no_vocab"}, "has no tokenizer"),
        ({"tokens": ["a", "a"]}, "'a' twice"),
        ({"tokens": ["\udcff"]}, "not UTF-8"),
        ({"tokens": 5}, "tokens must be strings"),
        ({"token_type": [1]}, "1 numbers for 259 tokens"),
        ({"merges": ["a b"]}, "needs 'ab'"),
    ],
)
def test_refusals(tmp_path, change, message):
    with pytest.raises(TokError, match=message):
        converted(tmp_path, byte_level_fields() | change)


def test_a_split_model(tmp_path):
    first, second = (gguf_bytes(fields) for fields in (byte_level_fields() | {"split.no": 0}, {"split.no": 1}))
    files = {"m-00002-of-00002.gguf": second, "m-00001-of-00002.gguf": first, "mmproj-f16.gguf": gguf_bytes({})}
    with pytest.raises(TokError, match="00001-of"):
        convert(write_files(tmp_path, files))
    assert Tokenizer.from_bytes(convert(tmp_path)).encode("hi hi") == [HI, SPACE_HI]
    write_files(tmp_path, {"q4.gguf": first})
    with pytest.raises(TokError, match=r"several.*q4\.gguf"):
        convert(tmp_path)


def test_the_model_is_not_overwritten(tmp_path):
    path = write_files(tmp_path, {"model.gguf": gguf_bytes(byte_level_fields()) + b"tensors"})
    with pytest.raises(TokError, match="another name"):
        convert(path, path)


def test_a_missing_pre_warns(tmp_path):
    fields = byte_level_fields()
    del fields["pre"]
    with pytest.warns(UserWarning, match=r"no tokenizer\.ggml\.pre"):
        converted(tmp_path, fields)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, [HI]),
        ({"pre": "llama-bpe"}, [END, HI]),
        ({"pre": "llama-bpe", "add_bos_token": False}, [HI]),
        ({"add_bos_token": True, "add_eos_token": True}, [END, HI, END]),
    ],
)
def test_bos_and_eos(tmp_path, change, expected):
    assert converted(tmp_path, byte_level_fields() | change).encode("hi") == expected


@pytest.mark.parametrize(
    ("special", "more", "stops"),
    [
        (["<x>", "<y>", "<|im_end|>", "<z>"], {"eot_token_id": END + 1}, ["<x>", "<y>", "<|im_end|>"]),
        (["<|return|>", "<|end|>", "<|call|>"], {}, ["<|return|>", "<|call|>"]),
        (["<eos>", "</s>", "<|tool_response>"], {}, ["<eos>", "<|tool_response>"]),
    ],
)
def test_the_stop_set(tmp_path, special, more, stops):
    data = converted(tmp_path, byte_level_fields(special, **more)).to_bytes()
    assert [special[id - END] for id in Container.from_bytes(data)[Kind.STOP_IDS]] == stops


def test_token_types(tmp_path):
    fields = byte_level_fields(["<s>", "a é"])
    fields["token_type"][-1] = 4
    tokenizer = converted(tmp_path, fields)
    assert tokenizer.encode("<s>a é") == [END, END + 1]
    assert tokenizer.encode("<s>a é", split_special_tokens=True) == [*b"<s>", END + 1]
    assert tokenizer.decode([END, END + 1], skip_special_tokens=True) == "a é"


def test_the_longer_of_two_overlapping_tokens_wins(tmp_path):
    assert converted(tmp_path, byte_level_fields(["a<", "<long>"])).encode("a<long>a<") == [ord("a"), END + 1, END]


def test_phi_3_strips_ascii_whitespace_to_the_right(tmp_path):
    tokenizer = converted(tmp_path, byte_level_fields(["<|user|>"]) | {"general.name": "Phi-3 mini"})
    assert tokenizer.encode("<|user|> \n\xa0") == [END, *"\xa0".encode()]


def test_chat_templates(tmp_path):
    templates = {"tokenizer.chat_template": "a{{ eos_token }}", "tokenizer.chat_template.tool_use": "b"}
    tokenizer = converted(tmp_path, byte_level_fields() | templates | {"tokenizer.chat_templates": ["tool_use"]})
    messages = [{"role": "user", "content": "hi"}]
    assert tokenizer.apply_chat_template(messages, tokenize=False) == "a<|endoftext|>"
    assert tokenizer.apply_chat_template(messages, tools=[{"type": "function"}], tokenize=False) == "b"


def test_rwkv(tmp_path):
    tokenizer = converted(tmp_path, {"model": "rwkv", "tokens": ["<s>", "a", r"\n", r"a\n", r"\xc3", r"\xa9", r"\\"]})
    assert tokenizer.encode("aa\né\\\n") == [1, 3, 4, 5, 6, 2]


@pytest.fixture
def store(tmp_path, monkeypatch):
    digest = "ab" * 32
    layers = [
        {"mediaType": "application/vnd.ollama.image.template", "digest": "sha256:" + "0" * 64},
        {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"},
    ]
    names = ["registry.ollama.ai/library/tiny/latest", "registry.ollama.ai/me/own/1b", "hf.co/Org/Repo-GGUF/Q4_K_M"]
    files = {f"manifests/{name}": json.dumps({"layers": layers}) for name in names}
    write_files(tmp_path, files | {f"blobs/sha256-{digest}": gguf_bytes(byte_level_fields())})
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    monkeypatch.setenv("DOTTOK_CACHE", str(tmp_path / "cache"))
    return tmp_path


@pytest.mark.parametrize("name", ["tiny", "tiny:latest", "library/Tiny", "me/own:1b", "hf.co/org/repo-gguf:q4_k_m"])
def test_ollama_names(store, name):
    assert Tokenizer.from_pretrained(f"ollama:{name}").encode("hi hi") == [HI, SPACE_HI]


def test_ollama_failures(store):
    with pytest.raises(TokError, match=r"me/own:1b.*ollama pull tiny:7b"):
        convert("ollama:tiny:7b")
    manifest = store / "manifests/registry.ollama.ai/library/tiny/latest"
    for content, message in [("{", "damaged"), ('{"layers": null}', "cloud model")]:
        manifest.write_text(content)
        with pytest.raises(TokError, match=message):
            convert("ollama:tiny")
    next(store.glob("blobs/*")).unlink()
    with pytest.raises(TokError, match="lacks its file"):
        convert("ollama:me/own:1b")
