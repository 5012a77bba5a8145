import random

import pytest

from dottok import TokError
from support.samples import opened, reference_of
from support.sweeps import models

PARTS = ("a", "b", "ab", " ", "\n", "User", ":", "é", "🙂", "你", "</s>")


def plain_ids(name, text):
    return reference_of(name).encode(text, add_special_tokens=False).ids


@pytest.mark.parametrize("name", models(["gpt2", "qwen3", "mistral-v1", "t5", "bert-uncased"]))
def test_a_stream_gives_the_text_before_its_first_stop_string(name, backend):
    tok, rng = opened(name, backend), random.Random(name)
    outcomes = set()
    for _ in range(200):
        # Encoded apart, the parts give tokens that a stop string may start and end inside.
        ids = [id for _ in range(rng.randint(0, 6)) for id in plain_ids(name, "".join(rng.choices(PARTS, k=3)))]
        whole = reference_of(name).decode(ids, skip_special_tokens=False)
        stops = ["".join(rng.choices(PARTS, k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
        stops += [whole[(start := rng.randrange(len(whole))) : start + 5] + "b"] if whole else []
        first = min((whole.index(stop) for stop in stops if stop in whole), default=None)
        stream, plain = tok.decode_stream(stop=stops), tok.decode_stream()
        sent = seen = ""
        for id in ids:
            sent, seen = sent + stream.step(id), seen + plain.step(id)
            held = seen[len(sent) :]
            assert stream.stopped or any(stop.startswith(held) and stop != held for stop in stops)
        assert (sent + stream.flush(), stream.stopped) == (whole[:first], first is not None), (whole, stops)
        at_once = tok.decode_stream(stop=stops)
        assert at_once.extend(ids) + at_once.flush() == whole[:first]
        outcomes.add(stream.stopped)
    assert outcomes == {False, True}


def test_a_stop_id_releases_what_was_held_and_ends_the_stream_for_good(backend):
    tok = opened("gpt2", backend)
    stream = tok.decode_stream([tok.eos_token_id], stop="\nUser:", stop_ids=tok.stop_token_ids)
    assert [*map(stream.step, plain_ids("gpt2", "Hi\nUser")), stream.stopped] == ["Hi", "", "", False]
    assert [stream.step(tok.eos_token_id), stream.stopped] == ["\nUser", True]
    assert [stream.step(15496), stream.flush(), stream.step(15496), stream.stopped] == ["", "", "", True]


def test_a_stop_string_does_not_start_in_the_prompt(backend):
    stream = opened("gpt2", backend).decode_stream(plain_ids("gpt2", "\nUser:\n"), stop=["\nUser:"])
    assert (stream.extend(plain_ids("gpt2", "User: a")), stream.stopped) == ("User: a", False)


def test_a_long_stop_string_is_held_whole(backend):
    stop = "word " * 1000 + "end"
    stream = opened("gpt2", backend).decode_stream(stop=stop)
    assert stream.extend(plain_ids("gpt2", stop[:-4])) == ""
    assert stream.extend(plain_ids("gpt2", "!")) == stop[:-4] + "!"


def test_bad_stops_are_refused_at_once(backend):
    tok = opened("gpt2", backend)
    with pytest.raises(TokError, match="empty"):
        tok.decode_stream(stop=["a", ""])
    with pytest.raises(TypeError, match="stop_ids"):
        tok.decode_stream(stop=[50256])
    with pytest.raises(TokError, match="stop_ids"):
        tok.decode_stream(stop_ids=[-1])


def test_stops_may_be_sets_or_single():
    for options in ({"stop_ids": 995}, {"stop_ids": {995, 7}}, {"stop": {" w", "x"}}):
        assert opened("gpt2", "native").decode_stream(**options).extend([15496, 995, 13]) == "Hello"
