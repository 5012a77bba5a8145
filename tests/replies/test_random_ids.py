"""Random ids, and random changes to the syntax that reads them."""

import random
import re
import sys
from array import array

import pytest

from dottok import ReplyStream, TokError
from dottok.converter.replies.round_trip import syntax_file
from dottok.engine.core import Core
from dottok.format import Container, Kind
from fuzzing import runner
from runtime.test_memory import run
from support.chat_templates import published
from support.reply_models import TOOLS, cases, streamed, tokenizer
from support.sweeps import sampled

FAMILIES = (
    *("Qwen-Qwen3-0.6B", "Qwen3.5-4B", "GLM-4.6", "deepseek-ai-DeepSeek-V4", "google-gemma-4-31B-it"),
    *("LFM2.5-8B-A1B", "mistralai-Mistral-Nemo-Instruct-2407", "meta-llama-Llama-3.1-8B-Instruct"),
    *("openai-gpt-oss-120b", "moonshotai-Kimi-K2", "MiniMax-M3"),
)


def random_ids(rng, tok, replies):
    """A real reply with a few changes, which get deep into the syntax, or else noise."""
    ids = list(rng.choice(replies))
    for _ in range(rng.choice([1, 1, 2, 4, 60])):
        at, other = rng.randint(0, len(ids)), rng.choice(replies)
        start = rng.randrange(len(other))
        noise = [rng.randrange(tok.vocab_size + 3)]
        inserted = rng.choice(
            [[], noise, [rng.choice(tok.control_token_ids)], other[start : start + rng.randint(1, 40)]]
        )
        ids[at : at + rng.choice([0, 0, 1, 5])] = inserted
    return rng.choice([[*ids, tok.eos_token_id], ids[: rng.randint(0, len(ids))]])


def model(name):
    source = published()[name]
    tok = tokenizer(source)
    found = cases(source)
    return tok, tok.encode(found[0].prompt), [tok.encode(case.reply) for case in found]


@pytest.mark.parametrize("count", sampled([60, 3000], 60))
@pytest.mark.parametrize("name", FAMILIES)
def test_events_join_to_the_message_however_the_ids_arrive(name, count):
    tok, prompt_ids, replies = model(name)
    rng = random.Random(name)
    reasons = set()
    for _ in range(count):
        ids = random_ids(rng, tok, replies)
        cut = rng.choice([0, 0, 0, rng.randint(0, len(ids))])
        options = {"tools": rng.choice([TOOLS, TOOLS, None]), "stop": rng.choice([None, None, ["rich 札", "}}"]])}
        reasons.add(streamed(tok, prompt_ids[-40:] + ids[:cut], ids[cut:], **options).finish_reason)
    assert reasons >= {"stop", "length", "malformed"}


@pytest.mark.slow
@pytest.mark.parametrize("count", sampled([2000, 100_000], 2000))
def test_any_syntax_is_refused_or_read_safely(count):
    """On the module that checks every bound and cast. The syntax stands in for the file's."""
    rng = random.Random(count)
    models = [model(name) for name in FAMILIES]
    module = (runner.safe_core() / "bin/dottok.wasm").read_bytes()
    cores = [Core(tok.to_bytes(), "wasm", module) for tok, *_ in models]
    read_count = 0
    for _ in range(count):
        core, (tok, prompt_ids, replies) = rng.choice([*zip(cores, models, strict=True)])
        section = bytearray(Container.from_bytes(tok.to_bytes())[Kind.REPLY_SYNTAX])
        for _ in range(rng.choice([0, 1, 2, 8])):
            section[rng.randrange(len(section))] = rng.choice([rng.randrange(256), rng.randrange(16), 0xFF])
        try:
            reply = ReplyStream(core, syntax_file(bytes(section)), prompt_ids[-30:], TOOLS)
        except TokError as error:
            assert re.search("malformed|--reply-edges", str(error))
            continue
        reply.extend(random_ids(rng, tok, replies))
        reply.finish()
        assert reply.finished and isinstance(reply.message["content"], str)
        read_count += 1
    assert read_count > count / 3


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_follows_the_replys_size(tmp_path):
    tok, _, replies = model("Qwen3.5-4B")
    rng = random.Random(0)
    ids = [id for _ in range(3000) for id in random_ids(rng, tok, replies) if id not in tok.stop_token_ids]
    (tmp_path / "model.tok").write_bytes(tok.to_bytes())
    (tmp_path / "ids").write_bytes(array("I", ids))
    script = """
        tok, ids = Tokenizer.from_file(sys.argv[1]), numpy.fromfile(sys.argv[2], numpy.uint32)
        before = status("RssAnon")
        for _ in range(20):
            reply = tok.reply_stream([])
            for start in range(0, len(ids), 50):
                reply.extend(ids[start : start + 50])
                reply.ids.clear()
        print(json.dumps([reply.finished, status("RssAnon") - before]))
    """
    finished, growth = run(script, tmp_path / "model.tok", tmp_path / "ids")
    assert not finished and growth < 32 * len(tok.decode(ids, skip_unknown_ids=True))
