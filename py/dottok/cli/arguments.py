"""The command line's grammar. A command names its handler as `module:function`; `function_options` adds its options.

Only the module of the command that runs is imported, which keeps start-up short.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from dottok.cli.terminal import escaped

#: By name, the handler and the summary.
Commands = dict[str, tuple[str, str]]


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a later option shares it.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"dottok: error: {escaped(message)}; see `{self.prog} --help`\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib import metadata

        try:
            print(f"dottok {metadata.version('dottok')}")
        except metadata.PackageNotFoundError:
            print("dottok, from a checkout that is not installed")
        parser.exit()


def parse_arguments(argv: Sequence[str] | None, commands: Commands) -> argparse.Namespace:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(
        prog="dottok",
        description="A small, fast and exact tokenizer.",
        epilog='Try: dottok encode "Hello world"',
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (handler, summary) in commands.items():
        command = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if words[:1] == [name]:
            module_name, _, function = handler.partition(":")
            module = import_module(f".{module_name}", __package__)
            command.set_defaults(handler=getattr(module, function))
            getattr(module, f"{function}_options")(command)
            return _parse_command(command, words[1:])
    parser.parse_args(words or ["--help"])
    parser.error("give the command first")


def _parse_command(command: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    command.set_defaults(has_separator="--" in words)
    # Only a parser without subcommands lets options stand between positional arguments.
    arguments, extra = (command.parse_known_args if "--" in words else command.parse_known_intermixed_args)(words)
    if extra:
        are_files = hasattr(arguments, "files") and all(map(os.path.exists, extra))
        command.error(f"unrecognized arguments: {' '.join(extra)}{'; put -f before the files' * are_files}")
    return arguments


COMMANDS = {
    "convert": ("converting:convert", "turn a model's tokenizer into a .tok"),
    "encode": ("encoding:encode", "print a text's ids"),
    "decode": ("decoding:decode", "print the text of ids"),
    "count": ("encoding:count", "count a text's tokens"),
    "chunk": ("chunking:chunk", "cut texts into chunks that each fit a number of tokens"),
    "chat": ("chat:chat", "print the ids or the text of a conversation"),
    "parse": ("parsing:parse", "print the message in a model's reply, with its reasoning and tool calls"),
    "info": ("info:info", "show what a tokenizer holds and needs"),
    "verify": ("verifying:verify", "check that native, WASM and the source's library give the same ids"),
    "build": ("building:build", "build the smallest WASM module or native library for given files"),
    "package": ("packaging:package", "make a package with the SDK and your models, for Swift, Android, Dart and more"),
    "add-tokens": ("registry:add_tokens", "append special tokens without moving any id"),
    "diff": ("registry:diff", "exit with 1 unless NEW only appends to OLD or renames reserved slots"),
    "playground": ("playground:playground", "serve a page, on this machine only, that shows tokens live"),
}
