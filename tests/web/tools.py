"""Finds and runs the JavaScript tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
PACKAGE = REPOSITORY / "wasm"


def program(*names):
    """The first of these programs that is installed. Without one, the test is skipped."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[0]} is not installed")


def npm_tool(name):
    """One of the package's development dependencies."""
    path = PACKAGE / "node_modules" / ".bin" / name
    return path if path.exists() else pytest.skip(f"{name} is not installed: run `npm install` in wasm/")


def run(*command, cwd, stdin=None, **environment):
    """The command's output. It must succeed."""
    done = subprocess.run(
        command, cwd=cwd, input=stdin, env=os.environ | environment, capture_output=True, encoding="utf-8", timeout=900
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-6000:]}\n{done.stderr[-6000:]}"
    return done.stdout


def bundle(project, entry, output, *options):
    """A plain esbuild build."""
    run(npm_tool("esbuild"), entry, "--bundle", f"--outfile={output}", *options, cwd=project)
    return project / output


def drive_chromium(project, *arguments, **environment):
    """Runs a Node script that starts Chromium. CHROMIUM may name the browser."""
    npm_tool("playwright-core")
    chromium = program(os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return run("node", *arguments, cwd=project, **environment | {"CHROMIUM": chromium})


def read_page(project, url):
    return drive_chromium(project, "read-page.js", url).strip()
