"""Writes the C headers and every host's constants from the manifest that Zig prints."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from abi import headers, hosts
from abi.manifest import ROOT, Node, read_manifest


def generated_files(manifest: Node) -> dict[Path, str]:
    return {
        ROOT / "zig/include/dottok.h": headers.core(manifest),
        ROOT / "zig/include/dottok_managed.h": headers.managed(manifest),
        ROOT / "wasm/src/abi.js": hosts.javascript(manifest),
        ROOT / "sdk/jvm/src/dottok/Abi.java": hosts.java(manifest),
        ROOT / "sdk/dart/lib/src/abi.dart": hosts.dart(manifest),
        ROOT / "py/dottok/format/core_lists.py": hosts.python(manifest),
    }


if __name__ == "__main__":
    for file, text in generated_files(read_manifest()).items():
        file.write_text(text, encoding="utf-8", newline="\n")
