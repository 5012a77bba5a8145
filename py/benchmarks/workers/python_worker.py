"""Does one job with one Python library: takes the job as JSON in its argument, and prints its answers as JSON.

A job's `inputs` are files of documents, each followed by a NUL. A task first yields READY. Each line of standard input
then starts the turn for the next input, and gives the seconds after which that may be cut short.
"""

import ctypes
import gc
import hashlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

if not __package__:  # Run by path, in a peer's environment.
    sys.path[0] = str(Path(__file__).parents[1])
    __package__ = "workers"

from .adapters import ADAPTERS, Loaded, Loader, dottok_in_workerd

Job = dict[str, Any]
Answer = dict[str, Any]

READY: Answer = {}
QUESTION = "Could you explain how a tokenizer turns text into numbers, and why a model needs one? Keep it short."
ANSWER = "It cuts the text into pieces from a fixed vocabulary, and gives each piece's number. Models read only those. "


def read_documents(path: str) -> list[str]:
    return Path(path).read_bytes().decode().split("\0")[:-1]


def digest(output: Any) -> str:
    data = output.encode() if isinstance(output, str) else np.asarray(output, np.uint32).tobytes()
    return hashlib.sha1(data).hexdigest()[:8]


def clock(job: Job) -> Callable[[], float]:
    return time.process_time if job["cpu_time"] else time.perf_counter


def status_bytes(field: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1024


def resident_bytes() -> int:
    """Without what malloc keeps of freed inputs and outputs."""
    ctypes.CDLL(None).malloc_trim(0)
    return status_bytes("VmRSS")


def time_each(job: Job, call: Callable[[Any], Any], items: Iterable[Any]) -> Answer:
    """Outputs are dropped as they come, as an app would drop them; checking them is not timed."""
    now, seconds, digests = clock(job), 0.0, []
    for item in items:
        start = now()
        output = call(item)
        seconds += now() - start
        digests.append(digest(output))
        if seconds > job["seconds_max"]:
            break
    return {"seconds": seconds, "digests": digests}


def after_filler(job: Job, load: Loader, *, decodes: bool = False) -> Loaded:
    """Some libraries finish setting up in their first calls, which `first_ids` counts."""
    loaded = load(job["file"])
    for text in read_documents(job["filler"]):
        ids = loaded.encode(text)
        if decodes:
            loaded.decode(ids if loaded.decodes_arrays else np.asarray(ids).tolist())
    return loaded


def encode(job: Job, load: Loader) -> Iterator[Answer]:
    loaded = after_filler(job, load)
    # Each pass has strings of its own: a str keeps its UTF-8 once a library has asked for it.
    passes = [read_documents(path) for path in job["inputs"]]
    yield READY
    for texts in passes:
        yield time_each(job, loaded.encode, texts)


def call(job: Job, load: Loader) -> Iterator[Answer]:
    """The calls are too short to time one by one."""
    encode_text, now = after_filler(job, load).encode, clock(job)
    yield READY
    for path in job["inputs"]:
        texts = read_documents(path)
        start = now()
        for text in texts:
            encode_text(text)
        yield {"seconds": now() - start, "digests": [digest(encode_text(text)) for text in texts]}


def decode(job: Job, load: Loader) -> Iterator[Answer]:
    loaded = after_filler(job, load, decodes=True)
    yield READY
    for path in job["ids"]:
        with np.load(path) as saved:
            rows = [row if loaded.decodes_arrays else row.tolist() for row in saved.values()]
        yield time_each(job, loaded.decode, rows)


def step(job: Job, load: Loader) -> Iterator[Answer]:
    """A stream for each document, fed one id at a time."""
    new_step, now = after_filler(job, load, decodes=True).new_step, clock(job)
    assert new_step
    yield READY
    for path in job["ids"]:
        with np.load(path) as saved:
            streams = [(new_step(), row.tolist()) for row in saved.values()]
        start = now()
        pieces = [[feed(id) for id in ids] for feed, ids in streams]
        seconds = now() - start
        digests = [digest("".join(filter(None, row))) for row in pieces]
        yield {"seconds": seconds, "digests": digests, "calls": sum(map(len, pieces))}


def first_ids(job: Job, load: Loader) -> Iterator[Answer]:
    kept: list[Loaded] = []  # Freeing the tokenizer is no part of loading it.

    def load_and_encode(text: str) -> Any:
        if not kept:
            kept.append(load(job["file"]))
        return kept[0].encode(text)

    yield READY
    yield time_each(job, load_and_encode, read_documents(job["inputs"][0]))


def chat_turn(job: Job, load: Loader) -> Iterator[Answer]:
    """A prompt, and a streamed reply of about 250 tokens."""
    (text,) = read_documents(job["inputs"][0])
    digest([0])
    yield READY
    before = resident_bytes()
    tok = load(job["file"]).tokenizer
    prompt = tok.apply_chat_template([{"role": "user", "content": QUESTION}], add_generation_prompt=True)
    stream = tok.decode_stream(prompt)
    assert "".join(map(stream.step, tok.encode(ANSWER * 10, add_special_tokens=False))) == ANSWER * 10
    answer = time_each(job, lambda text: tok.encode(text, add_special_tokens=False), [text])
    yield answer | {"memory_bytes": resident_bytes() - before}


def memory(job: Job, load: Loader) -> Iterator[Answer]:
    """Documents stay bytes until their turn: a str would keep the UTF-8 copy that a library asks of it."""
    documents = Path(job["inputs"][0]).read_bytes().split(b"\0")[:-1]
    digest([0])
    yield READY
    before = resident_bytes()
    loaded = load(job["file"])
    answer = time_each(job, loaded.encode, (document.decode() for document in documents))
    yield answer | {"memory_bytes": resident_bytes() - before}


def batch(job: Job, load: Loader) -> Iterator[Answer]:
    tok, texts = after_filler(job, load).tokenizer, read_documents(job["inputs"][0])
    threads = 2 if job["peer"] == "dottok-two-threads" else 1
    yield READY
    start = time.perf_counter()
    ids, starts = tok.encode_batch_to_numpy(texts, threads=threads, add_special_tokens=False)
    seconds = time.perf_counter() - start
    yield {"seconds": seconds, "digests": [digest(row) for row in np.split(ids, starts[1 : len(texts)])]}


def scale(job: Job, load: Loader) -> Iterator[Answer]:
    """One long document, through the call named by `stage`, with the peak of memory."""
    loaded, (text,) = after_filler(job, load), read_documents(job["inputs"][0])
    yield READY
    if job["stage"] == "decode":
        yield time_each(job, loaded.decode, [loaded.encode(text)])
    elif job["stage"] == "offsets":
        with_offsets = loaded.tokenizer.encode_with_offsets
        yield time_each(job, lambda text: with_offsets(text, add_special_tokens=False)[0], [text])
    else:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before, now = status_bytes("VmRSS"), clock(job)
        start = now()
        ids = loaded.encode(text)
        yield {"seconds": now() - start, "memory_bytes": status_bytes("VmHWM") - before, "digests": [digest(ids)]}


def expect(job: Job, load: Loader) -> Iterator[Answer]:
    """The reference's answers. Where `ids` are named, it saves them there and digests the decoded text."""
    loaded = load(job["file"])
    yield READY
    for index, path in enumerate(job["inputs"]):
        rows = (loaded.encode(text) for text in read_documents(path))
        if job["ids"]:
            lists = list(rows)
            np.savez(job["ids"][index], *(np.array(row, np.uint32) for row in lists))
            rows = (loaded.decode(row) for row in lists)
        yield {"digests": [digest(row) for row in rows]}


def save(job: Job, _: Loader) -> Iterator[Answer]:
    """Writes the library's own format."""
    yield READY
    if job["peer"] == "tokie":
        __import__("tokie").Tokenizer.from_json(job["file"]).save(job["output"])
    else:
        __import__("dottok").convert(Path(job["file"]).parent, job["output"])
    yield {}


if __name__ == "__main__":
    this_job = json.loads(sys.argv[1])
    tasks = (encode, call, decode, step, first_ids, chat_turn, memory, batch, scale, expect, save)
    task = {task.__name__: task for task in tasks}
    loader = dottok_in_workerd(this_job["server"]) if "server" in this_job else ADAPTERS[this_job["peer"]]()
    gc.collect()
    gc.disable()
    for answer in task[this_job["task"]](this_job, loader):
        print(json.dumps(answer), flush=True)
        this_job["seconds_max"] = float(input())
