"""tiktoken rank files and tekken.json give the ids and the text of tiktoken and mistral-common."""

import base64
import random
from functools import lru_cache

import pytest
import tiktoken
from mistral_common.tokens.tokenizers.base import SpecialTokenPolicy
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
from tiktoken_ext import openai_public

from dottok import Tokenizer, TokError, convert
from support import small_sources, texts, zoo
from support.small_sources import rank_file, write_files

PLAIN = {"add_special_tokens": False, "split_special_tokens": True}
#: As Meta's llama-models package has them.
LLAMA_PATTERNS = {
    "llama3-ranks": r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+",
    "llama4-ranks": r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
}


def assert_exact(tokenizer, encode, decode, ids):
    rng = random.Random(1)
    vocabulary = [decode([id]) for id in rng.choices(ids, k=5000)]
    for text in [*texts.hard_texts(), *texts.udhr_texts(1500), *texts.random_texts(rng, 1000, vocabulary)]:
        assert tokenizer.encode(text, **PLAIN) == encode(text), repr(text)
    for _ in range(300):
        sample = rng.choices(ids, k=6)
        assert tokenizer.decode(sample) == decode(sample), sample


def assert_like_tiktoken(tokenizer, encoding):
    assert tokenizer.vocab_size == encoding.n_vocab
    assert_exact(tokenizer, encoding.encode_ordinary, encoding.decode, range(encoding.n_vocab))


def assert_like_mistral(tokenizer, tekken):
    assert tokenizer.vocab_size == tekken.n_words
    assert tokenizer.encode("Hello") == tekken.encode("Hello", bos=True, eos=False)
    special_ids = range(tekken.num_special_tokens)
    assert [tokenizer.token_to_id(tekken.id_to_piece(id)) for id in special_ids] == list(special_ids)
    assert_exact(
        tokenizer,
        lambda text: tekken.encode(text, bos=False, eos=False),
        lambda ids: tekken.decode(ids, SpecialTokenPolicy.KEEP),
        range(tekken.n_words),
    )


@lru_cache(maxsize=1)
def zoo_library(name):
    if name == "tekken":
        return Tekkenizer.from_file(zoo.source_path(name))
    lines = map(bytes.split, zoo.source_path(name).read_bytes().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    return tiktoken.Encoding(name, pat_str=LLAMA_PATTERNS[name], mergeable_ranks=ranks, special_tokens={})


@pytest.mark.parametrize("name", [*LLAMA_PATTERNS, "tekken"])
@pytest.mark.slow
def test_zoo(name):
    for backend in ("native", "wasm"):
        (assert_like_mistral if name == "tekken" else assert_like_tiktoken)(
            zoo.tokenizer(name, backend), zoo_library(name)
        )


@pytest.mark.parametrize("family", ["r50k_base", "p50k_base", "cl100k_base", "o200k_base"])
def test_family_names_mean_tiktokens_own_patterns(tmp_path, monkeypatch, family):
    ranks = small_sources.ranks()
    for token in (b"\n ", b" \n", b"\n\n", b"12", b"34", b"45", b"'s", b"e'", b"lC"):
        ranks[token] = len(ranks)
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks)
    pattern = getattr(openai_public, family)()["pat_str"]
    path = write_files(tmp_path, {"ranks": rank_file(ranks)})
    encoding = tiktoken.Encoding(family, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    for spelling in (family, pattern):
        assert_like_tiktoken(Tokenizer.from_bytes(convert(path, pattern=spelling)), encoding)


@pytest.mark.parametrize(("seed", "pattern"), [(1, r"[\s\S]+"), (2, r"\p{L}{1,3}+| +"), (3, r"^a|b$|\w+")])
def test_any_regex_and_any_order_of_ranks(tmp_path, seed, pattern):
    ranks = small_sources.ranks(seed)
    tokenizer = Tokenizer.from_bytes(convert(write_files(tmp_path, {"ranks": rank_file(ranks)}), pattern=pattern))
    assert_like_tiktoken(tokenizer, tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}))


def test_special_tokens_by_id_or_in_order(tmp_path):
    ranks = small_sources.ranks()
    path, size = write_files(tmp_path, {"ranks": rank_file(ranks)}), len(ranks)
    listed = Tokenizer.from_bytes(convert(path, pattern="gpt2", special_tokens=["<a>", "<b>"]))
    assert listed.encode("<b>z<a>") == [size + 1, ord("z"), size]
    numbered = Tokenizer.from_bytes(convert(path, pattern="gpt2", special_tokens={"<a>": size + 5, "<b>": None}))
    assert numbered.encode("<b>z<a>") == [size + 6, ord("z"), size + 5]
    assert numbered.id_to_token(size) is None


def test_whispers_empty_token_keeps_its_row(tmp_path):
    ranks = small_sources.ranks()
    path = write_files(tmp_path, {"ranks": f"{rank_file(ranks)}= {len(ranks)}\n"})
    tokenizer = Tokenizer.from_bytes(convert(path, pattern="gpt2", special_tokens=["<a>"]))
    assert tokenizer.decode([ord("z"), len(ranks), len(ranks) + 1]) == "z<a>"


@pytest.mark.parametrize(
    ("extra", "options", "message"),
    [
        ("", {"pattern": None}, "give --pattern"),
        ("", {"pattern": "cl100"}, "no family"),
        ("", {"pattern": "(a"}, "regex"),
        ("", {"special_tokens": {"<a>": 5}}, "duplicate id 5"),
        ("", {"special_tokens": {"<a>": -1}}, "outside the limit"),
        ("enp6 5\n", {}, "duplicate id 5"),
        ("YQ== 9000\n", {}, "duplicates of one token"),
        ("enp 9000\n", {}, "not base64"),
        pytest.param("enp6" * 2000 + " 9000", {}, "limit of 4,096", id="long"),
        ("enp6", {}, "cut short"),
        ("enp6 99999999\n", {}, "limit"),
    ],
)
def test_rank_file_refusals(tmp_path, extra, options, message):
    path = write_files(tmp_path, {"ranks": rank_file(small_sources.ranks()) + extra})
    with pytest.raises(TokError, match=message):
        convert(path, **{"pattern": "gpt2"} | options)


def test_tekken_with_its_own_special_tokens(tmp_path):
    path = write_files(tmp_path, {"tekken.json": small_sources.tekken_document()})
    assert_like_mistral(Tokenizer.from_bytes(convert(path)), Tekkenizer.from_file(path))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document: document.pop("special_tokens"), "must list them"),
        (lambda document: document["config"].update(default_vocab_size=9000), "ask for 8,990"),
        (lambda document: document["config"].update(default_num_special_tokens=2, default_vocab_size=400), "at most 2"),
        (lambda document: document["vocab"][300].update(rank=4), "duplicate id"),
    ],
)
def test_tekken_refusals(tmp_path, edit, message):
    document = small_sources.tekken_document()
    edit(document)
    with pytest.raises(TokError, match=message):
        convert(write_files(tmp_path, {"tekken.json": document}))
