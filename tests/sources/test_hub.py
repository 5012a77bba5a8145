"""Hub ids, against a stand-in for the Hub on loopback."""

import logging
from contextlib import suppress

import pytest
from huggingface_hub import HfApi, constants, errors, file_download, hf_hub_download, hf_hub_url

from dottok import Tokenizer, TokError, convert
from support.gguf_files import byte_level_fields, gguf_bytes
from support.hub import COMMIT, start, stop
from support.small_sources import BERT_WORDS, byte_level_document, write_files


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = start({"tokenizer.json": byte_level_document(), "additional_chat_templates/tool_use.jinja": "tools"})
    monkeypatch.setenv("DOTTOK_CACHE", str(tmp_path / "dottok"))
    endpoint = server.endpoint
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    for module in (constants, file_download):  # An older client keeps a copy of its own.
        monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    assert hf_hub_url("owner/model", "x").startswith(endpoint) and HfApi().endpoint == endpoint
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    yield server
    stop(server)


def test_a_model_converts_like_its_folder_and_only_its_tokenizer_is_fetched(hub, tmp_path, capfd):
    wanted = set(hub.files)
    hub.files |= {"model.safetensors": b"weights", "vocab.txt": b"[UNK]"}
    write_files(tmp_path / "folder", hub.files)
    assert convert("owner/model") == convert(tmp_path / "folder")
    assert hub.fetched == wanted
    assert capfd.readouterr().err == ""


def test_a_model_without_tokenizer_json(hub):
    hub.files = {"vocab.txt": "\n".join(BERT_WORDS).encode(), "config.json": b'{"model_type": "bert"}'}
    hub.files["voice/large.model"] = b"weights"
    assert Tokenizer.from_bytes(convert("owner/model")).encode("hello") == [2, 5, 3]
    assert hub.fetched == {"vocab.txt", "config.json"}


@pytest.mark.parametrize(
    ("model", "cause"),
    [("gated", "is gated.*HF_TOKEN"), ("missing", "not found"), ("blocked", "HTTP 403"), ("broken", "HTTP 500")],
)
def test_failures(hub, model, cause):
    with pytest.raises(TokError, match=cause) as caught:
        convert(f"owner/{model}")
    assert "\n" not in str(caught.value)


def test_a_missing_revision_and_a_model_with_no_tokenizer(hub, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("huggingface_hub"), "propagate", True)
    with pytest.raises(TokError, match="no revision 'v9'"):
        convert("owner/model", revision="v9")
    hub.files = {"config.json": b"{}"}
    with pytest.raises(TokError, match="owner/model has no tokenizer"):
        convert("owner/model")
    assert "No files matched" not in caplog.text


def test_without_the_hub_only_cached_models_convert(hub, monkeypatch):
    data = convert("owner/model")
    stop(hub)
    assert convert("owner/model") == data
    with pytest.raises(TokError, match="unreachable"):
        convert("owner/other")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(TokError, match="HF_HUB_OFFLINE"):
        convert("owner/other")


@pytest.mark.parametrize("generates", [False, True])
def test_offline_a_file_that_is_not_cached_is_not_taken_for_absent(hub, monkeypatch, generates):
    hub.files = {"tokenizer.json": hub.files["tokenizer.json"], "tokenizer_config.json": b'{"eos_token": "a"}'}
    hub.files |= {"config.json": b'{"architectures": ["LlamaForCausalLM"]}'} if generates else {}

    def ask_for(*names):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        for name in names:
            with suppress(errors.EntryNotFoundError):
                hf_hub_download("owner/model", name)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    ask_for("tokenizer.json")
    with pytest.raises(TokError, match=r"not cached: tokenizer_config\.json"):
        convert("owner/model")
    ask_for(
        "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json", "chat_template.jinja"
    )
    if generates:
        with pytest.raises(TokError, match=r"not cached: generation_config\.json"):
            convert("owner/model")
        ask_for("generation_config.json")
    assert Tokenizer.from_pretrained("owner/model").eos_token == "a"


def test_a_pinned_revision_is_opened_again_without_the_client(hub, monkeypatch):
    data = Tokenizer.from_pretrained("owner/model", revision=COMMIT).to_bytes()
    monkeypatch.setattr("dottok.converter.cache.load_source", None)
    assert Tokenizer.from_pretrained("owner/model", revision=COMMIT).to_bytes() == data


def test_subfolders(hub, tmp_path):
    vocab = "\n".join(BERT_WORDS).encode()
    hub.files = {
        "tokenizer/tokenizer.json": hub.files["tokenizer.json"],
        "a/[b]/vocab.txt": vocab,
        "unet/config.json": b"{}",
    }
    write_files(tmp_path / "folder", hub.files)
    for source in ("owner/model", tmp_path / "folder"):
        for wrong in (None, "unet", "absent"):
            with pytest.raises(TokError, match=r"a/\[b\], tokenizer; choose one with --subfolder"):
                convert(source, subfolder=wrong)
        assert Tokenizer.from_pretrained(source, subfolder="a/[b]/").encode("hello") == [2, 5, 3]
        assert Tokenizer.from_pretrained(source, subfolder="tokenizer").encode("<|endoftext|>") == [0]
        with pytest.raises(TokError, match="not inside"):
            convert(source, subfolder="../other")


@pytest.fixture
def gguf(hub, tmp_path):
    """A header that takes several requests, before 16 MB of tensors. Gives what it converts to."""
    header = gguf_bytes({"general.description": "x" * 1_500_000} | byte_level_fields() | {"general.url": "x" * 10**6})
    hub.files = {"Q4/model.gguf": header + bytes(16 << 20), "README.md": b""}
    return convert(write_files(tmp_path, {"header.gguf": header}))


def test_only_a_ggufs_header_is_fetched_and_only_once(hub, gguf):
    assert convert("owner/model/Q4/model.gguf") == gguf
    ranges = [[*map(int, asked.removeprefix("bytes=").split("-"))] for asked, _ in hub.requests]
    assert [first for first, _ in ranges] == [0, *(last + 1 for _, last in ranges[:-1])]
    assert len(ranges) > 1 and ranges[-1][1] < 4 << 20
    assert convert("owner/model", subfolder="Q4") == gguf
    stop(hub)
    assert convert("owner/model/Q4/model.gguf") == gguf
    assert len(hub.requests) == len(ranges)


def test_a_changed_gguf_is_fetched_again(hub, gguf):
    convert("owner/model/Q4/model.gguf")
    hub.files["Q4/model.gguf"] = gguf_bytes(byte_level_fields(["<new>"]))
    assert Tokenizer.from_pretrained("owner/model/Q4/model.gguf").eos_token == "<new>"


def test_a_server_without_ranges(hub, gguf):
    hub.has_ranges = False
    assert convert("owner/model/Q4/model.gguf") == gguf


@pytest.mark.parametrize("redirects", [False, True])
def test_only_the_hub_gets_the_token(hub, gguf, monkeypatch, redirects):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", "made-up")
    hub.store = redirects and f"localhost:{hub.server_port}"
    assert convert("owner/model/Q4/model.gguf") == gguf
    assert {token for _, token in hub.requests} == {None if redirects else "Bearer made-up"}


def test_gguf_failures(hub, gguf):
    hub.files = {"a.gguf": hub.files["Q4/model.gguf"][:2_000_000], "b.gguf": b"<html>no</html>"}
    failures = {
        "/a.gguf": "cut short",
        "/b.gguf": "no GGUF file",
        "/c.gguf": "no file c.gguf",
        "": "owner/model/a.gguf",
    }
    for path, message in failures.items():
        with pytest.raises(TokError, match=message):
            convert(f"owner/model{path}")
    with pytest.raises(TokError, match="is gated"):
        convert("owner/gated/a.gguf")
