"""A model's tokenizer in the format that each library loads fastest."""

import base64
import functools
import json
from pathlib import Path

from dottok.building import preset, zig
from dottok.format.alphabets import bytes_to_chars
from support import zoo

from .cache import cached_file
from .peers import OURS, CannotRunError, Peer
from .processes import run_alone

GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
RANKED_MODELS = ("gpt2", "llama3", "gpt-oss")  # Byte-level, with one regex and no normalizer.
BUILT_IN_ENCODINGS = {"gpt2": "r50k_base", "gpt-oss": "o200k_base"}


@functools.cache
def source_path(model: str) -> Path:
    return Path(zoo.source_path(model))


@functools.cache
def preset_module(model: str) -> Path:
    module = zig.compile_core(preset([zoo.tok_path(model).read_bytes()]))
    return cached_file("modules", module, lambda path: path.write_bytes(module), ".wasm")


def write_ranks(source: Path, output: Path) -> None:
    """In the compact JSON form that tiktoken's npm package ships."""
    document = json.loads(source.read_bytes())
    byte_of = {bytes_to_chars(bytes([byte])): byte for byte in range(256)}
    names = sorted(document["model"]["vocab"], key=document["model"]["vocab"].get)
    tokens = (base64.b64encode(bytes(byte_of[char] for char in name)).decode() for name in names)
    steps = document["pre_tokenizer"].get("pretokenizers")
    pattern = steps[0]["pattern"]["Regex"] if steps else GPT2_PATTERN
    output.write_text(json.dumps({"pat_str": pattern, "bpe_ranks": "! 0 " + " ".join(tokens)}))


@functools.cache
def vocabulary(peer: Peer, model: str, checkout: Path | None = None) -> str:
    """What the peer's loader takes: a path, or the name of a vocabulary that it has built in.

    Another `checkout` of dottok converts the model for itself.
    """
    source, key = source_path(model), (model, checkout or peer.title)

    def saved_by(saver: Peer, suffix: str) -> Path:
        job = {"task": "save", "file": source, "checkout": checkout}
        return cached_file("vocabularies", key, lambda output: run_alone(saver, job | {"output": output}), suffix)

    match peer.vocabulary:
        case "tok":
            path = saved_by(OURS, ".tok") if checkout else zoo.tok_path(model)
        case "json":
            path = source
        case "tkz":
            path = saved_by(peer, ".tkz")
        case "kit":
            path = saved_by(peer, ".kit")
        case "ranks" if model in RANKED_MODELS:
            path = cached_file("vocabularies", model, lambda output: write_ranks(source, output), ".json")
        case "built-in" if model in BUILT_IN_ENCODINGS:
            return BUILT_IN_ENCODINGS[model]
        case _:
            raise CannotRunError("no such model")
    return str(path)
