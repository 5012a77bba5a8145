"""An exception from a signal's handler, at any line of any call, leaves the tokenizer right."""

import gc
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

import dottok
from support import zoo
from support.sweeps import sampled

PACKAGE = str(Path(dottok.__file__).parent)
TEXT = "Ctrl-C can come at any moment, même ici, 或者这里. "
LONG = TEXT * 40 + "a" * 3000

CALLS = {
    "encode": lambda tok: tok.encode(TEXT),
    "pair": lambda tok: tok.encode(LONG, LONG),
    "offsets": lambda tok: tok.encode_with_offsets(LONG),
    "count": lambda tok: tok.count(LONG),
    "batch": lambda tok: tok.encode_batch([LONG, TEXT], threads=1),
    "decode": lambda tok: tok.decode([15496, 995] * 900),
    "stream": lambda tok: tok.decode_stream([15496]).step(995),
}


def interrupted(call, line_count):
    """Whether the call got as far as its interrupt."""
    lines = count()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        if event == "line" and next(lines) == line_count:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.parametrize("backend", sampled(["native", "wasm"], "native"))
@pytest.mark.parametrize("name", CALLS)
def test_at_every_line(name, backend):
    reference = zoo.reference("gpt2")
    short, long = reference.encode(TEXT).ids, reference.encode(LONG)
    tok = dottok.Tokenizer.default(backend=backend)
    for line_count in count():
        # An interrupt inside a handler can leave its thread handling that exception for good.
        with ThreadPoolExecutor(1) as thread:
            if not thread.submit(interrupted, lambda: CALLS[name](tok), line_count).result():
                break
        assert tok.encode(TEXT, "") == tok.encode(TEXT) == short, line_count
        assert tok.encode(LONG) == long.ids, line_count
        assert tok.encode_with_offsets(TEXT * 8)[0] == reference.encode(TEXT * 8).ids, line_count
    assert line_count > 5


def test_a_tokenizer_in_a_garbage_cycle_is_collected(backend):
    """A traceback makes such a cycle."""
    tok = dottok.Tokenizer.default(backend=backend)
    cycle = [tok, *(call(tok) for call in CALLS.values())]
    cycle.append(cycle)
    alive = weakref.ref(tok)
    del tok, cycle
    gc.collect()
    assert alive() is None


def test_an_error_that_is_kept_in_a_cycle_can_be_collected():
    script = """if True:
        import gc, dottok
        def turn():
            try:
                dottok.Tokenizer.default().prepare_chat([{"role": "user", "content": "Hi"}])
            except dottok.TokError as error:
                kept = error
        turn()
        gc.collect()
    """
    subprocess.run([sys.executable, "-c", script], check=True)
