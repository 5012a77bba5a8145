import subprocess
import sys
from array import array

import numpy as np
import pytest

from dottok import Tokenizer, TokError
from dottok.lib import abi
from support import zoo
from support.samples import opened, reference_of
from support.sweeps import models

HELLO = [15496, 995]


def test_the_default_is_gpt2(backend):
    tok = Tokenizer.default(backend=backend)
    assert (tok.encode("Hello world"), tok.decode(HELLO), tok.vocab_size) == (HELLO, "Hello world", 50257)
    assert tok.backend == backend


def test_the_heavy_imports_wait_until_they_are_needed():
    script = """if True:
        import sys, dottok
        dottok.Tokenizer.default().decode(dottok.Tokenizer.default().encode_batch(["a"])[0])
        heavy = {"dottok.converter", "numpy", "wasmtime", "huggingface_hub", "jinja2", "pycparser"}
        print(*heavy & set(sys.modules))
        import dottok.converter.spec
        from dottok import convert
        print(callable(convert))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\nTrue\n"


@pytest.mark.parametrize("size", [0, 1, 65_535, 65_537, 700_000])
def test_short_and_long_texts_take_different_paths_to_the_same_ids(size, backend):
    tok, text = opened("gpt2", backend), ("x\x01" * size)[:size]
    expected = (reference_of("gpt2").encode("x\x01").ids * size)[:size]
    ids = tok.encode_to_numpy(text)
    assert tok.encode("another text") != expected
    assert ids.dtype == np.uint32 and ids.flags.writeable
    assert ids.tolist() == tok.encode(text) == tok.encode(text.encode()) == expected
    assert tok.decode(ids) == text


def test_output_larger_than_the_guess_is_fetched_again(backend):
    longest = max(range(50257), key=lambda id: len(reference_of("gpt2").id_to_token(id)))
    assert opened("gpt2", backend).decode([longest] * 50_000) == reference_of("gpt2").decode([longest]) * 50_000


def test_a_surrogate_becomes_the_replacement_character(backend):
    tok, expected = opened("gpt2", backend), reference_of("gpt2").encode("a\ufffd b\ufffd").ids
    text = "a\ud800 b\udfff"
    assert tok.encode(text) == tok.encode_batch([text])[0] == tok.encode_parts([text])[0] == expected
    assert tok(text)["input_ids"].tolist() == [expected]


@pytest.mark.parametrize("method", ["encode", "encode_to_numpy", "encode_with_offsets", "count"])
@pytest.mark.parametrize("bad", [b"\xff", b"\xed\xa0\x80", b"\xc0\x80", b"\xe4\xb8"])
def test_invalid_utf8_is_an_error_with_its_offset(method, bad, backend):
    with pytest.raises(TokError, match=r"UTF-8.*offset 3\b"):
        getattr(opened("gpt2", backend), method)("é ".encode() + bad)


@pytest.mark.parametrize("wrong", [None, 5, 1.5, ["a"], {"a": 1}])
def test_text_of_the_wrong_type_is_an_error(wrong, backend):
    tok = opened("gpt2", backend)
    for call in (tok.encode, tok.encode_to_numpy, tok.encode_with_offsets, tok.count, tok.token_to_id):
        with pytest.raises(TypeError, match="text must be"):
            call(wrong)
    for call in (lambda: tok.truncate(wrong, 5), lambda: tok.encode_batch(["a", wrong]), lambda: tok(["a", wrong])):
        with pytest.raises(TypeError, match="text must be"):
            call()


@pytest.mark.parametrize(
    "ids",
    [
        tuple(HELLO),
        array("q", HELLO),
        [np.int64(id) for id in HELLO],
        *(np.array(HELLO, dtype) for dtype in ("u2", "i4", "u4", "i8", "u8", ">u4", object)),
        np.array([15496, 0, 995], np.uint32)[::2],
        np.frombuffer(b"\0" + array("I", HELLO).tobytes(), np.uint32, offset=1),
    ],
)
def test_ids_may_be_any_sequence_of_integers(ids, backend):
    tok = opened("gpt2", backend)
    assert tok.decode(ids) == tok.decode(iter(ids)) == "Hello world"
    assert tok.decode(ids[:0]) == ""


@pytest.mark.parametrize("id", [-1, -100, 2**32, 2**32 + 995, 2**63 - 1, 10**5000], ids=range(6))
def test_negative_and_huge_ids_are_errors(id, backend):
    tok = opened("gpt2", backend)
    for ids in ([995, id], np.array([995, id])):
        with pytest.raises(TokError, match=r"ids\[1\] must be from 0"):
            tok.decode(ids, skip_unknown_ids=True)
        with pytest.raises(TokError, match=r"ids\[1\]"):
            tok.expand_media(ids, [])
    for call in (tok.id_to_token, tok.token_bytes, tok.decode_stream().step):
        with pytest.raises(TokError, match="id must be from 0"):
            call(id)


@pytest.mark.parametrize("id", [1.0, "1", None, np.float32(1), [1]])
def test_ids_that_are_not_integers_are_errors(id, backend):
    tok = opened("gpt2", backend)
    for call in (tok.id_to_token, tok.token_bytes, tok.decode_stream().step, lambda id: tok.decode([id])):
        with pytest.raises(TypeError, match="must be an integer"):
            call(id)


@pytest.mark.parametrize("ids", [5, None, "12", b"\1\0\0\0", {1}, np.zeros((1, 2), int), np.ones(2), np.ones(2, bool)])
def test_what_is_not_a_list_of_ids_is_an_error(ids, backend):
    with pytest.raises(TypeError, match="ids"):
        opened("gpt2", backend).decode(ids)


def test_an_unknown_id_is_named_unless_it_is_skipped(backend):
    tok = opened("gpt2", backend)
    with pytest.raises(TokError, match="id 4294967295 at index 1"):
        tok.decode([15496, 2**32 - 1])
    assert tok.decode([15496, 50257, 995], skip_unknown_ids=True) == "Hello world"
    with pytest.raises(TokError, match="id 50257"):
        tok.token_bytes(50257)


def test_bad_budgets_are_errors(backend):
    tok = opened("gpt2", backend)
    with pytest.raises(TokError, match="limit must be at least 0"):
        tok.count("a", limit=-1)
    with pytest.raises(TypeError, match="max_tokens"):
        tok.truncate("a", 1.5)


@pytest.mark.parametrize("name", models(["gpt2", "cl100k", "mistral-v1", "t5", "bert-uncased"]))
def test_names_and_ids_equal_the_references(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    for id in [*range(0, tok.vocab_size, 499), *range(tok.vocab_size - 30, tok.vocab_size + 2)]:
        token = reference.id_to_token(id)
        assert tok.id_to_token(id) == token
        assert token is None or tok.token_to_id(token) == id
    assert tok.token_to_id("no such token") is None and tok.token_to_id("") is None


@pytest.mark.slow
def test_roles_come_from_the_models_folder(backend):
    tok = opened("gemma3", backend)
    assert (tok.bos_token, tok.eos_token, tok.pad_token, tok.unk_token) == ("<bos>", "<end_of_turn>", "<pad>", "<unk>")
    assert (tok.bos_token_id, tok.eos_token_id, tok.pad_token_id, tok.unk_token_id) == (2, 106, 0, 3)
    assert "<start_of_turn>" in tok.chat_template
    gpt2 = opened("gpt2", backend)
    assert (gpt2.pad_token, gpt2.pad_token_id, gpt2.chat_template) == (None, None, None)


def test_what_is_not_a_tok_is_an_error_that_says_why(backend, tmp_path):
    data = zoo.tok_path("gpt2").read_bytes()
    for bad, cause in [(b'{"model": {}}' * 9, "JSON"), (data[:-1], "cut|trunc"), (data[:-1] + b"\xfe", "damaged")]:
        with pytest.raises(TokError, match=cause):
            Tokenizer.from_bytes(bad, backend=backend)
    with pytest.raises(TokError):
        Tokenizer.from_bytes(b"", backend=backend)
    with open(tmp_path / "huge.tok", "wb") as file:
        file.truncate(2**32)
    with pytest.raises(TokError, match="256 MiB"):
        Tokenizer.from_file(tmp_path / "huge.tok", backend=backend)


def test_a_pointer_to_a_tok_is_named(backend):
    with pytest.raises(TokError, match="Git LFS"):
        Tokenizer.from_bytes(b"version https://git-lfs.github.com/spec/v1\nsize 5\n", backend=backend)


def test_opening_checks_its_arguments(tmp_path):
    with pytest.raises(FileNotFoundError):
        Tokenizer.from_file(tmp_path / "missing.tok")
    with pytest.raises(TypeError):
        Tokenizer.from_file(0)
    with pytest.raises(TypeError, match="from_file"):
        Tokenizer.from_bytes("gpt2.tok")
    with pytest.raises(TokError, match="from_bytes"):
        Tokenizer.from_file(Tokenizer.default().to_bytes())
    with pytest.raises(TokError, match="backend must be"):
        Tokenizer.default(backend="gpu")


@pytest.mark.parametrize(
    ("number", "ends", "words", "message"),
    [
        (abi.CALL_ENCODE, [15 | abi.GOES_ON], [], "whole texts"),
        (abi.CALL_CHUNKS, [15 | abi.GOES_ON], [8, 0], "whole texts"),
        (abi.CALL_ENCODE_PARTS, [13, 15], [abi.PART_RUN, 0, 0, 0, abi.PART_TRUSTED, 0, 0, 0], "empty for a run"),
    ],
)
def test_the_library_refuses_a_text_that_it_would_misread(number, ends, words, message):
    request = {"text": b"<|endoftext|>hi", "text_ends": array("I", ends), "words": array("I", words)}
    with pytest.raises(TokError, match=message):
        Tokenizer.default()._core.call(number, list, **request)
