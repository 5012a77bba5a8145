"""The C example, linked with the very libraries that phones get: they need no libc, so glibc's loader takes them."""

import platform
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dottok.system import bundled
from support import texts, zoo
from support.downloads import ROOT
from support.emulators import emulator
from support.sweeps import sampled

MODELS = ["gpt2", "llama3", "gpt-oss", "deepseek-v4", "gemma3", "bert-uncased", "xlm-roberta"]
HOST = f"{platform.machine()}-linux-gnu"
#: By library: what the example is compiled for, and QEMU's processor.
MACHINES = {
    # qemu64 has SSE2 and no more, so the wide kernel must stay unused.
    "installed": (HOST, "qemu64" if platform.machine() == "x86_64" else "cortex-a53"),
    "linux-x86-64": ("x86_64-linux-gnu", "qemu64"),
    "android-x86-64": ("x86_64-linux-gnu", "max"),
    "android-arm64": ("aarch64-linux-gnu", "cortex-a53"),
    "android-armv7": ("arm-linux-gnueabi", "cortex-a7"),
}
STRICT = ["-O1", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I", ROOT / "zig/include"]


def zig_cc(*arguments):
    subprocess.run([sys.executable, "-m", "ziglang", "cc", *arguments], check=True)


def link_example(library, triple, language=("-std=c99",)):
    folder = library.parent
    zig_cc("-target", triple, *STRICT, *language, "-c", ROOT / "examples/c/stream.c", "-o", folder / "stream.o")
    zig_cc("-target", triple, "-O1", folder / "stream.o", library, "-Wl,-rpath,$ORIGIN", "-o", folder / "stream")
    return folder / "stream"


def check_example(command, model):
    text = "\n".join([*texts.hard_texts(), *texts.udhr_texts(1500), *texts.random_texts(random.Random(4), 100)])
    text += "x" * 50_000  # One piece too long for an encoder's own scratch.
    done = subprocess.run([*command, zoo.tok_path(model)], input=text.encode(), capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    first_line, _, streamed = done.stdout.decode().partition("\n")
    reference = zoo.reference(model)
    expected = reference.encode(text).ids
    assert [*map(int, first_line.split())] == expected
    assert streamed == reference.decode(expected, skip_special_tokens=False)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Gives a copy of the installed library, in a folder of its own."""
    return lambda: Path(shutil.copy(bundled.NATIVE_LIBRARY, tmp_path_factory.mktemp("installed")))


@pytest.fixture(scope="module", params=sampled(MACHINES, "installed", "android-arm64"))
def emulated_example(request, library, installed):
    """The command that runs the example on one kind of machine."""
    triple, cpu = MACHINES[request.param]
    path = installed() if request.param == "installed" else library(request.param)
    return [*emulator(triple, cpu), link_example(path, triple)]


@pytest.fixture(scope="module")
def cpp_example(installed):
    return link_example(installed(), HOST, ("-x", "c++", "-std=c++11", "-nostdinc++"))


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these programs are built for Linux")


@pytest.mark.parametrize("model", sampled(MODELS, "llama3", "bert-uncased", "xlm-roberta"))
def test_every_machine_gives_the_references_ids_and_text(emulated_example, model):
    check_example(emulated_example, model)


@pytest.mark.parametrize("model", sampled(MODELS, "gpt2"))
def test_the_example_is_also_cpp(cpp_example, model):
    check_example([cpp_example], model)


@pytest.mark.parametrize(("file", "text", "message"), [(b'{"model": {}}', b"", b"JSON"), (None, b"\xff", b"UTF-8")])
def test_bad_input_is_named(cpp_example, tmp_path, file, text, message):
    (tmp_path / "x.tok").write_bytes(file or zoo.tok_path("gpt2").read_bytes())
    done = subprocess.run([cpp_example, tmp_path / "x.tok"], input=text, capture_output=True)
    assert done.returncode == 1
    assert message in done.stderr
