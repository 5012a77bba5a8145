"""The packed tarball, and projects that install it."""

import hashlib
import json
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from dottok.building.pyodide import converter_archive
from dottok.system.folders import cache_folder
from support.downloads import cached_folder, fetch_with
from web.tools import PACKAGE, REPOSITORY, program, run

PACKED_FOLDERS = ["zig", "wasm/src", "wasm/types", "wasm/scripts"]
PACKED_FILES = ["build.zig", "pyproject.toml", "LICENSE", "wasm/package.json"]


def fresh_checkout(folder):
    """What `npm pack` needs, as in a fresh clone: no node_modules and no build output."""
    for name in PACKED_FOLDERS:
        shutil.copytree(REPOSITORY / name, folder / name)
    for name in PACKED_FILES:
        shutil.copy(REPOSITORY / name, folder / name)
    return folder


def tarball():
    """It is packed once for each state of the sources."""
    npm = program("npm")
    paths = [path for name in PACKED_FOLDERS for path in sorted((REPOSITORY / name).rglob("*")) if path.is_file()]
    paths += [REPOSITORY / name for name in PACKED_FILES]
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in paths)).hexdigest()

    def pack(destination):
        with tempfile.TemporaryDirectory() as folder:
            checkout = fresh_checkout(Path(folder))
            # The size report and the written packages have the same builds and translations.
            shared = cache_folder().resolve()
            environment = {"PYTHON": sys.executable, "DOTTOK_CACHE": shared, "ZIG_LOCAL_CACHE_DIR": shared / "zig"}
            run(npm, "pack", "--pack-destination", destination, cwd=checkout / "wasm", **environment)

    return next(cached_folder(f"npm-tarballs/{digest[:16]}", pack).glob("*.tgz"))


def installed(name, *packages):
    """The node_modules of tools that are too large, or too old, to be development dependencies."""

    def install(folder):
        (folder / "package.json").write_text("{}")
        fetch_with(["npm", "install", "--no-audit", "--no-fund", "--no-package-lock", *packages], folder)

    return cached_folder(f"npm-tools/{name}", install) / "node_modules"


def langchain():
    return installed("langchain-1", "@langchain/textsplitters@1", "@langchain/core@1")


def new_project(parent, *packages, tools=PACKAGE / "node_modules", kind="module"):
    """An empty project in `parent`, with these tarballs or folders installed."""
    folder = parent / "project"
    folder.mkdir()
    (folder / "package.json").write_text(json.dumps({"type": kind}))
    run(program("npm"), "install", "--offline", "--no-audit", "--no-fund", "--install-links", *packages, cwd=folder)
    # One level up, so that the project's own node_modules holds only what was installed.
    (parent / "node_modules").symlink_to(tools.resolve())
    return folder


@cache
def cli_tarball():
    """`dottok-cli`, packed from a copy of its sources, once for each state of them and of the converter."""
    npm, folders = program("npm"), ["wasm/cli", "wasm/scripts", "wasm/src"]
    ignored = shutil.ignore_patterns("dist", "node_modules")
    paths = sorted(path for name in folders for path in (REPOSITORY / name).rglob("*.*") if "dist" not in path.parts)
    digest = hashlib.sha256(converter_archive() + b"".join(map(Path.read_bytes, paths))).hexdigest()

    def pack(destination):
        with tempfile.TemporaryDirectory() as folder:
            for name in folders:
                shutil.copytree(REPOSITORY / name, Path(folder, name), ignore=ignored)
            for name in ("LICENSE", "NOTICE", "wasm/package.json"):
                shutil.copy(REPOSITORY / name, Path(folder, name))
            Path(folder, "wasm/node_modules").symlink_to(PACKAGE / "node_modules")
            run(npm, "pack", "--pack-destination", destination, cwd=Path(folder, "wasm/cli"), PYTHON=sys.executable)

    return next(cached_folder(f"npm-tarballs/cli-{digest[:16]}", pack).glob("*.tgz"))
