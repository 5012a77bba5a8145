"""The files that go into packages as they are."""

import io
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from dottok.building import managed, zig
from dottok.system.bundled import ZIG_PROJECT

SDK = Path(ZIG_PROJECT, "sdk")


def version() -> str:
    try:
        return metadata.version("dottok")
    except metadata.PackageNotFoundError:
        return "0.0.0"


def licenses() -> dict[str, bytes]:
    return {name: Path(ZIG_PROJECT, name).read_bytes() for name in ("LICENSE", "NOTICE")}


def copy_licenses(folder: Path) -> None:
    write_files(folder, licenses())


def c_headers() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in (zig.HEADER, managed.HEADER)}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Writes each file at its path under `folder`."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same files, whenever and wherever it runs."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, date_time=(1980, 2, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # A plain file of Unix.
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return output.getvalue()
