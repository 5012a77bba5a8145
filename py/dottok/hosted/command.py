"""The `dottok` command of the npm package `dottok-cli`: three of the Python tool's commands."""

from argparse import Namespace

from dottok import cli
from dottok.cli import converting
from dottok.cli import info as informing
from dottok.cli.arguments import COMMANDS
from dottok.cli.converting import convert_options
from dottok.cli.info import info_options
from dottok.cli.loading import named_source
from dottok.cli.terminal import tell
from dottok.errors import TokError
from dottok.hosted.refusals import check_source, needs_python

__all__ = ["convert", "convert_options", "info", "info_options", "main"]

_COMMANDS = {
    "convert": (".hosted.command:convert", COMMANDS["convert"][1]),
    "info": (".hosted.command:info", COMMANDS["info"][1]),
    "package": (".hosted.packaging:package", "make an npm package with your models inside"),
}


def main(*words: str) -> int:
    if words and words[0] in COMMANDS.keys() - _COMMANDS.keys():
        tell("error", str(needs_python(f"`dottok {words[0]}`")))
        return 1
    return cli.main(words, _COMMANDS)


def convert(arguments: Namespace) -> None:
    check_source(arguments.source, arguments.follow)
    converting.convert(arguments)


def info(arguments: Namespace) -> None:
    if (source := named_source(arguments)) is None:
        raise TokError("name a source, as in `dottok info model.tok`")
    check_source(source, arguments.follow)
    informing.info(arguments)
