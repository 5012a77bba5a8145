"""Installs the package as users do, with no compiler on the PATH, and runs it outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import tarfile
import venv
import zipfile

import pytest

from support.downloads import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="assumes a POSIX venv")


def run(*command, cwd=None, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=inherited | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree's files that git doesn't ignore, committed afresh."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--no-verify", "-m", ".", cwd=folder
    )
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from a git+file URL, as `pip install` would, with only git on the PATH."""
    folder = tmp_path_factory.mktemp("wheel")
    (folder / "git").symlink_to(shutil.which("git"))
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", f"git+{repository.as_uri()}", cwd=folder, PATH=str(folder))
    [path] = folder.glob("*.whl")
    return path


def test_the_installed_wheel_runs_outside_the_checkout(wheel, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    python, dottok = tmp_path / "venv/bin/python", tmp_path / "venv/bin/dottok"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-compile", wheel)
    # The dependencies are borrowed from this environment. Its .pth files, which lead to the checkout, are not read.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    assert run(python, "-c", "import dottok; print(dottok.__file__)", cwd=tmp_path).startswith(str(packages))
    for backend in ("native", "wasm"):
        assert run(dottok, "encode", "--backend", backend, "Hello world", cwd=tmp_path) == "15496 995\n"
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\ncafe\n")
    run(dottok, "convert", "vocab.txt", "-o", "x.tok", cwd=tmp_path)
    assert run(dottok, "encode", "-t", "x.tok", "Café", cwd=tmp_path) == "1 3 2\n"
    run(dottok, "build", "--for", "x.tok", "-o", "x.wasm", cwd=tmp_path)
    assert (tmp_path / "x.wasm").read_bytes().startswith(b"\0asm")
    if shutil.which("npm"):
        run(dottok, "package", "x.tok", "--to", "npm", "--features", "decode", "-o", "x", cwd=tmp_path)
        script = 'require("./x").bundled().then((tok) => console.log(...tok.encode("Café")))'
        assert run("node", "--eval", script, cwd=tmp_path) == "1 3 2\n"
    small = ["--platforms", "linux-x86-64", "--features", "names"]
    run(dottok, "package", "x.tok", "--to", "swift", *small, "-o", "Dottok", cwd=tmp_path)
    assert (tmp_path / "Dottok/Sources/Dottok/Tokenizer.swift").exists()


def test_the_wheel_is_for_this_platform_and_holds_only_the_package(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "-py3-none-" in wheel.name and not wheel.name.endswith("-any.whl")
    assert all(name.startswith(("dottok/", "dottok-")) for name in names)
    assert {"dottok/py.typed", "dottok/playground/web/playground/index.html", "dottok/playground/web/src/core.js"} <= {
        *names
    }


def test_the_sdist_has_every_source_and_no_binary(repository, tmp_path):
    (repository / "py/dottok/lib").mkdir()
    (repository / "py/dottok/lib/libdottok.so").touch()
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=repository)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names - {"PKG-INFO"} == set(run("git", "ls-files", "-z", cwd=repository).split("\0")[:-1])
