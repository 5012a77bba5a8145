"""The files with which a page converts. Pyodide is too large for the wheel, so npm fetches it on first use."""

import shutil
import subprocess
from pathlib import Path

from dottok.building.pyodide import converter_archive
from dottok.errors import TokError
from dottok.system.bundled import ZIG_PROJECT
from dottok.system.folders import cache_folder

_CLI = Path(ZIG_PROJECT, "wasm", "cli")
_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")


def converter_files() -> dict[str, bytes]:
    """By their addresses in the site."""
    pyodide = _pyodide_folder()
    paths = [_CLI / "src/browser.js", _CLI / "src/python.js", *(pyodide / name for name in _PYODIDE)]
    files = {path.name: path.read_bytes() for path in paths} | {"converter.zip": converter_archive()}
    return {f"converter/{name}": content for name, content in files.items()}


def _pyodide_folder() -> Path:
    if (node := shutil.which("node")) is None:
        raise TokError("converting in the page needs Node.js with npm on this machine: install it, or open a .tok")
    command = [node, str(_CLI / "scripts/find-pyodide.js"), str(cache_folder().resolve() / "npm")]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise TokError(done.stderr.strip().rpartition("dottok: ")[2])
    return Path(done.stdout.removesuffix("\n"))
