"""What a page downloads with each JS peer: its minified code and its vocabulary, gzipped."""

import gzip
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .cache import cached_json
from .peers import ESBUILD, JS_PEERS, OURS_WASM, WASM_LOADER, CannotRunError, Peer, environment, tool_path
from .results import Cell
from .runner import Options, wanted
from .vocabularies import vocabulary

MODELS = ("gpt2", "llama3", "gpt-oss", "deepseek-v4", "qwen3", "gemma3", "bert-uncased", "t5", "xlm-roberta")

# Each peer's smallest build.
CODE = {
    "gpt-tokenizer": ["esm/GptEncoding.js"],
    "tiktoken-lite": ["lite/tiktoken_bg.js", "lite/tiktoken_bg.wasm"],
    "kitoken": ["dist/minimal_bg.js", "dist/minimal_bg.wasm"],
    "web-tokenizers": ["lib/index.js"],
    "tokenizers-js": ["dist/tokenizers.mjs"],
}


def gzipped_bytes(path: Path) -> int:
    data = path.read_bytes()
    if path.suffix == ".json":
        data = json.dumps(json.loads(data), ensure_ascii=False, separators=(",", ":")).encode()
    elif path.suffix in (".js", ".mjs"):
        flags = ["--bundle", "--minify", "--format=esm", "--charset=utf8", "--packages=external", "--log-level=error"]
        data = subprocess.check_output([tool_path(ESBUILD), path, *flags])
    return len(gzip.compress(data, 9))


def peer_bytes(peer: Peer, model: str) -> tuple[int, int]:
    package = environment(peer) / "node_modules" / peer.package
    source = vocabulary(peer, model)
    words = package / "esm" / "bpeRanks" / f"{source}.js" if peer.vocabulary == "built-in" else Path(source)

    def size(path: Path) -> int:
        return int(cached_json("gzipped", path, lambda: gzipped_bytes(path)))

    return sum(size(package / name) for name in CODE[peer.name]), size(words)


def run_downloads(options: Options) -> Iterator[list[Cell]]:
    """Figures are in KB. dottok's module and .tok are in the size report, so only its loader is measured here."""
    for model in MODELS:
        if not wanted(model, options.models):
            continue
        cells = [Cell("download", model, "loader", OURS_WASM.name, gzipped_bytes(WASM_LOADER) / 1000)]
        for peer in JS_PEERS:
            try:
                sizes = zip(("code", "vocabulary"), peer_bytes(peer, model), strict=True)
                cells += [Cell("download", model, part, peer.name, size / 1000) for part, size in sizes]
            except CannotRunError as error:
                cells.append(Cell("download", model, "vocabulary", peer.name, error=str(error)))
        yield cells
