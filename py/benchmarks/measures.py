"""What is measured: on which models and documents, against whom, and how an answer becomes a figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .documents import cut, spread
from .peers import (
    FASTOKENS,
    GIGATOKEN,
    GPT_TOKENIZER,
    KITOKEN,
    OURS,
    OURS_PRESET,
    OURS_TWO_THREADS,
    OURS_WASM,
    OURS_WASMTIME,
    OURS_WASMTIME_FIRST,
    OURS_WORKERD,
    REFERENCE,
    TIKTOKEN,
    TIKTOKEN_JS,
    TOKENIZERS_1,
    TOKENIZERS_JS,
    TOKIE,
    Peer,
)

LARGE_BPE_MODELS = ("llama3", "gpt-oss", "deepseek-v4", "gemma3")
GRID_MODELS = ("gpt2", *LARGE_BPE_MODELS, "bert-uncased", "xlm-roberta")
SHOWCASE = "llama3"  # For the measures that are taken on one model.
LONG_BYTES, NODE_BYTES = 32_768, 4096  # Of a document.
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
    return {WHOLE: [document for text in texts.values() for document in cut(text, LONG_BYTES)]}


def first_megabytes(texts: Texts) -> Documents:
    return {name: cut(text, LONG_BYTES)[: round(1e6 / LONG_BYTES)] for name, text in texts.items()}


def first_text(_: Texts) -> Documents:
    return {WHOLE: [FIRST_TEXT]}


@dataclass(frozen=True)
class Measure:
    name: str
    about: str
    task: str
    unit: str
    documents: Callable[[Texts], Documents]
    peers: dict[str, Sequence[Peer]]  # By model.
    ours: Peer = OURS
    cold: bool = False  # Whether each text needs a process of its own.
    #: Whether the opponent is the best of all peers. `peers` then has those that come within 1.3 times of it on some
    #: text, which `--all-peers` finds out.
    screened: bool = False
    cores: int = 1
    rounds: int = 3
    #: A measure that is taken in the same processes, after this one.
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


LONG, SHORT, IN_NODE = each_text(LONG_BYTES), each_text(100, 2000), each_text(NODE_BYTES)
STEPS, DECODED = each_text(4096, 4), each_text(LONG_BYTES, 24)
_ENCODERS = (
    against(GRID_MODELS, [FASTOKENS, GIGATOKEN, TOKENIZERS_1])
    | against(["gemma3"], [GIGATOKEN, TOKENIZERS_1])
    | against(["bert-uncased", "xlm-roberta"], [TOKIE, TOKENIZERS_1])
)
_DECODERS = (
    against(GRID_MODELS, [GIGATOKEN, TOKIE])
    | against(["gpt-oss"], [GIGATOKEN, TOKIE, TIKTOKEN])
    | against(["bert-uncased", "xlm-roberta"], [TOKIE])
)
_STARTERS = against(GRID_MODELS, [TOKIE]) | against(["bert-uncased"], [TOKIE, TOKENIZERS_1])
_JS_ENCODERS = against(GRID_MODELS, [KITOKEN]) | {
    "gpt2": [GPT_TOKENIZER, TIKTOKEN_JS, KITOKEN],
    "llama3": [TIKTOKEN_JS, KITOKEN],
    "gpt-oss": [GPT_TOKENIZER, TIKTOKEN_JS],
    "bert-uncased": [KITOKEN, TOKENIZERS_JS],
}
_JS_STARTERS = against(LARGE_BPE_MODELS, [KITOKEN]) | {
    "llama3": [TIKTOKEN_JS, KITOKEN],
    "gpt-oss": [GPT_TOKENIZER],
    "deepseek-v4": [KITOKEN, TOKENIZERS_JS],
}
_NATIVE, _NATIVE_ON_SHOWCASE = against(GRID_MODELS, [OURS]), against([SHOWCASE], [OURS])

SECOND_PASS = Measure("second-pass", "Native encoding, the same documents again", "encode", "MB/s", LONG, _ENCODERS)
# fmt: off
MEASURES = {measure.name: measure for measure in (
    Measure("encode", "Native encoding, cold, in documents of 32 KB",
            "encode", "MB/s", LONG, _ENCODERS, cold=True, screened=True, sequel=SECOND_PASS),
    Measure("node", "Encoding in Node, cold, in documents of 4 KB",
            "encode", "MB/s", IN_NODE, _JS_ENCODERS, OURS_WASM, cold=True, screened=True),
    Measure("node-preset", "The same with the module from `dottok build --for`, beside the one with every feature",
            "encode", "MB/s", IN_NODE, against([SHOWCASE], [OURS_WASM]), OURS_PRESET, cold=True, rounds=1),
    Measure("first-megabyte", "From the file to the ids of a first 1 MB",
            "first_ids", "ms", first_megabytes, _STARTERS, cold=True, screened=True),
    Measure("load", "From the file to first ids",
            "first_ids", "ms", first_text, against(GRID_MODELS, [TOKIE]), rounds=5),
    Measure("node-load", "The same in Node, with the compilation of any WASM module",
            "first_ids", "ms", first_text, _JS_STARTERS, OURS_WASM, screened=True),
    Measure("workerd-load", "A worker's first request in workerd, which opens the tokenizer",
            "first_ids", "ms", first_text, against(LARGE_BPE_MODELS, []), OURS_WORKERD, rounds=5),
    Measure("chat-memory", "Memory after one chat turn",
            "chat_turn", "MB", first_text, against(["llama3", "gemma3"], []), rounds=1),
    Measure("memory", "Memory after encoding all the texts",
            "memory", "MB", all_texts, against(GRID_MODELS, []), rounds=1),
    Measure("call", "A call with 100 bytes",
            "call", "µs", SHORT, against(GRID_MODELS, [TOKENIZERS_1])),
    Measure("decode", "Decoding to a `str`, in documents of 32 KB",
            "decode", "MB/s", DECODED, _DECODERS, screened=True),
    Measure("step", "One id of a stream",
            "step", "µs", STEPS, against(GRID_MODELS, [REFERENCE])),
    Measure("batch", "All the texts in one batch on two threads, beside one thread",
            "batch", "MB/s", all_texts, _NATIVE, OURS_TWO_THREADS, cores=2),
    Measure("wasmtime", "Encoding under wasmtime, beside the native library",
            "encode", "MB/s", LONG, _NATIVE, OURS_WASMTIME),
    Measure("wasmtime-call", "A call with 100 bytes under wasmtime",
            "call", "µs", SHORT, _NATIVE_ON_SHOWCASE, OURS_WASMTIME),
    Measure("wasmtime-step", "One id of a stream under wasmtime",
            "step", "µs", STEPS, _NATIVE_ON_SHOWCASE, OURS_WASMTIME),
    Measure("wasmtime-load", "Opening under wasmtime, beside the first time, when the module is compiled",
            "first_ids", "ms", first_text, against(["gpt2"], [OURS_WASMTIME_FIRST]), OURS_WASMTIME, rounds=1),
)}
# fmt: on
WITH_SEQUELS = {stage.name: stage for measure in MEASURES.values() for stage in (measure, measure.sequel) if stage}
