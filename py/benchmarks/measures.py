"""What is measured: on which models and documents, against whom, and how an answer becomes a figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .documents import cut, spread
from .peers import JS_PEERS, NATIVE_PEERS, OURS, OURS_PRESET, OURS_WASM, REFERENCE, TOKENIZERS_1, TOKIE, Peer

BPE_MODELS = ("gpt2", "llama3", "gpt-oss", "deepseek-v4", "gemma3")
GRID_MODELS = (*BPE_MODELS, "bert-uncased", "xlm-roberta")
LARGE_MODELS = ("llama3", "gpt-oss", "deepseek-v4", "gemma3", "xlm-roberta")  # Over 100,000 tokens.
SHOWCASE = "llama3"  # Every peer is measured on it, not only those that a target names.
FIRST_TEXT = b"Hello world"
WHOLE = "all"  # In place of a text's name, where a figure is not about one text.
THREAD_COUNTS = ("one thread", "two threads")  # In place of texts' names, for a batch.

Texts = dict[str, bytes]
Documents = dict[str, list[bytes]]


def each_text(size_bytes: int, count: int | None = None) -> Callable[[Texts], Documents]:
    def documents(texts: Texts) -> Documents:
        pieces = {name: cut(text, size_bytes) for name, text in texts.items()}
        return {name: spread(pieces[name], count or len(pieces[name])) for name in pieces}

    return documents


def all_texts(texts: Texts) -> Documents:
    return {WHOLE: [document for text in texts.values() for document in cut(text, 32_768)]}


def for_each_thread_count(texts: Texts) -> Documents:
    return dict.fromkeys(THREAD_COUNTS, all_texts(texts)[WHOLE])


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
    close_lead: float = 0  # Under this lead, noise alone could decide a target, so the cell gets a rematch.

    def figure(self, answer: dict[str, Any], documents: list[bytes]) -> float:
        done = documents[: len(answer["digests"])]
        figures: dict[str, float] = {
            "MB/s": sum(map(len, done)) / 1e6 / answer["seconds"],
            "ms": answer["seconds"] * 1e3,
            "µs": answer["seconds"] * 1e6 / len(done),
            "MB": answer.get("memory_bytes", 0) / 1e6,
        }
        return figures[self.unit]

    def lead(self, figure: float, other: float) -> float:
        """How many times better `figure` is than `other`."""
        return figure / other if self.unit == "MB/s" else other / figure


def against(models: Sequence[str], peers: Sequence[Peer]) -> dict[str, Sequence[Peer]]:
    return dict.fromkeys(models, peers)


ALL_ON_SHOWCASE = against([SHOWCASE], NATIVE_PEERS)
MEASURES = {
    measure.name: measure
    for measure in (
        Measure(
            "encode",
            "encode",
            "MB/s",
            each_text(32_768),
            against(GRID_MODELS, NATIVE_PEERS) | against(["t5", "qwen3"], [TOKENIZERS_1]),
            cold=True,
            screened=True,
            close_lead=1.7,
        ),
        Measure(
            "node",
            "encode",
            "MB/s",
            each_text(4096),
            against(GRID_MODELS, JS_PEERS),
            OURS_WASM,
            True,
            screened=True,
            close_lead=8,
        ),
        Measure("node-preset", "encode", "MB/s", each_text(4096), against(GRID_MODELS, []), OURS_PRESET, True),
        Measure("load", "first_ids", "ms", first_text, against(GRID_MODELS, [TOKIE, TOKENIZERS_1]) | ALL_ON_SHOWCASE),
        Measure("node-load", "first_ids", "ms", first_text, against(LARGE_MODELS, JS_PEERS), OURS_WASM, screened=True),
        Measure(
            "memory",
            "memory",
            "MB",
            all_texts,
            against(GRID_MODELS, []) | against([SHOWCASE], [peer for peer in NATIVE_PEERS if peer != REFERENCE]),
        ),
        Measure(
            "call",
            "call",
            "µs",
            each_text(100, 2000),
            against(GRID_MODELS, [TOKENIZERS_1]) | ALL_ON_SHOWCASE,
            close_lead=1.5,
        ),
        Measure(
            "decode",
            "decode",
            "MB/s",
            each_text(32_768, 24),
            against(GRID_MODELS, NATIVE_PEERS),
            screened=True,
            close_lead=2.2,
        ),
        Measure("batch", "batch", "MB/s", for_each_thread_count, against(GRID_MODELS, []), cores=2),
    )
}
