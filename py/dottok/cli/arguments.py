"""The command line's grammar. Each subcommand names its handler as `module:function`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from dottok.cli.terminal import escaped

_SOURCE = "a tokenizer file, a model folder or a Hugging Face Hub id"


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


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(
        prog="dottok",
        description="A small, fast and exact tokenizer.",
        epilog='Try: dottok encode "Hello world"',
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (handler, summary, add_options) in _COMMANDS.items():
        command = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.set_defaults(handler=handler)
        add_options(command)
        if words[:1] == [name]:
            # Only a parser without subcommands lets options stand between positional arguments.
            return command.parse_args(words[1:]) if "--" in words else command.parse_intermixed_args(words[1:])
    return parser.parse_args(words or ["--help"])


def _add_source_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--revision", help="a Hub branch, tag or commit")
    command.add_argument("--pattern", help="for a tiktoken rank file: a family (cl100k, o200k, llama3, ...) or a regex")


def _add_file_options(command: argparse.ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "-f", "--file", dest="files", metavar="FILE", nargs="+", action="extend", default=[], help=meaning
    )
    command.add_argument("--encoding", help="the input's encoding, if it is neither UTF-8 nor UTF-16 with a BOM")


def _add_tokenizer_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("-t", "--tokenizer", metavar="X.tok", help="the tokenizer (default: the embedded GPT-2)")
    command.add_argument("--backend", choices=["native", "wasm"], default="native", help="default: native")


def _add_output(command: argparse.ArgumentParser, metavar: str) -> None:
    command.add_argument("-o", "--output", metavar=metavar, required=True, help="the file to write")


def _convert(command: argparse.ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    _add_output(command, "OUT.tok")
    _add_source_options(command)
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    command.add_argument(
        "--special", metavar="NAME[=ID]", help="a rank file's special tokens; without an id, the next one", **names
    )
    command.add_argument("--control", metavar="NAME", help="more tokens that untrusted text must not produce", **names)


def _count(command: argparse.ArgumentParser) -> None:
    command.add_argument("text", metavar="TEXT", nargs="?", help="default: the files, or else standard input")
    _add_file_options(command, "text files; - is standard input")
    _add_tokenizer_options(command)
    command.add_argument("--no-special-tokens", action="store_true", help="leave out the template's tokens, as BOS")
    command.add_argument("--split-special-tokens", action="store_true", help="treat special tokens as plain text")


def _encode(command: argparse.ArgumentParser) -> None:
    _count(command)
    command.add_argument("--lines", action="store_true", help="take each line, without its line end, as a text")
    command.add_argument("-o", "--output", metavar="OUT", help="write here; .npy and .jsonl choose the format")
    command.add_argument("--format", choices=["ids", "tokens", "jsonl", "npy"], help="default: ids, one text a line")


def _decode(command: argparse.ArgumentParser) -> None:
    command.add_argument("ids", metavar="ID", nargs="*", help="default: the files, or else standard input")
    _add_file_options(command, "files of ids, split by spaces, commas or lines, or as a JSON list")
    _add_tokenizer_options(command)
    command.add_argument("--skip-special-tokens", action="store_true", help="leave special tokens out")
    command.add_argument("--skip-unknown-ids", action="store_true", help="leave out ids that name no token")


def _info(command: argparse.ArgumentParser) -> None:
    command.add_argument("tokenizer", metavar="X.tok")
    command.add_argument("--json", action="store_true", help="print everything, as JSON")


def _verify(command: argparse.ArgumentParser) -> None:
    command.add_argument("tokenizer", metavar="X.tok")
    command.add_argument("--against", metavar="SOURCE", help=f"what its own library reads: {_SOURCE}")
    _add_file_options(command, "texts to check besides the built-in ones")
    _add_source_options(command)


def _build(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--for", dest="files", metavar="X.tok", nargs="+", action="extend", default=[], help="what these files need"
    )
    command.add_argument("--features", metavar="a,b|all", help="features by name; they add to those of --for")
    command.add_argument("--target", help="a native library for ios, android-arm64, ... or a Zig triple")
    command.add_argument("--no-simd", action="store_true", help="for WASM engines without SIMD")
    _add_output(command, "OUT.wasm")


def _add_tokens(command: argparse.ArgumentParser) -> None:
    command.add_argument("tokenizer", metavar="X.tok")
    command.add_argument("names", metavar="NAME", nargs="*", help="default: the standard chat tokens")
    _add_output(command, "OUT.tok")
    command.add_argument("--multiple", metavar="N", type=int, default=128, help="pad to a multiple of N (default: 128)")


def _diff(command: argparse.ArgumentParser) -> None:
    command.add_argument("old", metavar="OLD.tok")
    command.add_argument("new", metavar="NEW.tok")


def _playground(command: argparse.ArgumentParser) -> None:
    command.add_argument("files", metavar="X.tok", nargs="*", help="default: the embedded GPT-2")
    command.add_argument("--port", type=_port, default=0, help="default: any free port")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 0xFFFF):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


_COMMANDS = {
    "convert": ("making:convert", "turn a model's tokenizer into a .tok", _convert),
    "encode": ("encoding:encode", "print a text's ids", _encode),
    "decode": ("decoding:decode", "print the text of ids", _decode),
    "count": ("encoding:count", "count a text's tokens", _count),
    "info": ("info:info", "show what a .tok holds and needs", _info),
    "verify": ("verifying:verify", "check that native, WASM and the source's library give the same ids", _verify),
    "build": ("making:build", "build the smallest WASM module or native library for given files", _build),
    "add-tokens": ("registry:add_tokens", "append special tokens without moving any id", _add_tokens),
    "diff": ("registry:diff", "exit with 1 unless NEW only appends to OLD or renames reserved slots", _diff),
    "playground": ("making:playground", "serve a page, on this machine only, that shows tokens live", _playground),
}
