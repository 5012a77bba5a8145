"""Reads "length-max" JSON: a greedy longest match over UTF-8 bytes, whose keys spell bytes in Latin-1."""

from __future__ import annotations

from typing import Any

from dottok.converter import spec
from dottok.converter.readers.json_models import read_model
from dottok.converter.readers.json_values import Node
from dottok.errors import brief
from dottok.format.alphabets import bytes_to_chars

SOURCE = "length-max"

_ROLES = {"pad_token": "<pad>", "unk_token": "<unk>", "bos_token": "<bos>", "eos_token": "<eos>"}


def read_length_max(document: Any) -> spec.Spec:
    root = Node(document)
    vocab = root["vocab"]
    plain = Node({"type": "WordLevel", "vocab": vocab.value, "unk_token": _ROLES["unk_token"]})
    keys, ids = read_model(plain, exact_scores=True).tokens, vocab.value
    if root["vocab_size"].count(len(ids)) not in (len(ids), max(keys, default=-1) + 1):
        root["vocab_size"].fail(f"says {root['vocab_size'].count():,}, but vocab has {len(ids):,}; export it again")

    listed = [item.text() for item in root["special_tokens"].items()] if root["special_tokens"] else []
    special = {}
    for name in [*_ROLES.values(), *listed]:
        id = ids.get(name, ids.get(name.encode().decode("latin-1")))
        if id is None or not name:
            vocab.fail(f"lacks the special token {brief(name)}; add it with an id")
        special[id] = spec.AddedToken(id, name, special=True)

    size_max = root["max_token_len"].count()
    tokens = {}
    unreachable = []
    for id, key in keys.items():
        if id in special:
            continue
        if not key or max(key) > "\xff":
            vocab.fail(f"{brief(key)} is not bytes written as Latin-1; list it in special_tokens, or remove it")
        name = bytes_to_chars(key.encode("latin-1"))
        if len(key) <= max(size_max, 1):
            tokens[id] = name
        else:
            unreachable.append(spec.AddedToken(id, key, pattern="", output=name))
    return spec.Spec(
        source=SOURCE,
        model=spec.LengthMax(tokens=tokens, unknown_id=ids[_ROLES["unk_token"]]),
        added_tokens=[*special.values(), *unreachable],
        pre_tokenizer=[spec.BytesToChars()],
        decoder=[spec.CharsToBytes(), spec.Fuse()],
        special_tokens=dict(_ROLES),
    )
