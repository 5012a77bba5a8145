"""What the files beside a tokenizer say about it, in the ways that transformers has saved it over the years."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from dottok.converter.readers.file_content import json_of, refuse_web_page, text_of, unpack
from dottok.converter.readers.json_values import Node
from dottok.converter.sources import Source
from dottok.converter.spec import AddedToken, Spec
from dottok.errors import TokError, brief

_TOKEN_LISTS = ("additional_special_tokens", "extra_special_tokens")
#: In the order in which transformers gives new ones their ids.
STANDARD_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")


class ModelFolder:
    def __init__(self, source: Source) -> None:
        self._files = source.companions
        self.whole_model = source.whole_model
        self.hub_id = source.hub_id
        self.notes: list[str] = []

    def names(self) -> list[str]:
        return sorted(self._files)

    def text(self, name: str) -> str | None:
        if name not in self._files:
            return None
        with _naming(name):
            text = text_of(unpack(self._files[name]))
            refuse_web_page(text)
        return text

    def json(self, name: str) -> Node:
        """The file's object; an empty one if the file is not there."""
        text = self.text(name)
        with _naming(name):
            node = Node({} if text is None else json_of(text), name)
        node.as_type(dict)
        return node

    @cached_property
    def config(self) -> Node:
        return self.json("tokenizer_config.json")

    @cached_property
    def model_config(self) -> Node:
        return self.json("config.json")

    @cached_property
    def family(self) -> str:
        """The tokenizer's class or else the model's type, as `bert` or `xlmroberta`; empty if nothing says."""
        name = self.config["tokenizer_class"].text("") or self.model_config["tokenizer_class"].text("")
        if name.startswith(("PreTrainedTokenizer", "TokenizersBackend")):
            return ""
        name = name.removesuffix("Fast").removesuffix("Tokenizer") or self.model_config["model_type"].text("")
        return name.lower().replace("-", "").replace("_", "")

    @property
    def lists_tokens(self) -> bool:
        """Then transformers reads neither special_tokens_map.json nor added_tokens.json, which are older."""
        return bool(self.config["added_tokens_decoder"])

    @cached_property
    def _token_settings(self) -> dict[str, Node]:
        files = [self.config] if self.lists_tokens else [self.config, self.json("special_tokens_map.json")]
        return {key: file[key] for file in files for key in file.value}

    @cached_property
    def roles(self) -> dict[str, AddedToken | None]:
        """By keys such as `bos_token`. None means that the files say there is no such token. Ids are not set."""
        nodes = dict(self._token_settings)
        for key in (*_TOKEN_LISTS, "model_specific_special_tokens"):
            if key in nodes and isinstance(nodes[key].value, dict):
                nodes |= {role: nodes[key][role] for role in nodes[key].value}
        in_order = [*(key for key in STANDARD_ROLES if key in nodes), *sorted(nodes)]
        return {
            key: _named_token(nodes[key])
            for key in in_order
            if key.endswith("_token") and isinstance(nodes[key].value, str | dict | None)
        }

    def special_tokens(self) -> list[AddedToken]:
        """All tokens that are named as special, without their ids."""
        return [*filter(None, self.roles.values()), *self.extra_tokens()]

    def extra_tokens(self) -> list[AddedToken]:
        """The special tokens that have no role."""
        tokens: list[AddedToken | None] = []
        for key in _TOKEN_LISTS:
            if key in self._token_settings and isinstance(self._token_settings[key].value, list):
                tokens += map(_named_token, self._token_settings[key].items())
        return [token for token in tokens if token is not None]

    def listed_tokens(self) -> list[AddedToken]:
        """The added tokens that are listed with their ids."""
        special = {token.name: token for token in self.special_tokens()}
        decoder = self.config["added_tokens_decoder"]
        tokens = []
        for key in decoder.as_type(dict, {}):
            if not (key.isdecimal() and len(key) < 10):
                decoder.fail(f"{brief(key)} is not an id; export the tokenizer again")
            is_special = decoder[key]["special"].flag(False) or decoder[key]["content"].text() in special
            tokens.append(_token(decoder[key], int(key), is_special))
        if not decoder:
            ids = self.json("added_tokens.json")
            for name in ids.value:
                token = special.get(name) or AddedToken(0, name, normalized=True)
                token.id = ids[name].count()
                tokens.append(token)
        return sorted((token for token in tokens if token.name), key=lambda token: token.id)

    def add_listed_tokens(self, spec: Spec) -> None:
        """For a file that has no list of added tokens of its own."""
        added = {token.id: token for token in spec.added_tokens}
        names = spec.model.tokens | {id: token.name for id, token in added.items()}
        ids = {name: id for id, name in names.items()}
        listed = self.listed_tokens()
        for token in listed:
            if names.setdefault(token.id, token.name) != token.name:
                clash = f"duplicate id {token.id}, for both {brief(token.name)} and {brief(names[token.id])}"
            elif ids.setdefault(token.name, token.id) != token.id:
                clash = f"{brief(token.name)} has both the ids {token.id} and {ids[token.name]}"
            else:
                continue
            self.disagree(f"the added tokens beside the file do not fit it: {clash}")
            return
        for token in listed:
            own = added.get(token.id)
            if own is None:
                spec.added_tokens.append(token)
            elif own.special:
                own.lstrip, own.rstrip = token.lstrip, token.rstrip
            else:
                own.control |= token.special

    def disagree(self, problem: str, *, can_follow: bool = True) -> None:
        """Whoever names a model expects the model's ids, and whoever names a file expects the file's."""
        if self.whole_model:
            cure = "convert with --follow transformers, or" if can_follow else "for the ids of its library,"
            raise TokError(f"{problem}; {cure} name this one file")
        self.notes.append(f"{problem}; the ids are those of this file alone")


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except TokError as error:
        raise TokError(f"{name} beside it: {error}") from None


def _named_token(node: Node) -> AddedToken | None:
    if isinstance(node.value, dict):
        token = _token(node, 0, special=True)
    else:
        token = AddedToken(0, node.text(""), special=True)
    return token if token.name else None


def _token(node: Node, id: int, special: bool) -> AddedToken:
    return AddedToken(
        id,
        node["content"].text(),
        special=special,
        normalized=node["normalized"].flag(not special),
        single_word=node["single_word"].flag(False),
        lstrip=node["lstrip"].flag(False),
        rstrip=node["rstrip"].flag(False),
    )
