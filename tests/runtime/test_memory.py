"""Memory is measured in fresh processes, from Linux's own accounts."""

import json
import subprocess
import sys

import pytest

from dottok import TokError
from dottok.lib import abi
from support import texts, zoo
from support.sweeps import models

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import json, re, resource, sys
import numpy
from dottok import Tokenizer, TokError

def status(key):
    return int(re.search(key + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
"""


def run(script, *arguments):
    command = [sys.executable, "-c", f"{PRELUDE}\nif True:{script}", *map(str, arguments)]
    return json.loads(subprocess.check_output(command))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "megabytes"), [("llama3", 8), ("gemma3", 16), ("xlm-roberta", 16)])
def test_a_tokenizer_with_a_phones_cache_stays_within_its_memory_budget(name, megabytes, tmp_path):
    (tmp_path / "texts.json").write_text(json.dumps(texts.udhr_texts()))
    script = """
        documents = json.load(open(sys.argv[2]))
        before = status("RssAnon")
        tok = Tokenizer.from_file(sys.argv[1], cache_size=int(sys.argv[3]))
        for document in documents:
            tok.encode_to_numpy(document)
        print(status("RssAnon") - before)
    """
    assert run(script, zoo.tok_path(name), tmp_path / "texts.json", abi.ENCODER_SIZE) <= megabytes << 20


@pytest.mark.parametrize(("name", "size_max"), [("llama3", 3_500_000), ("gemma3", 7_000_000)])
def test_a_chat_turn_pays_for_no_table_and_no_cache_that_only_long_texts_need(name, size_max):
    script = """
        before = status("RssAnon")
        tok = Tokenizer.from_file(sys.argv[1])
        prompt = tok.apply_chat_template([{"role": "user", "content": "Why is the sky blue?"}])
        assert "".join(map(tok.decode_stream(prompt).step, range(1000, 1300)))
        print(status("RssAnon") - before)
    """
    assert run(script, zoo.tok_path(name)) <= size_max


@pytest.mark.parametrize("name", models(["llama3", "xlm-roberta"], rest=pytest.mark.slow))
def test_a_huge_piece_takes_bounded_memory_and_gives_it_back(name):
    script = """
        tok, text = Tokenizer.from_file(sys.argv[1]), "a" * 10_000_000
        tok.encode("a " * 20_000)  # Completes the tables, which stay.
        before = status("VmRSS")
        tok.encode_to_numpy(text)
        print([status("VmHWM") - before, status("VmRSS") - before])
    """
    peak, kept = run(script, zoo.tok_path(name))
    assert peak < 20 * 10_000_000
    assert kept < 2_000_000


def test_native_runs_out_of_memory_and_goes_on():
    script = """
        tok, text = Tokenizer.default(), b"x\\1" * 10_000_000
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + (40 << 20), resource.RLIM_INFINITY))
        outcomes = []
        batch = lambda text: tok.encode_batch([text])
        for call in (tok.encode, tok.encode_to_numpy, tok.encode_with_offsets, tok, batch):
            try:
                call(text)
            except TokError as error:
                outcomes.append([str(error)[:13], isinstance(error, MemoryError), tok.encode("Hello world")])
        print(json.dumps([outcomes, len(tok.encode_to_numpy(text[:1_000_000]))]))
    """
    assert run(script) == [[["out of memory", True, [15496, 995]]] * 5, 1_000_000]


def test_wasm_runs_out_of_memory_and_goes_on():
    tok = zoo.tokenizer("gpt2", "wasm")
    tok._core.idle[0].instance.store.set_limits(memory_size=24 << 20)
    with pytest.raises(TokError, match="out of memory"):
        tok.encode("x\1" * 5_000_000)
    assert tok.encode("Hello world") == [15496, 995]
    assert len(tok.encode("x\1" * 500_000)) == 1_000_000


def test_a_wasm_instance_that_a_long_text_has_grown_is_dropped():
    tok = zoo.tokenizer("gpt2", "wasm")
    (first,) = tok._core.idle
    tok.encode("word " * 1000, "")
    assert tok._core.idle == [first]
    assert len(tok.encode_to_numpy("word " * 12_000_000)) == 12_000_001
    assert tok._core.idle == []
