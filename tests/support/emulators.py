"""Runs a Linux program on another kind of CPU."""

import platform
from pathlib import Path

import pytest

from web.tools import program


def emulator(triple, cpu):
    architecture = triple.split("-")[0]
    command = [program(f"qemu-{architecture}-static", f"qemu-{architecture}"), "-cpu", cpu]
    if architecture == platform.machine():
        return command
    if not Path("/usr", triple, "lib/libc.so.6").exists():
        pytest.skip(f"glibc for {triple} is not installed: on Debian it is in a libc6-*-cross package")
    return [*command, "-L", f"/usr/{triple}"]
