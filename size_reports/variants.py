"""The builds and files that the report has a row for, and their budgets."""

from dataclasses import dataclass

from dottok.building import preset, zig

NATIVE_TARGET = "linux-x86-64"  # Not this machine's own, so that the report is the same everywhere.

#: What the byte-level and SentencePiece-style BPE models need.
BPE_MODELS = (
    *("bpe", "bpe_chars", "added_tokens", "added_edges", "scan_gpt2", "scan_cl100k", "scan_o200k", "scan_deepseek"),
    *("split_classes", "split", "replace", "prepend", "strip", "decoder_steps", "byte_fallback", "decode", "names"),
    *("simd", "fast"),
)

#: The most bytes, by row and then by "raw" or "gzip".
BUDGETS = {
    "wasm/everything": {"gzip": 40_000},
    "wasm/bpe-models": {"gzip": 24_000},
    "wasm/preset/llama3": {"gzip": 14_000},
    "wasm/preset/bert-uncased": {"gzip": 14_000},
    **{f"platform/{name}": {"gzip": 70_000} for name in ("android-arm64", "ios", "linux-arm64", "macos-arm64")},
    "tok/gpt2": {"raw": 330_000, "gzip": 190_000},
    "tok/llama3": {"raw": 850_000, "gzip": 500_000},
    "tok/deepseek-v4": {"raw": 880_000, "gzip": 500_000},
    "tok/gpt-oss": {"raw": 1_300_000, "gzip": 780_000},
    "tok/gemma3": {"raw": 1_800_000, "gzip": 1_150_000},
    "tok/qwen3": {"gzip": 600_000},
    "tok/bert-uncased": {"gzip": 150_000},
    "tok/t5": {"gzip": 360_000},
    "tok/xlm-roberta": {"gzip": 1_950_000},
}


@dataclass(frozen=True)
class Variant:
    features: frozenset[str]
    target: str | None = None  # None for WASM.


def list_variants(toks: dict[str, bytes]) -> dict[str, Variant]:
    everything = frozenset(zig.all_features())
    feature_sets = {
        "floor": frozenset[str](),
        **{f"flag/{name}": frozenset([name]) for name in zig.all_features()},
        "bpe-models": frozenset(BPE_MODELS),
        "everything-but-simd": everything - {"simd"},
        "everything": everything,
        **{f"preset/{model}": frozenset(preset([tok])) for model, tok in toks.items()},
    }
    return {
        **{f"wasm/{name}": Variant(features) for name, features in feature_sets.items()},
        **{f"native/{name}": Variant(features, NATIVE_TARGET) for name, features in feature_sets.items()},
        **{f"platform/{name}": Variant(everything, name) for name in zig.platforms()},
    }
