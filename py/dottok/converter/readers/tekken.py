"""Reads Mistral's tekken.json: a rank file whose ids are shifted up to make room for the special tokens."""

from __future__ import annotations

from typing import Any

from dottok.converter.readers.json_values import Node
from dottok.converter.readers.rank_file import byte_pair_spec, token_from_base64
from dottok.converter.readers.token_templates import surround
from dottok.converter.spec import AddedToken, Spec
from dottok.errors import brief
from dottok.format import IDS_MAX

SOURCE = "tekken"

#: Files up to version 7 need not list their special tokens, and then have these.
_IMPLIED_SPECIAL_TOKENS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_RESULTS]"),
    *("[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]", "[PREFIX]", "[MIDDLE]"),
    *("[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]"),
)
_VERSIONS_THAT_IMPLY = ("v1", "v2", "v3", "v7")
_ROLES = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}


def read_tekken(document: Any) -> Spec:
    root = Node(document)
    config = root["config"]
    size, special_count = config["default_vocab_size"].count(), config["default_num_special_tokens"].count()
    entries = root["vocab"].items()
    if size > IDS_MAX:
        config["default_vocab_size"].fail(f"{size:,} is over the limit of {IDS_MAX:,} ids; use a smaller vocabulary")
    if not 0 < size - special_count <= len(entries):
        config.fail(f"its sizes ask for {size - special_count:,} of {len(entries):,} ranks; download the file again")

    tokens = {}
    for rank, entry in enumerate(entries[: size - special_count]):
        _check_rank(entry, rank)
        tokens[special_count + rank] = token_from_base64(entry["token_bytes"].text(), entry.path)
    spec = byte_pair_spec(SOURCE, tokens, config["pattern"].text())

    special_ids = _special_ids(root, special_count)
    spec.added_tokens += [AddedToken(id, name, special=True) for name, id in special_ids.items()]
    spec.special_tokens = {role: name for role, name in _ROLES.items() if name in special_ids}
    surround(spec, special_ids.get(_ROLES["bos_token"]), None)
    return spec


def _check_rank(entry: Node, place: int) -> None:
    if entry["rank"].count() != place:
        entry.fail(f"has the rank {entry['rank'].count()}, a duplicate id or one out of order; ranks count from 0")


def _special_ids(root: Node, count: int) -> dict[str, int]:
    listed = root["special_tokens"]
    if listed:
        for place, entry in enumerate(listed.items()):
            _check_rank(entry, place)
        names = [entry["token_str"].text() for entry in listed.items()]
    elif root["config"]["version"].text("") in _VERSIONS_THAT_IMPLY:
        names = list(_IMPLIED_SPECIAL_TOKENS)
    else:
        listed.fail(f"version {brief(root['config']['version'].value)} must list them; download the file again")
    names += [f"<SPECIAL_{id}>" for id in range(len(names), count)]
    if not len(names) == len({*names} - {""}) == count:
        listed.fail(f"expected at most {count} different names; export the tokenizer again")
    return {name: id for id, name in enumerate(names)}
