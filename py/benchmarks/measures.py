"""What is measured: on which models and documents, against whom, and how an answer becomes a figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .documents import cut, spread
from .peers import (
    JS_PEERS,
    NATIVE_PEERS,
    OURS,
    OURS_CACHED,
    OURS_PRESET,
    OURS_TWO_THREADS,
    OURS_WASM,
    OURS_WASMTIME,
    OURS_WASMTIME_FIRST,
    REFERENCE,
    RELEASED,
    RELEASED_WASM,
    TOKENIZERS_1,
    TOKIE,
    Peer,
)

BPE_MODELS = ("gpt2", "llama3", "gpt-oss", "deepseek-v4", "gemma3")
GRID_MODELS = (*BPE_MODELS, "bert-uncased", "xlm-roberta")
LARGE_MODELS = ("llama3", "gpt-oss", "deepseek-v4", "gemma3", "xlm-roberta")  # Over 100,000 tokens.
SHOWCASE = "llama3"  # Every peer is measured on it, not only those that a target names.
FIRST_TEXT = b"Hello world"
WHOLE = "all"  # In place of a text's name, where a figure is not about one text.

Texts = dict[str, bytes]
Documents = dict[str, list[bytes]]


def each_text(size_bytes: int, count: int | None = None) -> Callable[[Texts], Documents]:
    def documents(texts: Texts) -> Documents:
        pieces = {name: cut(text, size_bytes) for name, text in texts.items()}
        return {name: spread(pieces[name], count or len(pieces[name])) for name in pieces}

    return documents


def all_texts(texts: Texts) -> Documents:
    return {WHOLE: [document for text in texts.values() for document in cut(text, 32_768)]}


def first_text(_: Texts) -> Documents:
    return {WHOLE: [FIRST_TEXT]}


@dataclass(frozen=True)
class Measure:
    name: str
    task: str
    unit: str
    documents: Callable[[Texts], Documents]
    peers: dict[str, Sequence[Peer]]  # By model.
    ours: Peer = OURS
    cold: bool = False  # Whether each text needs a process of its own.
    screened: bool = False  # Whether a peer that was far behind the best of them is left out of later runs.
    cores: int = 1
    rounds: int = 5
    #: A measure that is taken in the same processes, after this one, with another entrant as ours.
    sequel: "Measure | None" = None

    def figure(self, answer: dict[str, Any], documents: list[bytes]) -> float:
        done = documents[: len(answer["digests"])]
        figures: dict[str, float] = {
            "MB/s": sum(map(len, done)) / 1e6 / answer["seconds"],
            "ms": answer["seconds"] * 1e3,
            "µs": answer["seconds"] * 1e6 / answer.get("calls", len(done)),
            "MB": answer.get("memory_bytes", 0) / 1e6,
        }
        return figures[self.unit]

    def lead(self, figure: float, other: float) -> float:
        """How many times better `figure` is than `other`."""
        return figure / other if self.unit == "MB/s" else other / figure


def against(models: Sequence[str], peers: Sequence[Peer]) -> dict[str, Sequence[Peer]]:
    return dict.fromkeys(models, peers)


ALL_ON_SHOWCASE = against([SHOWCASE], NATIVE_PEERS)
LONG, SHORT, IN_NODE = each_text(32_768), each_text(100, 2000), each_text(4096)
STEPS = each_text(4096, 4)
SECOND_PASS = Measure("second-pass", "encode", "MB/s", LONG, against(GRID_MODELS, NATIVE_PEERS), OURS_CACHED)
_ENCODE_PEERS = against(GRID_MODELS, NATIVE_PEERS) | against(["t5", "qwen3"], [TOKENIZERS_1])
_MEMORY_PEERS = against(GRID_MODELS, []) | against([SHOWCASE], [peer for peer in NATIVE_PEERS if peer != REFERENCE])
_NATIVE = against(GRID_MODELS, [OURS])
MEASURES = {
    measure.name: measure
    for measure in (
        Measure("encode", "encode", "MB/s", LONG, _ENCODE_PEERS, cold=True, screened=True, sequel=SECOND_PASS),
        Measure("node", "encode", "MB/s", IN_NODE, against(GRID_MODELS, JS_PEERS), OURS_WASM, True, screened=True),
        Measure(
            "node-preset", "encode", "MB/s", IN_NODE, against(GRID_MODELS, [OURS_WASM]), OURS_PRESET, True, rounds=1
        ),
        Measure("load", "first_ids", "ms", first_text, against(GRID_MODELS, [TOKIE, TOKENIZERS_1]) | ALL_ON_SHOWCASE),
        Measure("node-load", "first_ids", "ms", first_text, against(LARGE_MODELS, JS_PEERS), OURS_WASM, screened=True),
        Measure("memory", "memory", "MB", all_texts, _MEMORY_PEERS, rounds=1),
        Measure("call", "call", "µs", SHORT, against(GRID_MODELS, [TOKENIZERS_1]) | ALL_ON_SHOWCASE),
        Measure("decode", "decode", "MB/s", each_text(32_768, 24), against(GRID_MODELS, NATIVE_PEERS), screened=True),
        Measure("step", "step", "µs", STEPS, against(GRID_MODELS, [REFERENCE])),
        Measure("batch", "batch", "MB/s", all_texts, _NATIVE, OURS_TWO_THREADS, cores=2),
        Measure("wasmtime", "encode", "MB/s", LONG, _NATIVE, OURS_WASMTIME),
        Measure("wasmtime-call", "call", "µs", SHORT, _NATIVE, OURS_WASMTIME),
        Measure("wasmtime-step", "step", "µs", STEPS, _NATIVE, OURS_WASMTIME),
        Measure(
            "wasmtime-load", "first_ids", "ms", first_text, against(["gpt2"], [OURS_WASMTIME_FIRST]), OURS_WASMTIME
        ),
        Measure("released", "encode", "MB/s", LONG, against(GRID_MODELS, [RELEASED]), cold=True),
        Measure("released-node", "encode", "MB/s", IN_NODE, against(GRID_MODELS, [RELEASED_WASM]), OURS_WASM, True),
        Measure("released-load", "first_ids", "ms", first_text, against(GRID_MODELS, [RELEASED])),
    )
}
WITH_SEQUELS = MEASURES | {SECOND_PASS.name: SECOND_PASS}
