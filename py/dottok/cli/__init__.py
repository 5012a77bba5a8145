"""The `dottok` command."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Sequence

from dottok.cli.arguments import COMMANDS, Commands, parse_arguments
from dottok.cli.terminal import tell
from dottok.errors import TokError
from dottok.system.termination import unwinding_on_termination

# What a shell reports for a process that SIGINT or SIGPIPE has ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None, commands: Commands = COMMANDS) -> int:
    """Runs a command line and returns its exit status."""
    if sys.stdout is None:
        return _fail("standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        with unwinding_on_termination(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell("warning", str(message))
            status = _run(argv, commands)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return _PIPE_CLOSED
    except TokError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("out of memory; give less input at a time")
    except OSError as error:
        try:
            sys.stdout.flush()
        except OSError:
            _drop_output()
        place = "" if error.filename is None else f"{error.filename}: "
        return _fail(f"{place}{error.strerror or error}")


def _run(argv: Sequence[str] | None, commands: Commands) -> int:
    try:
        arguments = parse_arguments(argv, commands)
    except SystemExit as stop:
        return int(stop.code or 0)
    return arguments.handler(arguments) or 0


def _drop_output() -> None:
    """Python flushes once more as it exits, and would report the same failure there."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    tell("error", message)
    return 1
