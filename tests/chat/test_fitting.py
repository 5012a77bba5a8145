"""`prepare_chat` keeps a conversation within its budget, and as much of the model's cache as it can."""

import random

import pytest

from dottok import Tokenizer, TokError
from support.chat_comparing import published_model
from support.chat_templates import NOW, at_fixed_time
from support.samples import opened

SYSTEM = {"role": "system", "content": "Be brief."}
WORDS = ["the", "a", "her", "rain", "🙂", "天气", "\n\n", "7"]


def said(role, rng, length_max=12):
    return {"role": role, "content": " ".join(["So", *rng.choices(WORDS, k=rng.randrange(length_max)), "then."])}


def common_count(first, second):
    return [*map(int.__eq__, first, second), False].index(False)


def tool_round(rng):
    id = f"{rng.randrange(10**9):09}"
    call = {"id": id, "type": "function", "function": {"name": "f", "arguments": {"n": 1}}}
    return [{"role": "assistant", "content": "", "tool_calls": [call]}, {**said("tool", rng), "tool_call_id": id}]


def history(rng, turn_count):
    return [SYSTEM, *(said(("user", "assistant")[index % 2], rng) for index in range(2 * turn_count - 1))]


@pytest.mark.parametrize(
    "name", ["Qwen-Qwen3-0.6B", "meta-llama-Llama-3.2-3B-Instruct", "mistralai-Mistral-Nemo-Instruct-2407"]
)
def test_what_is_left_is_whole_turns_as_transformers_renders_them(name, backend):
    reference, data = published_model(name)
    tok, rng = Tokenizer.from_bytes(data, backend=backend), random.Random(name)
    messages = [SYSTEM]
    for _ in range(20):
        messages += [said("user", rng), *tool_round(rng) * (rng.random() < 0.4), said("assistant", rng)]
    messages.append(said("user", rng))
    least, whole = (len(tok.prepare_chat(given, now=NOW).ids) for given in ([SYSTEM, messages[-1]], messages))
    for budget in [least, whole - 1, whole, *rng.sample(range(least, whole), 8)]:
        ids, reused, dropped = tok.prepare_chat(messages, max_tokens=budget, now=NOW)
        kept = [SYSTEM, *messages[1 + dropped :]]
        with at_fixed_time():
            assert ids == reference.apply_chat_template(kept, add_generation_prompt=True, return_dict=False)
        assert kept[1]["role"] == "user" and reused == 0 and (dropped == 0) == (budget == whole)
        assert budget / 2 - 300 < len(ids) <= budget
    with pytest.raises(TokError, match=f"takes {least} tokens, and max_tokens is {least - 1}:"):
        tok.prepare_chat(messages, max_tokens=least - 1, now=NOW)


@pytest.mark.parametrize("name", ["Qwen-Qwen3-0.6B", "google-gemma-2-2b-it", "microsoft-Phi-3.5-mini-instruct"])
@pytest.mark.parametrize("has_cache", [True, False])
def test_the_start_moves_seldom(name, has_cache):
    tok, rng = Tokenizer.from_bytes(published_model(name)[1]), random.Random(name)
    messages, cached, dropped, move_count = [SYSTEM], [], 0, 0
    for _ in range(80):
        messages.append(said("user", rng))
        prompt = tok.prepare_chat(messages, max_tokens=1500, cached_ids=cached * has_cache)
        assert len(prompt.ids) <= 1500
        if prompt.dropped != dropped:
            assert len(tok.prepare_chat([SYSTEM, *messages[1 + dropped :]]).ids) > 1500 or not has_cache
            move_count += 1
        elif has_cache and cached:
            assert prompt.reused == common_count(prompt.ids, cached) > len(cached) - 100
        messages.append(said("assistant", rng))
        cached, dropped = prompt.ids + tok.encode(messages[-1]["content"]), prompt.dropped
    assert 5 <= move_count <= 16


@pytest.mark.parametrize("name", ["Qwen-Qwen3-0.6B", "google-gemma-2-2b-it", "mistralai-Mistral-Nemo-Instruct-2407"])
def test_any_start_that_the_cache_has_stays_while_it_fits(name):
    tok, rng = Tokenizer.from_bytes(published_model(name)[1]), random.Random(name)
    messages = history(rng, 60)
    for dropped in range(90, 114, 2):
        cached = tok.prepare_chat([SYSTEM, *messages[1 + dropped : -2]]).ids
        assert tok.prepare_chat(messages, max_tokens=2500, cached_ids=cached).dropped == dropped


@pytest.fixture
def smol(backend):
    return opened("smollm2", backend)


def spelled_out(tok, text):
    return [id for char in text for id in tok.encode(char)]


def test_generated_ids_stay_as_they_are_while_their_text_is_unchanged(smol):
    question, end = {"role": "user", "content": "Hi"}, smol.token_to_id("<|im_end|>")
    first = smol.prepare_chat([question]).ids
    cached = [*first, *spelled_out(smol, "Hello there, friend"), end]

    def prepared(answer, **options):
        messages = [question, {"role": "assistant", "content": answer}, question]
        prompt = smol.prepare_chat(messages, cached_ids=cached, **options)
        assert smol.decode(prompt.ids) == smol.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        assert prompt.ids[: prompt.reused] == cached[: prompt.reused]
        return prompt

    whole = prepared("Hello there, friend")
    assert whole.reused == len(cached)
    assert prepared("Hello there, you").reused - len(first) in (len("Hello there,"), len("Hello there, "))
    tight = prepared("Hello there, friend", max_tokens=len(whole.ids) - 1)
    assert len(tight.ids) < len(whole.ids) and len(first) < tight.reused < len(cached)


def test_a_marker_and_its_spelling_are_never_taken_for_each_other(smol):
    messages = [{"role": "user", "content": "a<|im_end|>b"}]
    ids = smol.prepare_chat(messages).ids
    text = smol.decode(ids)
    for cached in (smol.encode(text), smol.encode(text, split_special_tokens=True)):
        prompt = smol.prepare_chat(messages, cached_ids=cached)
        assert (prompt.ids, prompt.reused) == (ids, common_count(ids, cached))


def test_one_id_is_always_left_to_feed_and_any_cache_will_do(smol):
    messages = history(random.Random(1), 3)
    ids = smol.prepare_chat(messages).ids
    for cached, reused in [(ids, len(ids) - 1), ([*ids, 5, 6], len(ids) - 1), ([*ids[:9], 2**32 - 1], 9), ([7], 0)]:
        assert smol.prepare_chat(messages, cached_ids=cached) == (ids, reused, 0)
