"""The public interfaces as plain data, to be compared with what a release had."""

import argparse
import inspect
import os
import re
import subprocess
import sys
from unittest import mock

import dottok
from dottok.cli import main
from support.downloads import ROOT


def python_members():
    """Every public name, and every public member of the classes among them."""
    members = {name: getattr(dottok, name) for name in dottok.__all__}
    for name, value in list(members.items()):
        if inspect.isclass(value):
            own = [base for base in value.__mro__ if base.__module__.startswith("dottok")]
            keys = {key for base in own for key in vars(base) if key == "__call__" or not key.startswith("_")}
            members |= {f"{name}.{key}": getattr(value, key) for key in sorted(keys)}
    # Only `Tokenizer.decode_stream` makes one, so its constructor is no part of the interface.
    return {
        name: _describe(value, callable=name not in ("DecodeStream", "TokError")) for name, value in members.items()
    }


def _describe(value, callable):
    if inspect.isdatadescriptor(value) or inspect.ismethoddescriptor(value):
        return {"kind": "attribute"}
    if isinstance(value, tuple):
        return {"kind": "constant", "value": list(value)}
    described = {"kind": "callable"}
    if inspect.isclass(value):
        described["bases"] = [base.__name__ for base in value.__mro__ if base.__module__ == "builtins"]
    if callable:
        described["parameters"] = [
            [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
            for p in inspect.signature(value).parameters.values()
        ]
    return described


def command_arguments(command):
    """The positional arguments in order, and the options by each of their spellings."""
    parsers = []

    def capture(parser, *_):
        parsers.append(parser)
        raise SystemExit

    with mock.patch.object(argparse.ArgumentParser, "parse_known_args", capture):
        main([command])
    assert parsers[0].prog == f"dottok {command}"
    positional, options = [], {}
    for action in parsers[0]._actions:
        record = {"nargs": action.nargs, "required": action.required, "default": action.default}
        record["choices"] = action.choices and list(action.choices)
        options |= dict.fromkeys(action.option_strings, record)
        positional += [] if action.option_strings else [record]
    return {"positional": positional, "options": options}


def zig_build_words():
    """The steps and the -D options of build.zig."""
    command = [sys.executable, "-m", "ziglang", "build", "--help"]
    variables = {"ZIG_DEBUG_CMD": "1", **os.environ}
    text = subprocess.run(command, cwd=ROOT, env=variables, check=True, capture_output=True, text=True).stdout
    steps = text.partition("Steps:")[2].partition("\n\n")[0]
    return [*re.findall(r"^  (\w+)", steps, re.MULTILINE), *re.findall(r"^  (-D[\w-]+)=", text, re.MULTILINE)]
