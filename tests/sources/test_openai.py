"""`openai:NAME`, with rank files rebuilt into tiktoken's cache, so that nothing is fetched from OpenAI."""

import hashlib
import json
import sys

import pytest
import tiktoken

from dottok import Tokenizer, TokError, convert
from dottok.format.alphabets import chars_to_bytes
from support import texts, zoo
from support.small_sources import rank_file, ranks

R50K_URL = "https://openaipublic.blob.core.windows.net/encodings/r50k_base.tiktoken"


@pytest.fixture
def fill_cache(tmp_path, monkeypatch):
    def no_download(url):
        raise OSError(f"not cached: {url}")

    def fill():
        """GPT-2's tokens are those of r50k_base. tiktoken checks the file's SHA-256."""
        vocab = json.loads(zoo.source_path("gpt2").read_bytes())["model"]["vocab"]
        in_order = sorted(vocab, key=vocab.get)[:-1]
        content = rank_file({chars_to_bytes(token): id for id, token in enumerate(in_order)})
        (tmp_path / hashlib.sha1(R50K_URL.encode()).hexdigest()).write_bytes(content.encode())

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("tiktoken.load.read_file", no_download)
    monkeypatch.setattr("tiktoken.registry.ENCODINGS", {})
    return fill


def check(tokenizer, encoding, more):
    for text in [*(text for text in texts.hard_texts() if len(text) < 2000), more]:
        assert tokenizer.encode(text) == encoding.encode(text, allowed_special="all")
    assert (tokenizer.eos_token_id, tokenizer.vocab_size) == (encoding.eot_token, encoding.n_vocab)


def test_a_model_by_name(fill_cache):
    fill_cache()
    check(Tokenizer.from_bytes(convert("openai:Davinci")), tiktoken.encoding_for_model("davinci"), "a<|endoftext|>")


def test_harmony_whose_two_names_share_an_id(fill_cache, monkeypatch):
    """With its own pattern and special tokens, over a few ranks."""
    monkeypatch.setattr("tiktoken_ext.openai_public.load_tiktoken_bpe", lambda *_, **__: ranks())
    tokenizer = Tokenizer.from_bytes(convert("openai:o200k_harmony"))
    check(tokenizer, tiktoken.get_encoding("o200k_harmony"), "<|start|>a<|endofprompt|><|reserved_200019|>")


def test_failures(fill_cache, monkeypatch):
    with pytest.raises(TokError, match=r"no such model.*o200k_base"):
        convert("openai:claude")
    with pytest.raises(TokError, match=r"could not fetch o200k_base.*TIKTOKEN_CACHE_DIR"):
        convert("openai:gpt-4o")
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    with pytest.raises(TokError, match=r"dottok\[openai\]"):
        convert("openai:gpt-4o")


@pytest.mark.parametrize("name", ["gpt-4o", "gpt-3.5-turbo", "o3", "cl100k_base", "text-embedding-3-small"])
def test_a_bare_name_points_here(name):
    with pytest.raises(TokError, match=f"give openai:{name}$"):
        convert(name)
