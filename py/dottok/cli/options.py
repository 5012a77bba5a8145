"""The options that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

SOURCE = "a tokenizer file, a GGUF, a model folder, a Hugging Face Hub id, ollama:NAME or openai:NAME"
TOKENIZER = f"a .tok, {SOURCE} (default: $DOTTOK_TOKENIZER, or else the embedded GPT-2)"


def add_source_options(command: ArgumentParser) -> None:
    command.add_argument("--revision", help="a Hub branch, tag or commit")
    command.add_argument(
        "--pattern", help="how text is split, if the source doesn't say: gpt2, llama3, qwen, o200k, ..."
    )
    command.add_argument("--subfolder", help="where in the model its tokenizer is, such as tokenizer_2")
    command.add_argument(
        "--follow", choices=["transformers"], help="give AutoTokenizer's ids, where its class rebuilds the steps"
    )


def source_options(arguments: Namespace) -> dict[str, Any]:
    """What `add_source_options` has read, as `convert` takes it."""
    return {name: getattr(arguments, name) for name in ("revision", "pattern", "subfolder", "follow")}


def add_file_options(command: ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "-f", "--file", dest="files", metavar="FILE", nargs="+", action="extend", default=[], help=meaning
    )
    command.add_argument("--encoding", help="the input's encoding, if it is neither UTF-8 nor UTF-16 with a BOM")


def add_tokenizer_options(command: ArgumentParser) -> None:
    command.add_argument("-t", "--tokenizer", metavar="SOURCE", help=TOKENIZER)
    add_source_options(command)
    command.add_argument("--backend", choices=["native", "wasm"], default="native", help="default: native")


def add_text_options(command: ArgumentParser) -> None:
    """For the commands that encode texts."""
    command.add_argument(
        "text",
        metavar="TEXT",
        nargs="?",
        help="after -- if it is also a file's name (default: the files, or else standard input)",
    )
    add_file_options(command, "text files, gzipped or not; - is standard input")
    command.add_argument("--lines", action="store_true", help="take each line, without its line end, as a text")
    command.add_argument("--field", metavar="NAME", help="read JSON Lines, and take this field of each as a text")
    add_tokenizer_options(command)
    command.add_argument("--no-special-tokens", action="store_true", help="leave out the template's tokens, as BOS")
    command.add_argument("--split-special-tokens", action="store_true", help="treat special tokens as plain text")


def encoding_options(arguments: Namespace) -> dict[str, Any]:
    """What `add_text_options` has read, as the tokenizer's calls take it."""
    return {
        "add_special_tokens": not arguments.no_special_tokens,
        "split_special_tokens": arguments.split_special_tokens,
    }


def add_output(command: ArgumentParser, metavar: str) -> None:
    command.add_argument("-o", "--output", metavar=metavar, required=True, help="the file to write")
