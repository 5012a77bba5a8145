"""`dottok build`: the smallest WASM module or native library that serves given files or features."""

import gzip
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dottok.building import checking, zig
from dottok.building.features import parse_features
from dottok.errors import TokError
from dottok.format import Container, Field, Kind, feature_names
from dottok.system import bundled
from dottok.system.atomic import replacing, write_atomically
from dottok.system.outputs import check_replaceable
from dottok.system.progress import progress_bar
from dottok.tokenizer import FilePath, Tokenizer


@dataclass(frozen=True)
class Build:
    output: str
    binary: bytes
    features: Sequence[str]
    checks: Sequence[str]
    header: str | None = None

    def __str__(self) -> str:
        sizes = f"Wrote {self.output}: {len(self.binary):,} bytes, {gzipped_size(self.binary):,} gzipped"
        header = [f"Wrote {self.header}"] if self.header else []
        return "\n".join([sizes, *header, f"Features: {', '.join(self.features) or 'none'}", *self.checks])


def gzipped_size(data: bytes) -> int:
    return len(gzip.compress(data, 9))


def needed_features(tok: bytes, *, decoding: bool = True) -> set[str]:
    record = Container.from_bytes(tok)[Kind.MODEL]
    names = set(feature_names(record[Field.ENCODE_FEATURES]))
    return names | {"decode", *feature_names(record[Field.DECODE_FEATURES])} if decoding else names


def preset(toks: Iterable[bytes]) -> set[str]:
    """What `--for` builds."""
    return {"simd"}.union(*map(needed_features, toks))


def build(
    output: FilePath,
    *,
    files: Sequence[FilePath] = (),
    features: str | None = None,
    target: str | None = None,
    simd: bool = True,
) -> Build:
    """Writes `output` only if the new build agrees with the installed native one. A library's header goes beside it."""
    if not files and features is None:
        raise TokError("say what to build: --for X.tok, --features a,b or --features all")
    if target is not None and target not in zig.platforms() and target != "native" and target.count("-") not in (1, 2):
        raise TokError(f"no target named {target!r}: give a Zig triple, native, or one of {', '.join(zig.platforms())}")
    tokenizers = {os.fspath(path): _open(path) for path in files}
    names = parse_features(features or "")
    if not names and "-" in (features or ""):
        raise TokError(f"--features {features} leaves nothing: a minus takes from what else it names, as in all,-chat")
    if tokenizers:
        names |= preset(tokenizer.to_bytes() for tokenizer in tokenizers.values())
    chosen = [name for name in zig.all_features() if name in names and (simd or name != "simd")]

    if target is not None:
        # Every release's header starts alike.
        check_replaceable(os.path.join(os.path.dirname(output), zig.HEADER.name), zig.HEADER.read_bytes()[:16])
    # The output is opened first, so that a bad path fails before the slow part.
    with replacing(output) as file, progress_bar() as report:
        report("Compiling", 0.0)
        binary = zig.compile_core(chosen, target)
        report("Checking", 0.8)
        checks = [_check(binary, target, names, *item) for item in (tokenizers or _embedded(names)).items()]
        check_replaceable(output, binary[:4], ".wasm", ".a", ".so", ".dylib", ".dll", ".lib")
        file.write(binary)
    header = _write_header(output) if target is not None else None
    checks = checks or ["Ids were not checked: name a file with --for."]
    return Build(os.fspath(output), binary, chosen, checks, header)


def _write_header(library: FilePath) -> str | None:
    path = os.path.join(os.path.dirname(library), zig.HEADER.name)
    # A pipe or a device has no folder of its own.
    if not os.path.isfile(library) or os.path.basename(library) == zig.HEADER.name:
        return None
    write_atomically(path, zig.HEADER.read_bytes())
    return path


def _open(path: FilePath) -> Tokenizer:
    try:
        return Tokenizer.from_file(path)
    except TokError as error:
        raise TokError(f"{os.fspath(path)}: {error}") from None


def _embedded(names: set[str]) -> dict[str, Tokenizer]:
    """With no file to check on, GPT-2 stands in, if the build serves it."""
    data = Path(bundled.DEFAULT_TOKENIZER).read_bytes()
    return {"the embedded GPT-2": Tokenizer(data)} if needed_features(data, decoding=False) <= names else {}


def _check(binary: bytes, target: str | None, names: set[str], label: str, native: Tokenizer) -> str:
    if target is None:
        count = checking.check_module(binary, native, decodes=needed_features(native.to_bytes()) <= names)
    elif not (count := checking.check_library(binary, native)):
        return f"Ids were not checked for {label}: this machine can't run a library for {target}."
    return f"Checked {label}: the same ids as the native build on {count:,} texts."
