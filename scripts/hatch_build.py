"""The wheel's build hook: adds the compiled core, and the sources that some commands read."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# Hatch loads this file by its path.
sys.path.append(str(Path(__file__).parent))
from core_library import PLATFORM_VARIABLE, WHEEL_TAGS, build_binaries, write_abi_module

# What `dottok build`, `package` and `playground` read, and its place in the wheel.
SHIPPED_SOURCES = {
    "build.zig": "dottok/sources/build.zig",
    "zig": "dottok/sources/zig",
    **{name: f"dottok/sources/{name}" for name in ("LICENSE", "NOTICE", "sdk")},
    **{
        f"wasm/{name}": f"dottok/sources/wasm/{name}"
        for name in ("package.json", "scripts", "types", "cli/src", "cli/scripts")
    },
    "wasm/playground": "dottok/playground/web/playground",
    "wasm/src": "dottok/playground/web/src",
}


class CoreBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    """Fills dottok/lib/: in the checkout for an editable install, and otherwise only in the wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        self._staging = tempfile.TemporaryDirectory()
        if version == "editable":
            destination = root / "py/dottok/lib"
            destination.mkdir(exist_ok=True)
        else:
            destination = Path(self._staging.name, "lib")
            destination.mkdir()
            build_data["force_include"].update({str(destination): "dottok/lib", **SHIPPED_SOURCES})
            # A path has one place in that table, and `dottok package` needs this one beside the rest of wasm/ too.
            copy = shutil.copytree(root / "wasm/src", Path(self._staging.name, "src"))
            build_data["force_include"][str(copy)] = "dottok/sources/wasm/src"
        platform = os.environ.get(PLATFORM_VARIABLE)
        tag = WHEEL_TAGS[platform] if platform else next(platform_tags())
        build_binaries(root, destination, platform)
        write_abi_module(root, destination)
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{tag}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staging.cleanup()
