"""The options that several commands share."""

from argparse import ArgumentParser

SOURCE = "a tokenizer file, a model folder or a Hugging Face Hub id"


def add_source_options(command: ArgumentParser) -> None:
    command.add_argument("--revision", help="a Hub branch, tag or commit")
    command.add_argument("--pattern", help="for a tiktoken rank file: a family (cl100k, o200k, llama3, ...) or a regex")


def add_file_options(command: ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "-f", "--file", dest="files", metavar="FILE", nargs="+", action="extend", default=[], help=meaning
    )
    command.add_argument("--encoding", help="the input's encoding, if it is neither UTF-8 nor UTF-16 with a BOM")


def add_tokenizer_options(command: ArgumentParser) -> None:
    command.add_argument("-t", "--tokenizer", metavar="X.tok", help="the tokenizer (default: the embedded GPT-2)")
    command.add_argument("--backend", choices=["native", "wasm"], default="native", help="default: native")


def add_output(command: ArgumentParser, metavar: str) -> None:
    command.add_argument("-o", "--output", metavar=metavar, required=True, help="the file to write")
