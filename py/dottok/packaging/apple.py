"""Writes an XCFramework of static libraries, as `xcodebuild -create-xcframework` lays one out."""

import plistlib
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from dottok.packaging.sources import write_files

T = TypeVar("T")

#: Each platform's system, the variant of that, and its architecture.
_SLICES = {
    "ios": ("ios", None, "arm64"),
    "ios-simulator": ("ios", "simulator", "arm64"),
    "ios-simulator-x86-64": ("ios", "simulator", "x86_64"),
    "maccatalyst-arm64": ("ios", "maccatalyst", "arm64"),
    "maccatalyst-x86-64": ("ios", "maccatalyst", "x86_64"),
    "visionos": ("xros", None, "arm64"),
    "visionos-simulator": ("xros", "simulator", "arm64"),
    "macos-arm64": ("macos", None, "arm64"),
    "macos-x86-64": ("macos", None, "x86_64"),
}
PLATFORMS = tuple(_SLICES)
#: Without Apple's SDK, no shared library can be linked for these.
STATIC_ONLY = tuple(name for name in PLATFORMS if not name.startswith("macos"))

#: Mach-O's CPU type and subtype.
_CPUS = {"arm64": (0x0100000C, 0), "x86_64": (0x01000007, 3)}
_UNIVERSAL_MAGIC = 0xCAFEBABE
_ALIGNMENT_BITS = 3


def write_xcframework(
    path: Path,
    archives: Mapping[str, bytes],
    *,
    headers: Mapping[str, bytes],
    module: str,
    library: str = "libdottok.a",
) -> None:
    """`archives` has a static library for some of `PLATFORMS`. Swift imports the `headers` as `module`."""
    entries = []
    for (system, variant), by_architecture in by_system(archives).items():
        identifier = "-".join(filter(None, [system, "_".join(by_architecture), variant]))
        write_files(path / identifier, {library: universal(by_architecture)})
        # Xcode copies the headers of all frameworks into one folder, where two module maps at the top would collide.
        write_files(path / identifier / "Headers" / module, as_module(headers, module))
        entries.append(
            {
                "BinaryPath": library,
                "HeadersPath": "Headers",
                "LibraryIdentifier": identifier,
                "LibraryPath": library,
                "SupportedArchitectures": list(by_architecture),
                "SupportedPlatform": system,
                **({"SupportedPlatformVariant": variant} if variant else {}),
            }
        )
    info = {"AvailableLibraries": entries, "CFBundlePackageType": "XFWK", "XCFrameworkFormatVersion": "1.0"}
    (path / "Info.plist").write_bytes(plistlib.dumps(info))


def by_system(by_platform: Mapping[str, T]) -> dict[tuple[str, str | None], dict[str, T]]:
    """Apple's platforms among these, by system and variant, and then by architecture."""
    systems: dict[tuple[str, str | None], dict[str, T]] = {}
    for platform, (system, variant, architecture) in _SLICES.items():
        if platform in by_platform:
            systems.setdefault((system, variant), {})[architecture] = by_platform[platform]
    return systems


def as_module(headers: Mapping[str, bytes], module: str) -> dict[str, bytes]:
    """The headers, and the map that makes them a Clang module."""
    lines = "".join(f'    header "{name}"\n' for name in headers)
    return {**headers, "module.modulemap": f"module {module} {{\n{lines}    export *\n}}\n".encode()}


def universal(by_architecture: Mapping[str, bytes]) -> bytes:
    """One file for "arm64", "x86_64" or both, as `lipo -create` makes it."""
    if len(by_architecture) == 1:
        return next(iter(by_architecture.values()))
    table = struct.pack(">II", _UNIVERSAL_MAGIC, len(by_architecture))
    table_size = len(table) + 20 * len(by_architecture)
    body = b""
    for architecture, content in by_architecture.items():
        # A dynamic library is mapped, so it must start on a page.
        bits = _ALIGNMENT_BITS if content.startswith(b"!<arch>") else 14
        body += bytes(-(table_size + len(body)) % (1 << bits))
        table += struct.pack(">5I", *_CPUS[architecture], table_size + len(body), len(content), bits)
        body += content
    return table + body
