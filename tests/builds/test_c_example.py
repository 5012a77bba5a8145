"""The C example, linked with the very libraries that phones get: they need no libc, so glibc's loader takes them."""

import platform
import random
import subprocess
import sys

import pytest

from support import texts, zoo
from support.downloads import ROOT
from support.emulators import emulator

MODELS = ["gpt2", "llama3", "gpt-oss", "deepseek-v4", "gemma3", "bert-uncased", "xlm-roberta"]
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
def commands(library):
    """The command that runs the example on each kind of machine."""
    machines = [
        ("linux-x86-64", "x86_64-linux-gnu", "qemu64"),  # SSE2 and no more, so the wide kernel must stay unused.
        ("android-x86-64", "x86_64-linux-gnu", "max"),
        ("android-arm64", "aarch64-linux-gnu", "cortex-a53"),
        ("android-armv7", "arm-linux-gnueabi", "cortex-a7"),
    ]
    return [[*emulator(triple, cpu), link_example(library(name), triple)] for name, triple, cpu in machines]


@pytest.fixture(scope="module")
def cpp_example(library):
    name = {"x86_64": "linux-x86-64", "aarch64": "linux-arm64"}[platform.machine()]
    copy = library(name).parent / "cpp" / "libdottok.so"
    copy.parent.mkdir()
    copy.write_bytes(library(name).read_bytes())
    return link_example(copy, f"{platform.machine()}-linux-gnu", ("-x", "c++", "-std=c++11", "-nostdinc++"))


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these programs are built for Linux")


@pytest.mark.parametrize("model", MODELS)
def test_every_machine_gives_the_references_ids_and_text(commands, cpp_example, model):
    for command in [[cpp_example], *commands]:
        check_example(command, model)


@pytest.mark.parametrize(("file", "text", "message"), [(b'{"model": {}}', b"", b"JSON"), (None, b"\xff", b"UTF-8")])
def test_bad_input_is_named(cpp_example, tmp_path, file, text, message):
    (tmp_path / "x.tok").write_bytes(file or zoo.tok_path("gpt2").read_bytes())
    done = subprocess.run([cpp_example, tmp_path / "x.tok"], input=text, capture_output=True)
    assert done.returncode == 1
    assert message in done.stderr
