"""Builds all that a release publishes: the source package, a wheel for each platform, and both npm tarballs.

    python scripts/release.py [-o dist] [--platforms linux-x86-64,macos-arm64]

Everything is made from the source package, which shows that it is complete. Nothing is uploaded.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from core_library import PLATFORM_VARIABLE, WHEEL_TAGS

ROOT = Path(__file__).resolve().parents[1]


def check_versions() -> None:
    """`dottok-cli` packages the `dottok` beside it, and its bytecode suits one Pyodide."""
    runtime, cli = (json.loads((ROOT / name / "package.json").read_bytes()) for name in ("wasm", "wasm/cli"))
    python = re.findall(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text("utf-8"), re.MULTILINE)
    for name, versions in {
        "dottok": {*python, runtime["version"], cli["version"], cli["dependencies"]["dottok"]},
        "pyodide": {runtime["devDependencies"]["pyodide"], cli["dependencies"]["pyodide"]},
    }.items():
        if len(versions) > 1:
            sys.exit(f"pyproject.toml and the package.json files name {name} {' and '.join(sorted(versions))}")


def run(doing: str, *command: str | Path, cwd: Path, **variables: str) -> None:
    print(f"Building {doing}", flush=True)
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\nCould not build {doing}.")


def build(platforms: list[str], npm: str, made: Path, scratch: Path) -> None:
    hatch = (sys.executable, "-m", "hatchling", "build", "--directory", made, "--target")
    run("the source package", *hatch, "sdist", cwd=ROOT)
    shutil.unpack_archive(next(made.glob("*.tar.gz")), scratch / "source")
    [source] = (scratch / "source").iterdir()
    for platform in platforms:
        run(f"the wheel for {platform}", *hatch, "wheel", cwd=source, **{PLATFORM_VARIABLE: platform})
    # Any platform's wheel has the converter and the WASM module.
    shutil.unpack_archive(next(made.glob("*.whl")), scratch / "wheel", "zip")
    python = {"PYTHON": sys.executable, "PYTHONPATH": str(scratch / "wheel")}
    for name, folder in (("dottok", "wasm"), ("dottok-cli", "wasm/cli")):
        run(f"{name} for npm", npm, "pack", "--pack-destination", made, cwd=source / folder, **python)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--platforms", default=",".join(WHEEL_TAGS), help="of the wheels (default: %(default)s)")
    arguments = parser.parse_args()
    platforms = arguments.platforms.split(",")
    if unknown := [name for name in platforms if name not in WHEEL_TAGS]:
        parser.error(f"no wheel is made for {unknown[0]!r}; give some of {', '.join(WHEEL_TAGS)}")
    npm = shutil.which("npm") or sys.exit("The npm packages need Node.js, with npm.")
    check_versions()
    arguments.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch, "made")
        build(platforms, npm, made, Path(scratch))
        for path in sorted(made.iterdir()):
            print(f"{path.stat().st_size / 1e6:6.1f} MB  {shutil.move(path, arguments.output / path.name)}")


if __name__ == "__main__":
    main()
