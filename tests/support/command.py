"""Runs the `dottok` command: inside this process, which is quick, or as a process of its own."""

import io
import os
import subprocess
import sys
from typing import NamedTuple
from unittest import mock

from dottok.cli import main
from dottok.system import bundled
from support.downloads import ROOT

COMMAND = [sys.executable, "-m", "dottok"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


#: Named, so that no note about the default is among the messages.
DEFAULT = {"DOTTOK_TOKENIZER": bundled.DEFAULT_TOKENIZER}


def run(*arguments, stdin=b"", variables=DEFAULT):
    streams = {"stdin": io.BytesIO(stdin), "stdout": io.BytesIO(), "stderr": io.BytesIO()}
    wrappers = {name: io.TextIOWrapper(data, "utf-8", write_through=True) for name, data in streams.items()}
    with mock.patch.multiple(sys, **wrappers), mock.patch.dict(os.environ, variables):
        status = main([str(argument) for argument in arguments])
    return Outcome(status, streams["stdout"].getvalue().decode(), streams["stderr"].getvalue().decode())


def output(*arguments, stdin=b""):
    status, out, err = run(*arguments, stdin=stdin)
    assert (status, err) == (0, "")
    return out


def error(*arguments, stdin=b""):
    """The message of a command that must fail, in one line."""
    status, _, err = run(*arguments, stdin=stdin)
    assert status in (1, 2)
    assert err.startswith("dottok: error: ")
    assert err.count("\n") == 1
    return err


def environment():
    return os.environ | DEFAULT | {"PYTHONPATH": str(ROOT / "py")}


def start(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], env=environment(), **pipes | options)
