"""Reads ids as people and programs write them, from input of any size."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from dottok.cli.byte_input import NPY_MAGIC, starts_with
from dottok.cli.text_input import TextReader
from dottok.cli.texts import Text, field_values, input_paths, lines_of, place
from dottok.errors import TokError, brief

_ID_DIGITS_MAX = 10
_WORD_CHARS_SHOWN = 40
#: numpy reads numbers several times faster, which from here on is worth its import.
_NUMPY_CHARS_MIN = 1 << 18
_CURE = "give whole numbers from 0, split by spaces, commas or lines, or as one JSON list"


class IdText(NamedTuple):
    #: The ids of one text, in runs that must be used up before the next text is asked for.
    runs: Iterable[Sequence[int]]
    path: str | None
    line: int | None


def read_ids(arguments: Namespace, reader: TextReader, *, per_line: bool) -> Iterator[IdText]:
    if arguments.ids:
        if arguments.files:
            raise TokError("give either ids or -f FILE, not both")
        if per_line:
            raise TokError("--lines and --field are for files and pipes; to read a file, put -f before its name")
        yield IdText(_parse(Text(" ".join(arguments.ids), None, None), is_argument=True), None, None)
        return
    for path, name in input_paths(arguments):
        with reader.open(path) as file:
            if starts_with(file, NPY_MAGIC):
                from dottok.cli.npy_input import npy_texts

                yield from (IdText(runs, name, None) for runs in npy_texts(file, path, per_line=per_line))
                continue
            pieces = reader.pieces(file, path)
            if arguments.field is not None:
                for ids, line in field_values(pieces, name, arguments.field, list):
                    if strays := [id for id in ids if type(id) is not int]:
                        raise TokError(f"{place(name, line)}: {brief(strays[0])} is not a token id")
                    yield IdText([ids], name, line)
            else:
                for text in lines_of(pieces, name, cr_ends_line=True) if per_line else [Text(pieces, name, None)]:
                    yield IdText(_parse(text), name, text.line)


def _parse(text: Text, *, is_argument: bool = False) -> Iterator[Sequence[int]]:
    line = text.line or 1

    def refusal(fault: str, before: str = "") -> TokError:
        return TokError(fault if is_argument else f"{place(text.path, line + before.count(chr(10)))}: {fault}")

    has_begun = is_list = is_closed = False
    for piece in _with_whole_words(text.pieces()):
        body = piece
        if not has_begun and piece.strip():
            has_begun, is_list = True, piece.lstrip().startswith("[")
            body = piece.replace("[", " ", 1) if is_list else piece
        after = ""
        if is_closed:
            body, after = "", body
        elif is_list:
            body, bracket, after = body.partition("]")
            is_closed = bool(bracket)
        body = body.replace(",", " ")
        ids = _numbers(body)
        if ids is None:
            word = next(word for word in body.split() if not _is_digits(word) or len(word) > _ID_DIGITS_MAX)
            raise refusal(_word_fault(word, is_argument), body[: body.find(word)])
        if after.strip():
            before = piece[: len(piece) - len(after.lstrip())]
            raise refusal("more follows the end of the list; for one list on each line, add --lines", before)
        line += piece.count("\n")
        yield ids
    if is_list and not is_closed:
        raise refusal("the list has no closing ]; is the input cut short?")


def _numbers(text: str) -> Any:
    """A list or an array; None if a word is no id."""
    if len(text) >= _NUMPY_CHARS_MIN and text.strip() and not text.encode().translate(None, b"0123456789 \t\r\n"):
        import numpy

        ids = numpy.fromstring(text, numpy.int64, sep=" ")
        if ids.max() < 10**_ID_DIGITS_MAX:
            return ids
    words = text.split()
    if words and not (_is_digits("".join(words)) and max(map(len, words)) <= _ID_DIGITS_MAX):
        return None
    return list(map(int, words))


def _is_digits(word: str) -> bool:
    return word.isascii() and word.isdigit()


def _word_fault(word: str, is_argument: bool) -> str:
    cure = _CURE
    if word.startswith("{"):
        cure = "for JSON Lines, name the list, as in --field ids"
    elif is_argument and word.rpartition(".")[2].isalpha() and "." in word:
        cure = "to read a file, put -f before its name"
    return f"{word[:_WORD_CHARS_SHOWN]!r} is not a token id; {cure}"


def _with_whole_words(pieces: Iterator[str]) -> Iterator[str]:
    """Moves each cut to the start of the word that it falls in, unless that is too long to be an id anyway."""
    text = next(pieces, "")
    for piece in pieces:
        end = text[-_WORD_CHARS_SHOWN:].replace(",", " ")
        word = end.split()[-1] if end[-1:].strip() else ""
        cut = len(text) - len(word) % _WORD_CHARS_SHOWN
        yield text[:cut]
        text = text[cut:] + piece
    yield text
