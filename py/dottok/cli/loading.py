"""Opens the .tok that a command line names."""

from __future__ import annotations

import os
from typing import Literal

from dottok import Tokenizer
from dottok.errors import TokError


def open_tokenizer(path: str | None, backend: Literal["native", "wasm"] = "native") -> Tokenizer:
    if path is None:
        return Tokenizer.default(backend=backend)
    if os.path.isdir(path) or not (os.path.exists(path) or path.endswith(".tok")):
        raise TokError(f"{path} is no .tok file; for a model folder or Hub id, run `dottok convert {path} -o X.tok`")
    try:
        return Tokenizer.from_file(path, backend=backend)
    except TokError as error:
        raise TokError(f"{path}: {error}") from None
