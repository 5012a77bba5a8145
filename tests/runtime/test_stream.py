import random

import pytest

from dottok import TokError
from support import zoo
from support.samples import app_texts, opened, reference_of
from support.sweeps import models


def streamed(tok, ids, prompt=(), **options):
    stream = tok.decode_stream(prompt, **options)
    return [*map(stream.step, ids), stream.flush()]


def random_ids(tok, reference, rng):
    """Any ids, often low ones: bytes, punctuation and special tokens. Fallback bytes come as whole characters."""
    ids = []
    for _ in range(rng.randint(0, 12)):
        id = rng.randrange(rng.choice([300, 1200, tok.vocab_size]))
        name = reference.id_to_token(id)
        if name is not None and name.startswith("<0x"):
            ids += [reference.token_to_id(f"<0x{byte:02X}>") for byte in rng.choice("a é你🙂\ufffd").encode()]
        elif name is not None:
            ids += [id] * rng.choice([1, 1, 1, 2])
    return ids


@pytest.mark.parametrize("name", models())
def test_the_pieces_join_into_the_decoded_text(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    rng = random.Random(name)
    # A step costs far more under wasmtime.
    count = 120 if backend == "native" else 15
    real = [reference.encode(text[:80]).ids for text in rng.sample(app_texts(name), count)]
    for ids in [*real, *(random_ids(tok, reference, rng) for _ in range(count))]:
        skip = rng.random() < 0.3
        assert "".join(streamed(tok, ids, skip_special_tokens=skip)) == tok.decode(ids, skip_special_tokens=skip), ids


@pytest.mark.parametrize("name", models(["gpt2", "llama3", "mistral-v1", "gemma3", "t5", "bert-uncased"]))
def test_a_stream_continues_its_prompt_at_every_cut(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    ids = reference.encode("Hi, 𓀀 don't 🙂🫠 龘 unbelievable!", add_special_tokens=False).ids
    whole = reference.decode(ids, skip_special_tokens=False)
    for cut in range(len(ids) + 1):
        # The reference spells a cut character, and the fallback bytes before it, as U+FFFD.
        prefixes = (reference.decode(ids[:end], skip_special_tokens=False) for end in range(cut + 1))
        seen = max((prefix.rstrip("\ufffd") for prefix in prefixes), key=len)
        assert seen + "".join(streamed(tok, ids[cut:], ids[:cut])) == whole, cut


@pytest.mark.parametrize("name", ["gpt2", "mistral-v1"])
def test_a_character_comes_with_its_last_byte_and_a_cut_one_with_the_flush(name, backend):
    tok = opened(name, backend)
    ids = reference_of(name).encode("a𓀀", add_special_tokens=False).ids
    assert streamed(tok, ids) == ["a", "", "", "", "𓀀", ""]
    assert streamed(tok, ids[:2]) == ["a", "", "\ufffd"]


def test_a_real_replacement_character_is_not_held_back(backend):
    ids = reference_of("gpt2").encode("\ufffd").ids
    assert streamed(opened("gpt2", backend), ids)[-2:] == ["\ufffd", ""]


def test_characters_already_sent_stay_when_a_fallback_run_turns_invalid(backend):
    ids = [reference_of("mistral-v1").token_to_id(name) for name in ("<0xC3>", "<0xA9>", "<0xFF>")]
    tok = opened("mistral-v1", backend)
    assert tok.decode(ids) == "\ufffd" * 3
    assert "".join(streamed(tok, ids)) == "é\ufffd"


def test_a_bad_id_leaves_the_stream_as_it_was(backend):
    tok = opened("gpt2", backend)
    first, *rest = reference_of("gpt2").encode("🙂").ids
    stream = tok.decode_stream([first])
    with pytest.raises(TokError, match="id 60000"):
        stream.step(60000)
    assert "".join(map(stream.step, rest)) == "🙂"
    assert streamed(tok, [60000, 15496], skip_unknown_ids=True) == ["", "Hello", ""]


def test_a_flushed_stream_starts_a_new_text(backend):
    tok = opened("t5", backend)
    id = tok.token_to_id("▁Hello")
    stream = tok.decode_stream([id])
    assert [stream.step(id), stream.flush(), stream.flush(), stream.step(id)] == [" Hello", "", "", "Hello"]


@pytest.mark.parametrize("name", models(["gpt2", "cl100k", "mistral-v1", "t5", "bert-uncased"]))
def test_token_bytes_are_what_an_id_adds_in_the_middle_of_a_text(name, backend):
    tok, reference = opened(name, backend), reference_of(name)
    every = tok.all_token_bytes()
    assert len(every) == tok.vocab_size
    anchor = reference.token_to_id("x")
    for id in [*random.Random(name).sample(range(tok.vocab_size), 200), tok.vocab_size - 3]:
        if reference.id_to_token(id) is None:
            assert every[id] == b""
            continue
        text = reference.decode([anchor, id], skip_special_tokens=False)
        assert "x" + every[id].decode(errors="replace") == text, id
        assert tok.token_bytes(id) == every[id]


def test_token_bytes_keep_part_of_a_character(backend):
    tok = opened("mistral-v1", backend)
    assert tok.token_bytes(tok.token_to_id("<0xE4>")) == b"\xe4"


@pytest.mark.slow
def test_a_step_gives_a_token_of_any_length(backend):
    tok, reference = zoo.tokenizer("llama3", backend), zoo.reference("llama3")
    ids = [id for name, id in sorted(reference.get_vocab().items()) if len(name) > 55 and name.isascii()]
    pieces = [reference.decode([id]) for id in ids]
    assert {64, 65, 114} <= set(map(len, pieces))
    assert streamed(tok, ids) == [*pieces, ""]
