"""One tokenizer in many threads and processes."""

import copy
import multiprocessing
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dottok import Tokenizer, TokError
from dottok.system import bundled
from support import texts, zoo
from support.samples import opened, reference_of
from support.sweeps import models

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def everything(tok, text):
    ids = tok.encode(text)
    return ids, tok.decode(ids), tok.encode_with_offsets(text), tok.count(text, limit=9), tok.encode_parts([text])


@pytest.mark.parametrize("name", models(["llama3", "albert"], rest=pytest.mark.slow))
def test_eight_threads_agree_with_one(name, backend):
    work = [*texts.udhr_texts(3000), *texts.hard_texts()[::5]]
    expected = [everything(opened(name, backend), text) for text in work]
    tok, start = zoo.tokenizer(name, backend), threading.Barrier(8)

    def run(shift):
        start.wait()
        results = [everything(tok, text) for text in work[shift:] + work[:shift]]
        return results[-shift:] + results[:-shift]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(1, 9))) == [expected] * 8


def test_a_fork_during_other_threads_calls_works_and_shares_no_memory(backend):
    tok, work = zoo.tokenizer("gpt2", backend), texts.udhr_texts(4000)
    expected = [reference_of("gpt2").encode(text).ids for text in work]
    stop = threading.Event()

    def agrees(order):
        singly = [tok.encode(text) for text in work[::order]]
        return singly == tok.encode_batch(work[::order], threads=2) == expected[::order]

    def keep_busy():
        while agrees(1):
            if stop.is_set():
                return True
        return False

    def child():
        assert all(agrees(-1) for _ in range(5))
        assert Tokenizer.default(backend=backend).encode("Hello world") == [15496, 995]

    assert agrees(1)
    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(120)
        stop.set()
    assert process.exitcode == 0
    assert busy.result()


def test_a_tokenizer_pickles_as_its_bytes(backend):
    tok = opened("gpt2", backend)
    pickled = pickle.dumps(tok)
    assert len(pickled) < len(tok.to_bytes()) + 300
    for twin in (pickle.loads(pickled), copy.deepcopy(tok)):
        assert (twin.backend, twin.encode("Hello world")) == (backend, [15496, 995])


def test_an_error_survives_the_way_back_from_a_worker():
    with pytest.raises(TokError) as caught:
        opened("gpt2", "native").encode(b"\xff")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_changing_the_source_of_an_open_tokenizer_does_no_harm(backend, tmp_path):
    path = shutil.copy(zoo.tok_path("gpt2"), tmp_path)
    data = bytearray(zoo.tok_path("gpt2").read_bytes())
    tokenizers = [Tokenizer.from_file(path, backend=backend), Tokenizer.from_bytes(data, backend=backend)]
    open(path, "wb").close()
    data[:] = bytes(len(data))
    for tok in tokenizers:
        assert tok.decode(tok.encode("Hello world<|endoftext|>")) == "Hello world<|endoftext|>"


def test_a_stream_keeps_its_tokenizer_alive(backend):
    assert Tokenizer.default(backend=backend).decode_stream([15496]).step(995) == " world"


def test_an_object_may_outlive_its_tokenizer_and_its_library(tmp_path):
    program = """if True:
        import gc, sys
        from dottok import Tokenizer
        from dottok.engine.core import Core
        from dottok.lib import abi

        core = Core(Tokenizer.default().to_bytes(), module=sys.argv[1])
        handle = core.call(abi.CALL_MATCHER_NEW, lambda reply: reply.handle, text=b'{"regex": "a"}')
        del core
        gc.collect()
        del handle
    """
    library = shutil.copy(bundled.NATIVE_LIBRARY, tmp_path)
    assert subprocess.run([sys.executable, "-c", program, library]).returncode == 0
