"""`dottok playground`."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace


def playground_options(command: ArgumentParser) -> None:
    command.add_argument("files", metavar="X.tok", nargs="*", help="default: the embedded GPT-2")
    use = command.add_mutually_exclusive_group()
    use.add_argument("--port", type=_port, default=0, help="default: any free port")
    use.add_argument("--export", metavar="DIR", help="write the page as a static site, and don't serve it")


def playground(arguments: Namespace) -> None:
    from dottok.playground import export, serve

    if arguments.export is None:
        serve(arguments.files, port=arguments.port)
    else:
        export(arguments.files, arguments.export)
        print(f"Wrote the playground to {arguments.export}. Put that folder on any static host.")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 0xFFFF):
        raise ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
