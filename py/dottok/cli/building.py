"""`dottok build`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from dottok.cli.options import add_output


def build_options(command: ArgumentParser) -> None:
    command.add_argument(
        "--for", dest="files", metavar="X.tok", nargs="+", action="extend", default=[], help="what these files need"
    )
    command.add_argument("--features", metavar="a,b|all", help="features or calls; they add to those of --for")
    command.add_argument("--target", help="a native library for ios, android-arm64, ... or a Zig triple")
    command.add_argument("--no-simd", action="store_true", help="for WASM engines without SIMD")
    add_output(command, "OUT.wasm")


def build(arguments: Namespace) -> None:
    from dottok.building import build as build_binary

    print(
        build_binary(
            arguments.output,
            files=arguments.files,
            features=arguments.features,
            target=arguments.target,
            simd=not arguments.no_simd,
        )
    )
