"""What `dottok package` writes for the models of the conformance suite, made once for a given state of the sources."""

import platform
import shutil
import subprocess
import sys

import dottok
from dottok.building import zig
from dottok.packaging.models import asked_features, choose_features
from support import zoo
from support.downloads import CACHE, ROOT, cached_folder

MODELS = ("gpt2", "llama3", "gemma3", "qwen3", "bert-uncased", "xlm-roberta")
#: GPT-2's in the suite, since no other model's template marks what the assistant wrote.
MARKING_TEMPLATE = (
    "{% for m in messages %}{{ m.role }}:{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<|endoftext|>"
    "{% endgeneration %}{% else %}{{ m.content }}<|endoftext|>{% endif %}{% endfor %}"
)
CONFORMANCE = ROOT / "tests/data/conformance.jsonl"
#: Quick to open, and served by a package of the models.
SMALL_FILE = ROOT / "tests/fixtures/wordpiece.tok"
#: This machine, as `--platforms` names it.
HOST = f"{'macos' if sys.platform == 'darwin' else 'linux'}-{'x86-64' if platform.machine() == 'x86_64' else 'arm64'}"
#: Each platform is a build of its own, so only `pytest --all` packages for more than these.
SAMPLE = (HOST, "android-arm64")

_NAMES = {"android": "dottok.aar", "jvm": "dottok.jar", "swift": "Dottok"}
_SOURCES = ("build.zig", "zig", "sdk", "py/dottok/building", "py/dottok/packaging", "wasm/src", "wasm/scripts")
_PACKAGES_KEPT = 40


def tok_path(model):
    """A model's file, as the conformance suite has it."""
    path = zoo.tok_path(model)
    if model != "gpt2":
        return path

    def write(folder):
        dottok.convert(path, folder / path.name, chat_template=MARKING_TEMPLATE)

    return cached_folder(f"marking/{zig.digest([path, MARKING_TEMPLATE])[:16]}", write) / path.name


def package(to, *, platforms=(), models=MODELS, options=()):
    """The path of OUT, which tests share and must not change. What the command printed is in stdout.txt beside it."""
    name = _NAMES.get(to, "dottok")
    arguments = ["--to", to, "-o", name, *(["--platforms", ",".join(platforms)] if platforms else []), *options]
    files = [tok_path(model) for model in models]

    def write(folder):
        command = [sys.executable, "-m", "dottok", "package", *files, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        (folder / "stdout.txt").write_text(done.stdout)
        made = [path for path in (CACHE / "packages").iterdir() if path.is_dir()]
        for stale in sorted(made, key=lambda path: -path.stat().st_mtime)[_PACKAGES_KEPT:]:
            shutil.rmtree(stale, ignore_errors=True)

    digest = zig.digest([*arguments, *models, *files, *(ROOT / source for source in _SOURCES)])
    return cached_folder(f"packages/{to}-{digest[:16]}", write) / name


def in_scope(request, to, *sample):
    """The package for every platform with `pytest --all`, and otherwise for these."""
    return package(to, platforms=() if request.config.getoption("--all") else sample)


def features():
    """Those of a package by default. A test that builds with them finds the core in the cache."""
    return choose_features([], asked_features(None, opens_any=True))
