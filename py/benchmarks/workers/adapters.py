"""Each Python library behind one interface, through its fastest calls.

An adapter imports its library and returns a loader, so that load time leaves imports out. No template is applied.
"""

import base64
import json
import os
import socket
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Loaded(NamedTuple):
    encode: Callable[[str], Any]  # To anything that numpy takes as an array of ids.
    decode: Callable[[Any], str]
    decodes_arrays: bool  # Whether `decode` is faster on a numpy array than on a list.
    tokenizer: Any
    new_step: Callable[[], Callable[[int], str | None]] | None = None  # Starts a stream.


Loader = Callable[[str], Loaded]


def dottok(**options: Any) -> Loader:
    from dottok import Tokenizer

    def load(path: str) -> Loaded:
        tok = Tokenizer.from_file(path, **options)
        return Loaded(
            lambda text: tok.encode_to_numpy(text, add_special_tokens=False),
            tok.decode,
            True,
            tok,
            lambda: tok.decode_stream().step,
        )

    return load


def dottok_in_wasmtime() -> Loader:
    # Imports are not timed. A baseline may have all of this backend in the first module.
    __import__("dottok.engine.wasm")
    if find_spec("dottok.engine.wasmtime_backend"):
        __import__("dottok.engine.wasmtime_backend")
    return dottok(backend="wasm")


def dottok_in_wasmtime_for_the_first_time() -> Loader:
    def load(path: str) -> Loaded:
        with tempfile.TemporaryDirectory() as os.environ["DOTTOK_CACHE"]:
            return load_cached(path)

    load_cached = dottok_in_wasmtime()
    return load


def dottok_in_workerd(server: list[str]) -> Loader:
    """The server has the tokenizer's file already, and opens it for each request."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        subprocess.Popen([*server, f"--socket-fd=http={listener.fileno()}"], pass_fds=[listener.fileno()])
        connection = HTTPConnection(*listener.getsockname())

    def ask(method: str, text: str = "") -> bytes:
        connection.request(method, "/", text.encode() or None)
        return connection.getresponse().read()

    ask("GET")
    return lambda _: Loaded(lambda text: json.loads(ask("POST", text)), str, False, None)


def fastokens() -> Loader:
    from fastokens._native import Tokenizer

    def load(path: str) -> Loaded:
        tok = Tokenizer.from_file(path)
        return Loaded(lambda text: np.frombuffer(tok.encode_batch_flat([text])[0], np.uint32), tok.decode, False, tok)

    return load


def gigatoken() -> Loader:
    from gigatoken import Tokenizer

    def load(path: str) -> Loaded:
        tok = Tokenizer(path).backend
        return Loaded(tok.encode, lambda ids: tok.decode(ids).decode(errors="replace"), True, tok)

    return load


def tokie() -> Loader:
    from tokie import Tokenizer

    def load(path: str) -> Loaded:
        tok = Tokenizer.from_file(path)
        return Loaded(lambda text: tok.encode_batch_flat([text], False)[0], tok.decode, False, tok)

    return load


def tiktoken() -> Loader:
    from tiktoken import Encoding

    def load(path: str) -> Loaded:
        source = json.loads(Path(path).read_bytes())
        tokens = source["bpe_ranks"].split(" ")[2:]
        ranks = {base64.b64decode(token): rank for rank, token in enumerate(tokens)}
        tok = Encoding(path, pat_str=source["pat_str"], mergeable_ranks=ranks, special_tokens={})
        return Loaded(lambda text: tok.encode_to_numpy(text, disallowed_special=()), tok.decode, False, tok)

    return load


def tokenizers_1() -> Loader:
    library: Any = __import__("tokenizers")  # The type checker sees the reference's version of this name.
    library.set_max_threads(1)

    def load(path: str) -> Loaded:
        source = library.Tokenizer.from_file(path)
        source.padding = source.truncation = None
        tok = source.compile()
        return Loaded(
            lambda text: np.from_dlpack(tok.encode(text, add_special_tokens=False).ids_dlpack),
            lambda ids: tok.decode(ids, False),
            True,
            tok,
        )

    return load


def tokenizers_0() -> Loader:
    from tokenizers import Tokenizer
    from tokenizers.decoders import DecodeStream

    def load(path: str) -> Loaded:
        tok = Tokenizer.from_file(path)
        tok.no_padding()
        tok.no_truncation()
        return Loaded(
            lambda text: tok.encode_batch_fast([text], add_special_tokens=False)[0].ids,
            lambda ids: tok.decode(ids, False),
            False,
            tok,
            lambda: partial(DecodeStream(skip_special_tokens=False).step, tok),
        )

    return load


ADAPTERS: dict[str, Callable[[], Loader]] = {
    "dottok": dottok,
    "dottok-two-threads": dottok,
    "dottok-wasmtime": dottok_in_wasmtime,
    "dottok-wasmtime-first": dottok_in_wasmtime_for_the_first_time,
    "fastokens": fastokens,
    "gigatoken": gigatoken,
    "tokie": tokie,
    "tiktoken": tiktoken,
    "tokenizers-1": tokenizers_1,
    "tokenizers-0": tokenizers_0,
}
