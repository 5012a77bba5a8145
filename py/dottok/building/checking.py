"""Checks a new build against the installed native one."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from dottok.building.sample_texts import sample_texts
from dottok.engine.core import Core
from dottok.errors import TokError
from dottok.tokenizer import Tokenizer

Encode = Callable[[str], list[int]]


def check_module(module: bytes, native: Tokenizer, *, decodes: bool) -> int:
    """Returns the number of texts compared."""
    built = Tokenizer.from_bytes(native.to_bytes(), backend="wasm", module=module)
    texts = _compare(built.encode, native)
    if decodes and any(built.decode(ids) != native.decode(ids) for ids in map(native.encode, texts)):
        raise TokError("the new build decodes differently from the installed one: this is a bug in dottok")
    return len(texts)


def check_library(library: bytes, native: Tokenizer) -> int:
    """Returns the number of texts compared: none if the library is not one for this machine."""
    # Windows can't delete a library that is loaded.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "built.dll")
        path.write_bytes(library)
        try:
            built = Core(native.to_bytes(), module=str(path))
        except OSError:
            return 0
    return len(_compare(lambda text: built.encode(text, None, 0, False), native))


def _compare(encode: Encode, native: Tokenizer) -> list[str]:
    texts = sample_texts(native, native.vocab_size)
    for text in texts:
        if _outcome(encode, text) != _outcome(native.encode, text):
            raise TokError(f"the new build and the installed one differ on {text[:60]!r}: this is a bug in dottok")
    return [text for text in texts if isinstance(_outcome(native.encode, text), list)]


def _outcome(encode: Encode, text: str) -> list[int] | str:
    """A vocabulary with no unknown token refuses some texts, and must do so in every build."""
    try:
        return encode(text)
    except TokError as error:
        return str(error)
