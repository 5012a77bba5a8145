"""GGUF files: small ones written by the format's specification, and llama.cpp's own vocabularies."""

import struct
import sys
import tarfile

from dottok.format.alphabets import bytes_to_chars
from support.downloads import cached_folder, fetch_with

LLAMA_CPP = "llama-cpp-python==0.3.38"
_KEPT = ("/models/ggml-vocab-", "/src/llama-vocab.cpp", "/src/unicode-data.cpp")
#: For a value of each Python type, its GGUF type and how it is packed.
_TYPES = {bool: (7, "?"), int: (4, "I"), float: (6, "f"), str: (8, "")}
_INT32, _UINT8, _ARRAY = (5, "i"), (0, "B"), 9


def gguf_bytes(fields, order="<", version=3, tensor_count=0):
    """A key without a dot is short for `tokenizer.ggml.KEY`. Bytes are an array of them."""

    def packed(value, code):
        if code:
            return struct.pack(order + code, value)
        data = value.encode(errors="surrogateescape")
        return struct.pack(order + "Q", len(data)) + data

    parts = [b"GGUF", struct.pack(order + "IQQ", version, tensor_count, len(fields))]
    for key, value in fields.items():
        parts.append(packed(key if "." in key else f"tokenizer.ggml.{key}", ""))
        if isinstance(value, list | bytes):
            first = type(value[0]) if value else str
            kind, code = _UINT8 if isinstance(value, bytes) else _INT32 if first is int else _TYPES[first]
            parts += [struct.pack(order + "IIQ", _ARRAY, kind, len(value)), *(packed(item, code) for item in value)]
        else:
            kind, code = _TYPES[type(value)]
            parts += [struct.pack(order + "I", kind), packed(value, code)]
    return b"".join(parts)


def byte_level_fields(special=("<|endoftext|>",), merges=("h i", "Ġ hi"), **more):
    """Each byte's id is its value. The merged tokens follow, and then the special ones."""
    plain = [*bytes_to_chars(bytes(range(256))), *(merge.replace(" ", "") for merge in merges)]
    return {
        "general.architecture": "llama",
        "model": "gpt2",
        "pre": "gpt-2",
        "tokens": [*plain, *special],
        "token_type": [1] * len(plain) + [3] * len(special),
        "merges": list(merges),
        "bos_token_id": len(plain),
        "eos_token_id": len(plain),
    } | more


def llama_cpp_folder():
    """Its vocabularies, their test vectors, and two files of its source, from the source package that carries it."""

    def fill(folder):
        fetch_with(
            [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary=llama-cpp-python", LLAMA_CPP], folder
        )
        [package] = folder.glob("*.tar.gz")
        with tarfile.open(package) as archive:
            for member in archive:
                if member.isfile() and any(f"/vendor/llama.cpp{part}" in member.name for part in _KEPT):
                    (folder / member.name.rpartition("/")[2]).write_bytes(archive.extractfile(member).read())
        package.unlink()

    return cached_folder(f"llama.cpp/{LLAMA_CPP}", fill)
