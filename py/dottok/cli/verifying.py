"""`dottok verify`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from dottok import Tokenizer
from dottok.building.sample_texts import sample_texts
from dottok.cli.chat_verifying import verify_chat
from dottok.cli.info import print_notes
from dottok.cli.loading import open_tokenizer
from dottok.cli.options import SOURCE, add_file_options, add_source_options, source_options
from dottok.cli.terminal import escaped
from dottok.cli.text_input import TextReader, label_of
from dottok.editing.describe import describe
from dottok.errors import TokError
from dottok.system.progress import progress_bar

_DIFFERENCES_SHOWN = 5

_Encode = Callable[[str], list[int]]


def verify_options(command: ArgumentParser) -> None:
    command.add_argument("tokenizer", metavar="X.tok")
    command.add_argument("--against", metavar="SOURCE", help=f"what its own library reads: {SOURCE}")
    add_file_options(command, "texts to check besides the built-in ones")
    add_source_options(command)


def verify(arguments: Namespace) -> int:
    if arguments.against is None and any(source_options(arguments).values()):
        raise TokError("--pattern, --revision, --subfolder and --follow describe the source; add --against SOURCE")
    native = open_tokenizer(arguments.tokenizer)
    wasm = open_tokenizer(arguments.tokenizer, "wasm")
    reader = TextReader(arguments.files, arguments.encoding)
    files = [(label_of(path), reader.whole(path)) for path in arguments.files]

    comparisons: list[tuple[str, _Encode, _Encode]] = [("wasm", native.encode, wasm.encode)]
    id_count = native.vocab_size
    if arguments.against is not None:
        from dottok.cli.references import load_reference

        reference = load_reference(arguments.against, **source_options(arguments))
        comparisons.append((reference.name, _encode_like(native, reference.plain_text), reference.encode))
        # Tokens that were appended since the conversion are not the reference's to know.
        id_count = min(id_count, reference.id_count)

    texts = [*((repr(text[:60]), text) for text in sample_texts(native, id_count)), *files]
    differences: list[str] = []
    with progress_bar() as report:
        for index, (label, text) in enumerate(texts):
            report("Verifying", index / len(texts))
            problems = [_difference(ours(text), theirs(text), name) for name, ours, theirs in comparisons]
            ids = native.encode(text)
            if native.decode(ids) != wasm.decode(ids):
                problems.append("native and wasm decode differently")
            if any(problems):
                differences.append(f"{label}: {'; '.join(filter(None, problems))}")

    for difference in differences[:_DIFFERENCES_SHOWN]:
        print(escaped(difference))
    if differences:
        raise TokError(f"{len(differences):,} of {len(texts):,} texts differ; is this the file's own source?")
    *others, last = ["native", *(name for name, _, _ in comparisons)]
    print(f"ok: {', '.join(others)} and {last} give the same ids on {len(texts):,} texts")
    print_notes(describe(native.to_bytes()))
    if arguments.against is None:
        print("To compare with the source's own library too, add --against SOURCE.")
    else:
        verify_chat([native, wasm], arguments.against, arguments.revision, arguments.subfolder)
    return 0


def _encode_like(tokenizer: Tokenizer, plain_text: bool) -> _Encode:
    return lambda text: tokenizer.encode(text, add_special_tokens=not plain_text, split_special_tokens=plain_text)


def _difference(ours: list[int], theirs: list[int], name: str) -> str | None:
    if ours == theirs:
        return None
    shorter = min(len(ours), len(theirs))
    at = next((index for index in range(shorter) if ours[index] != theirs[index]), shorter)
    return f"from token {at}, native gives {ours[at : at + 6]} and {name} gives {theirs[at : at + 6]}"
