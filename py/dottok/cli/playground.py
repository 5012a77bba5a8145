"""`dottok playground`."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace


def playground_options(command: ArgumentParser) -> None:
    command.add_argument("files", metavar="X.tok", nargs="*", help="default: the embedded GPT-2")
    command.add_argument("--port", type=_port, default=0, help="default: any free port")


def playground(arguments: Namespace) -> None:
    from dottok.playground import serve

    serve(arguments.files, port=arguments.port)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 0xFFFF):
        raise ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
