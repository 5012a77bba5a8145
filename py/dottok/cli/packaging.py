"""`dottok package`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from dottok import packaging
from dottok.cli.options import SOURCE, add_source_options, source_options
from dottok.cli.terminal import escaped


def package_options(command: ArgumentParser) -> None:
    command.add_argument("sources", metavar="SOURCE", nargs="+", help=f"a .tok, {SOURCE}; the first is the default")
    command.add_argument("--to", required=True, type=str.lower, choices=packaging.TARGETS, help="the kind of package")
    command.add_argument("-o", "--output", metavar="OUT", required=True, help="a folder, or an .aar or .jar")
    command.add_argument(
        "--features",
        metavar="a,b|all",
        help="only these calls besides encode and decode (default: all, which opens any .tok; for npm, every call)",
    )
    command.add_argument("--platforms", metavar="a,b", help="only these, such as ios or android-arm64 (default: all)")
    command.add_argument("--name", help="the package's name, for npm and react-native (default: from OUT)")
    add_source_options(command)


def package(arguments: Namespace) -> None:
    made = packaging.package(
        arguments.sources,
        arguments.to,
        arguments.output,
        features=arguments.features,
        platforms=arguments.platforms,
        name=arguments.name,
        **source_options(arguments),
    )
    print(escaped(str(made), keep_layout=True))
