"""A React Native project, bundled by Metro and run in Hermes."""

import json
import platform
import shutil
import sys

import pytest

from web.packing import installed, new_project
from web.tools import PACKAGE, run

TOOLS = ["metro@0.84", "@react-native/metro-config@0.86", "@babel/core@7", "@babel/runtime@7", "hermes-engine-cli@0.12"]


def tools():
    return installed("react-native-0.86", *TOOLS)


def new_app(parent, package_folder, *tarballs, tools=tools):
    """Installs a folder from `dottok package` as its printed line does: as a link to a folder in the app."""
    app = new_project(parent, *tarballs, tools=tools(), kind="commonjs")
    shutil.copytree(package_folder, app / "tokenizer")
    shutil.copytree(PACKAGE / "test" / "projects" / "react-native", app, dirs_exist_ok=True)
    run("npm", "install", "--offline", "--no-audit", "--no-fund", "./tokenizer", "./react-native", cwd=app)
    return app


def write_value(path, value):
    """Hermes reads no files, so data goes in as a script."""
    path.write_text(f"export default {json.dumps(value)};\n")


def compile_app(app, entry):
    """A release build. Like an app's, it is compiled to bytecode beforehand."""
    options = ["--platform", "android", "--dev", "false", "--minify", "false", "--out", "bundle.js"]
    run(app.parent / "node_modules" / ".bin" / "metro", "build", entry, *options, cwd=app)
    run(_hermes(app), "-O", "-w", "-emit-binary", "-out", "bundle.hbc", "bundle.js", cwd=app)


def run_in_hermes(app):
    """The lines that it prints."""
    return run(_hermes(app), "bundle.hbc", cwd=app).splitlines()


def _hermes(app):
    if platform.machine() != "x86_64" and sys.platform != "darwin":
        pytest.skip("npm has Hermes only for x86-64")
    system = "osx" if sys.platform == "darwin" else "linux64"
    return app.parent / "node_modules" / "hermes-engine-cli" / f"{system}-bin" / "hermes"
