"""GGUF files as people have them, and Ollama's store."""

import io
import json
import struct

import pytest

from dottok import Tokenizer, TokError, convert
from dottok.converter.sources.gguf_header import read_header
from dottok.format import Container, Kind
from support import zoo
from support.gguf_files import byte_level_fields, gguf_bytes
from support.small_sources import byte_level_document, write_files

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


@pytest.mark.parametrize("pre", [{}, {"pre": "default"}])
def test_a_split_that_is_not_stated_must_be_chosen(tmp_path, pre):
    fields = byte_level_fields(merges=["1 2", "3 4"])
    del fields["pre"]
    path = write_files(tmp_path, {"model.gguf": gguf_bytes(fields | pre)})
    with pytest.raises(TokError, match="--pattern"):
        convert(path)
    chosen = {name: Tokenizer(convert(path, pattern=name)).encode("1234") for name in ("gpt2", "qwen2", "default")}
    assert chosen == {"gpt2": [256, 257], "qwen2": [*b"1234"], "default": [256, *b"34"]}
    with pytest.raises(TokError, match="llama-bpe"):
        convert(path, pattern="nope")


@pytest.mark.parametrize(
    ("architecture", "stated", "meant"),
    [
        *[("gptoss", "default", "gpt-4o"), ("mistral3", "", "tekken"), ("llama", "default", "llama-bpe")],
        *[("lfm2", "gpt-2", "lfm2"), ("glmocr", "gpt-2", "chatglm-bpe"), ("glm4moelite", "gpt-2", "glm4")],
        *[("qwen3", "default", "qwen2"), ("mistral3", "gpt-2", "gpt-2")],
    ],
)
def test_ollamas_corrections(tmp_path, architecture, stated, meant):
    special = ["<|begin_of_text|>", "<|start_header_id|>", "<|eot_id|>"]
    blob = byte_level_fields(special, pre=stated) | {"general.architecture": architecture}
    assert converted(tmp_path, blob).to_bytes() == converted(tmp_path, byte_level_fields(special, pre=meant)).to_bytes()


def unigram_fields(**more):
    tokens = {"tokens": ["<s>", "<pad>", "</s>", "<unk>", "▁a", "▁b"], "token_type": [3, 3, 3, 2, 1, 1]}
    roles = {"bos_token_id": 0, "eos_token_id": 2, "unknown_token_id": 3, "add_bos_token": True, "add_eos_token": True}
    return {"general.architecture": "bert", "model": "t5", "add_space_prefix": True} | tokens | roles | more


def test_a_charsmap_in_base64_characters(tmp_path):
    spelled = json.loads(zoo.source_path("t5").read_bytes())["normalizer"]["precompiled_charsmap"]
    assert converted(tmp_path, unigram_fields(precompiled_charsmap=[*spelled])).encode("\uff41") == [0, 4, 2]


def test_a_pair_of_robertas_kind(tmp_path):
    roberta = byte_level_fields(["<s>", "</s>"], pre="roberta-bpe", add_bos_token=True, add_eos_token=True)
    expected = zoo.reference("roberta").encode("a", "b")
    for fields in (unigram_fields(), roberta | {"eos_token_id": END + 1}):
        tokenizer = converted(tmp_path, fields)
        pair = tokenizer("a", "b", return_token_type_ids=True)
        assert [tokenizer.id_to_token(id).strip("▁") for id in pair["input_ids"][0]] == expected.tokens
        assert pair["token_type_ids"].tolist() == [expected.type_ids]


@pytest.mark.parametrize(
    ("fields", "text", "expected"),
    [
        ({"pre": "mmbert"}, "a  a\n\na", "▁a|▁|▁a|\n\n|▁a"),
        ({"pre": "domyn-small"}, "a  a", "a|▁▁|a"),
        ({"pre": "domyn-small", "tokenizer.ggml.metaspace.prepend_scheme": "first"}, "a<unk>a", "▁a|<unk>|a"),
        ({"pre": "soprano", "unknown_token_id": 0}, "A\t\n a☃☃", "a| |a|<unk>|<unk>"),
    ],
)
def test_models_over_characters(tmp_path, fields, text, expected):
    tokens = {"tokens": ["<unk>", *"a▁\n ", "▁▁", "▁a", "\n\n"], "token_type": [2, *[1] * 7]}
    tokenizer = converted(tmp_path, {"model": "gpt2", "merges": ["▁ ▁", "▁ a", "\n \n"]} | tokens | fields)
    assert "|".join(map(tokenizer.id_to_token, tokenizer.encode(text))) == expected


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
        (["<x>", "<y>", "<|eot|>", "<z>"], {"eos_token_ids": [END + 3]}, ["<x>", "<|eot|>", "<z>"]),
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
    templates = {
        "tokenizer.chat_template": "a{{ eos_token }}",
        "tokenizer.chat_template.tool_use": "b{{ tools | length }}",
    }
    tokenizer = converted(tmp_path, byte_level_fields() | templates | {"tokenizer.chat_templates": ["tool_use"]})
    messages = [{"role": "user", "content": "hi"}]
    assert tokenizer.apply_chat_template(messages, tokenize=False) == "a<|endoftext|>"
    assert tokenizer.apply_chat_template(messages, tools=[{"type": "function"}], tokenize=False) == "b1"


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


def test_an_ollama_model_in_safetensors(store, tmp_path_factory):
    files = {
        "tokenizer.json": byte_level_document(),
        "tokenizer_config.json": {"chat_template": "a", "pad_token": "<p>"},
    }
    digests = {name: str(number) * 64 for number, name in enumerate(files)}
    kind = {"mediaType": "application/vnd.ollama.image.json"}
    manifest = {"layers": [kind | {"name": name, "digest": f"sha256:{digest}"} for name, digest in digests.items()]}
    write_files(store, {f"blobs/sha256-{digests[name]}": content for name, content in files.items()})
    write_files(store, {"manifests/registry.ollama.ai/library/own/latest": manifest})
    write_files(folder := tmp_path_factory.mktemp("model"), files)
    assert Tokenizer.from_pretrained("ollama:own").to_bytes() == convert(folder)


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
