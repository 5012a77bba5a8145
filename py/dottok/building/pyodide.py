"""The archive that Pyodide imports the converter from: this package, with stand-ins, and its libraries."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PurePosixPath

from dottok.lib import abi
from dottok.system import bundled

_PACKAGE = Path(__file__).parents[1]
_LEFT_OUT = ("adapters", "lib", "playground", "sources")
#: The modules that can't run there, each with its twin in hosted/stand_ins.
_STAND_INS = {
    "engine/native.py": "native",
    "engine/strings.py": "strings",
    "system/progress.py": "progress",
    "converter/sources/hub_gguf.py": "hub",
    "converter/sources/hub_model.py": "hub",
}
#: By distribution, the start of the paths that are taken. Each library works without its compiled part.
_LIBRARIES = {
    "jinja2": "jinja2/",
    "markupsafe": "markupsafe/",
    "protobuf": "google/protobuf/",
    "sentencepiece": "sentencepiece/sentencepiece_model_pb2",
}


def converter_archive() -> bytes:
    """A zip. Without the extra `sentencepiece` here, it reads no SentencePiece model either."""
    files = {f"dottok/{name}": content for name, content in _own_files().items()} | dict(_library_files())
    # zipimport finds a package that has no __init__.py only by its folder's entry.
    files |= {f"{folder}/": b"" for name in files for folder in PurePosixPath(name).parents[:-1]}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name in sorted(files):
            writer.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _own_files() -> dict[str, bytes]:
    paths = (path.relative_to(_PACKAGE) for path in _PACKAGE.rglob("*") if path.suffix in (".py", ".json", ".jinja"))
    files = {path.as_posix(): (_PACKAGE / path).read_bytes() for path in paths if path.parts[0] not in _LEFT_OUT}
    files |= {name: files[f"hosted/stand_ins/{twin}.py"] for name, twin in _STAND_INS.items()}
    return files | {"lib/abi.py": _abi_module().encode(), "lib/dottok.wasm": Path(bundled.WASM_MODULE).read_bytes()}


def _abi_module() -> str:
    names = ("dottok_request", "dottok_reply", "dottok_error")
    structs = {name: ([field for field, _ in abi.ffi.typeof(name).fields], abi.ffi.sizeof(name)) for name in names}
    constants = "".join(f"{name} = {value}\n" for name, value in vars(abi).items() if name.isupper())
    return f"from dottok.hosted.stand_ins.ffi import Ffi\n\nffi = Ffi({structs})\n{constants}"


def _library_files() -> Iterator[tuple[str, bytes]]:
    for library, start in _LIBRARIES.items():
        with suppress(metadata.PackageNotFoundError):
            for path in metadata.files(library) or ():
                if path.suffix == ".py" and path.as_posix().startswith(start):
                    yield path.as_posix(), path.read_binary()
                elif path.name.startswith("LICENSE"):
                    yield f"licenses/{library}/{path.name}", path.read_binary()
