import threading
from functools import cache

import numpy as np
import pytest

from dottok import TokError
from dottok.calls import batches
from support import texts
from support.samples import opened, reference_of
from support.sweeps import models


@cache
def documents():
    return ["", *texts.udhr_texts(), "", "", *texts.hard_texts(), "long " * 30_000, ""]


@pytest.mark.parametrize("name", models(["llama3", "bert-uncased"], rest=pytest.mark.slow))
@pytest.mark.parametrize("special", [True, False])
def test_batches_equal_the_references_on_any_number_of_threads(name, special, backend):
    tok = opened(name, backend)
    expected = [row.ids for row in reference_of(name).encode_batch_fast(documents(), add_special_tokens=special)]
    for threads in (None, 1, 3):
        assert tok.encode_batch(iter(documents()), threads=threads, add_special_tokens=special) == expected
        ids, starts = tok.encode_batch_to_numpy(documents(), threads=threads, add_special_tokens=special)
        assert (ids.dtype, starts.dtype, starts[0], starts[-1]) == (np.uint32, np.int64, 0, len(ids))
        assert [row.tolist() for row in np.split(ids, starts[1:-1])] == expected


def test_far_more_ids_than_characters(backend):
    ids, starts = opened("gpt2", backend).encode_batch_to_numpy(["𓀀" * 50_000] * 6, threads=2)
    assert ids.tolist() == reference_of("gpt2").encode("𓀀").ids * 300_000
    assert starts.tolist() == [n * len(ids) // 6 for n in range(7)]


def test_an_empty_batch(backend):
    tok = opened("gpt2", backend)
    assert tok.encode_batch([]) == []
    assert [array.tolist() for array in tok.encode_batch_to_numpy([])] == [[], [0]]


def test_the_first_bad_text_is_named_and_no_thread_is_left(backend):
    texts = [b"fine " * 1000] * 100
    texts[40] = texts[90] = b"ab\xff"
    before = threading.active_count()
    with pytest.raises(TokError, match=r"text 40 .* offset 2\b"):
        opened("gpt2", backend).encode_batch(texts, threads=4)
    assert threading.active_count() == before


def test_a_character_cut_between_two_texts_is_invalid(backend):
    with pytest.raises(TokError, match=r"text 0 .* offset 1\b"):
        opened("gpt2", backend).encode_batch([b"a\xc3", b"\xa9"])


def test_the_work_is_spread_over_the_threads_asked_for(monkeypatch):
    together = threading.Barrier(3, timeout=60)
    pack = batches.PackedTexts
    monkeypatch.setattr(batches, "PackedTexts", lambda *texts, **form: (together.wait(), pack(*texts, **form))[1])
    assert len(opened("gpt2", "native").encode_batch(["word " * 100_000] * 3, threads=3)) == 3


def test_bad_arguments():
    tok = opened("gpt2", "native")
    with pytest.raises(TypeError, match="texts must be a list"):
        tok.encode_batch("one text")
    with pytest.raises(TokError, match="threads"):
        tok.encode_batch(["a"], threads=0)
