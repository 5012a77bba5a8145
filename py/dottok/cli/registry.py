"""`dottok add-tokens` and `dottok diff`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from itertools import islice

from dottok import Tokenizer
from dottok.cli.loading import open_tokenizer
from dottok.cli.options import add_output
from dottok.cli.terminal import escaped
from dottok.editing.differences import compare
from dottok.editing.registry import CHAT_TOKENS, append_special_tokens, reserved_ids
from dottok.format import MAGIC
from dottok.format.packing import packed_for
from dottok.system.atomic import write_atomically
from dottok.system.outputs import check_replaceable

_LINES_SHOWN = 20


def add_tokens_options(command: ArgumentParser) -> None:
    command.add_argument("tokenizer", metavar="X.tok")
    command.add_argument("names", metavar="NAME", nargs="*", help="default: the standard chat tokens")
    add_output(command, "OUT.tok")
    command.add_argument("--multiple", metavar="N", type=int, default=128, help="pad to a multiple of N (default: 128)")


def add_tokens(arguments: Namespace) -> None:
    old = open_tokenizer(arguments.tokenizer)
    names = list(dict.fromkeys(arguments.names or CHAT_TOKENS))
    data = append_special_tokens(old.to_bytes(), names, multiple=arguments.multiple)
    new = Tokenizer.from_bytes(data)
    check_replaceable(arguments.output, MAGIC, ".tok", ".tok.gz")
    write_atomically(arguments.output, packed_for(arguments.output, data))

    for name in names:
        id = new.token_to_id(name)
        assert id is not None
        before = old.id_to_token(id) if id < old.vocab_size else None
        history = "new" if before is None else "already present" if old.token_to_id(name) == id else f"was {before}"
        print(escaped(f"{id:>7}  {name}  ({history})"))
    resize = "no resize" if new.vocab_size == old.vocab_size else "resize the model's embeddings if they have fewer"
    print(f"Embedding rows: {old.vocab_size} before, {new.vocab_size} after ({resize})")
    print(f"Reserved slots left: {len(reserved_ids(data))}")


def diff_options(command: ArgumentParser) -> None:
    command.add_argument("old", metavar="OLD.tok")
    command.add_argument("new", metavar="NEW.tok")


def diff(arguments: Namespace) -> int:
    old, new = open_tokenizer(arguments.old), open_tokenizer(arguments.new)
    found = compare(old.to_bytes(), new.to_bytes())
    for label, lines in (("incompatible", found.breaking), ("compatible", found.additions), ("note", found.notes)):
        _show(label, lines, len(lines))
    print(f"Embedding rows: {old.vocab_size} before, {new.vocab_size} after")
    if found.breaking:
        print(escaped(f"{arguments.new} cannot stand in for {arguments.old}."))
        return 1
    print("Only appends or renames reserved slots." if found.additions else "The ids are the same.")
    return 0


def _show(label: str, lines: Iterable[str], count: int) -> None:
    for line in islice(lines, _LINES_SHOWN):
        print(f"{label}: {escaped(line)}")
    if count > _LINES_SHOWN:
        print(f"{label}: and {count - _LINES_SHOWN:,} more")
