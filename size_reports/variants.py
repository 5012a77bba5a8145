"""The builds and files that the report has a row for, and their budgets."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from benchmarks import downloads
from dottok.building import zig

from . import npm

NATIVE_TARGET = "linux-x86-64"  # Not this machine's own, so that the report is the same everywhere.

#: What the byte-level and SentencePiece-style BPE models need.
BPE_MODELS = (
    *("bpe", "bpe_chars", "added_tokens", "added_edges", "scan_gpt2", "scan_cl100k", "scan_o200k", "scan_deepseek"),
    *("split_classes", "split", "replace", "prepend", "strip", "decoder_steps", "byte_fallback", "decode", "names"),
    *("simd", "fast"),
)

#: The most bytes, by row and then by "raw" or "gzip".
BUDGETS = {
    "wasm/everything-but-chat": {"gzip": 46_000},
    "wasm/chat-module": {"gzip": 24_000},
    "wasm/constraints-module": {"gzip": 24_000},
    "wasm/bpe-models": {"gzip": 26_600},
    "wasm/preset/llama3": {"gzip": 12_500},
    "wasm/preset/bert-uncased": {"gzip": 13_880},
    **{f"platform/{name}": {"gzip": 74_000} for name in ("android-arm64", "ios", "linux-arm64", "macos-arm64")},
    "platform/android-armv7": {"gzip": 68_400},
    **npm.BUDGETS,
    "tok/gpt2": {"raw": 213_600, "gzip": 169_700},
    "tok/llama3": {"raw": 816_200, "gzip": 476_800},
    "tok/deepseek-v4": {"raw": 843_200, "gzip": 462_800},
    "tok/gpt-oss": {"raw": 1_238_800, "gzip": 748_500},
    "tok/gemma3": {"raw": 1_663_700, "gzip": 1_033_400},
    "tok/qwen3": {"gzip": 564_500},
    "tok/bert-uncased": {"gzip": 120_000},
    "tok/mbert": {"gzip": 463_800},
    "tok/roberta": {"gzip": 260_000},
    "tok/t5": {"gzip": 190_000},
    "tok/xlm-roberta": {"gzip": 1_340_500},
}

#: Budgets that are not met, with the most gzipped bytes that each row may have until it is. docs/size.md says why.
MISSED = {
    "wasm/everything-but-chat": 47_000,
    "wasm/chat-module": 27_000,
    "wasm/everything": 48_400,  # Of what it adds.
    "platform/android-arm64": 79_800,
    "platform/ios": 85_800,
    "platform/linux-arm64": 79_400,
    "platform/macos-arm64": 77_100,
    "npm/default": 53_100,
    "npm/chat": 84_300,
    "npm/constraints": 79_800,
    "npm/transformers": 85_200,
    "npm/no-wasm-chat": 120_000,
}

#: A row, the one that it adds a flag to, and the most gzipped bytes that it may add.
ADDITION_BUDGETS = {"wasm/everything": ("wasm/everything-but-chat", 48_000), **npm.ADDITION_BUDGETS}

#: These flags only extend another, and link nothing without it.
FLAG_BASES = {"regex": "split", "scan_ascii_case": "scan_cl100k", "fast": "bpe"}

ADD_ONS = ("chat", "constraints")
MODELS = (*downloads.MODELS, "mbert", "roberta")
NPM_ROWS = [f"npm/{name}" for name in npm.ROWS]
HOSTS = {"wasm": None, "native": NATIVE_TARGET}


@dataclass(frozen=True)
class Variant:
    features: frozenset[str]
    target: str | None = None  # None for WASM.
    #: The feature whose calls alone the module has.
    add_on: str | None = None


def fixed_variants() -> dict[str, Variant]:
    """All builds but the presets, which depend on what the converter writes."""
    everything = frozenset(zig.all_features())
    feature_sets = {
        "floor": frozenset[str](),
        **{f"flag/{name}": frozenset([name, FLAG_BASES.get(name, name)]) for name in zig.all_features()},
        "bpe-models": frozenset(BPE_MODELS),
        "everything-but-simd": everything - {"simd"},
        "everything-but-chat": everything - {*ADD_ONS},
        "everything": everything,
    }
    return {
        **{
            f"{host}/{name}": Variant(features, target)
            for host, target in HOSTS.items()
            for name, features in feature_sets.items()
        },
        **{f"wasm/{name}-module": Variant(frozenset([name, "simd"]), add_on=name) for name in ADD_ONS},
        **{f"platform/{name}": Variant(everything - {*ADD_ONS}, name) for name in zig.platforms()},
        **{f"platform-everything/{name}": Variant(everything, name) for name in zig.platforms()},
    }


def rows_of(model: str) -> list[str]:
    return [*(f"{host}/preset/{model}" for host in HOSTS), f"tok/{model}"]


def floor_of(name: str) -> str | None:
    """A flag's row costs what it adds to the floor or to its base, so that growth is blamed on the flag that grew."""
    host, _, flag = name.partition("/flag/")
    if flag in FLAG_BASES:
        return f"{host}/flag/{FLAG_BASES[flag]}"
    return f"{host}/floor" if flag else None


def select(patterns: Sequence[str]) -> list[str]:
    """The rows that match or lie under a pattern, or else those with a budget, and what they are measured against."""
    names = [*fixed_variants(), *NPM_ROWS, *(name for model in MODELS for name in rows_of(model))]
    groups = list(dict.fromkeys(name.partition("/")[0] for name in names))
    chosen: set[str] = set()
    for pattern in patterns or [*BUDGETS, *ADDITION_BUDGETS]:
        found = [name for name in names if fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern.rstrip('/')}/*")]
        if not found:
            raise LookupError(pattern)
        chosen.update(found, (ADDITION_BUDGETS[name][0] for name in found if name in ADDITION_BUDGETS))
        while found := [floor for floor in map(floor_of, found) if floor]:
            chosen.update(found)
    return sorted(filter(chosen.__contains__, names), key=lambda name: groups.index(name.partition("/")[0]))
