"""The half of the adapter that knows tokens: their roles, their names and their text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, overload

from dottok.adapters.adapted import Adapted
from dottok.adapters.lacking import Adapter
from dottok.adapters.transformers import whisper
from dottok.errors import TokError

#: What `clean_up_tokenization_spaces` takes the spaces from, in this order.
_SPACED = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")
_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")


def _role_name(role: str) -> Any:
    def assign(self: Vocabulary, token: object) -> None:
        name = None if token is None else str(getattr(token, "content", token))
        if name is not None and self._dottok.token_to_id(name) is None:
            raise TokError(f"{role} must be in the vocabulary, and {name!r} is not: add it with `dottok add-tokens`")
        self._roles[role] = name

    return property(lambda self: self._roles[role], assign)


def _role_id(role: str) -> Any:
    def find(self: Vocabulary) -> int | None:
        name = self._roles[role]
        return None if name is None else self._dottok.token_to_id(name)

    def assign(self: Vocabulary, id: int | None) -> None:
        name = None if id is None else self._dottok.id_to_token(id)
        if id is not None and name is None:
            raise TokError(f"{role}_id must be in the vocabulary, and {id} is not")
        self._roles[role] = name

    return property(find, assign)


class Vocabulary(Adapter):
    _LABEL = "dottok's as_transformers()"

    bos_token, eos_token, unk_token, sep_token, pad_token, cls_token, mask_token = map(_role_name, _ROLES)
    bos_token_id, eos_token_id, unk_token_id, sep_token_id, pad_token_id, cls_token_id, mask_token_id = map(
        _role_id, _ROLES
    )

    def __init__(self, tokenizer: Adapted) -> None:
        self._dottok = tokenizer
        self._roles: dict[str, str | None] = dict.fromkeys(_ROLES) | tokenizer.special_tokens_map
        self._is_whisper = whisper.is_whisper(tokenizer)
        self.clean_up_tokenization_spaces = bool(tokenizer.clean_up_tokenization_spaces)

    # ---- Special tokens ----

    @property
    def special_tokens_map(self) -> dict[str, str]:
        return {role: name for role, name in self._roles.items() if name is not None}

    @property
    def extra_special_tokens(self) -> list[str]:
        """For a file that doesn't record its config's list, all special tokens that have no role."""
        listed = self._dottok.extra_special_tokens
        if listed is not None:
            return listed
        roles = self._dottok.special_tokens_map.values()
        return [name for name in self.convert_ids_to_tokens(self._dottok.special_token_ids) if name not in roles]

    @property
    def all_special_tokens(self) -> list[str]:
        return list(dict.fromkeys([*self.special_tokens_map.values(), *self.extra_special_tokens]))

    @property
    def all_special_ids(self) -> list[int]:
        return self.convert_tokens_to_ids(self.all_special_tokens)

    def get_special_tokens_mask(
        self, token_ids_0: Iterable[int], token_ids_1: None = None, already_has_special_tokens: bool = False
    ) -> list[int]:
        if token_ids_1 is not None or not already_has_special_tokens:
            raise NotImplementedError(
                "get_special_tokens_mask takes one sequence, with already_has_special_tokens=True"
            )
        special = set(self.all_special_ids)
        return [int(int(id) in special) for id in token_ids_0]

    # ---- Names ----

    @property
    def vocab_size(self) -> int:
        """Without the added tokens, which `len` counts too."""
        return int(self._dottok.model.vocab_size)

    def __len__(self) -> int:
        return len(self._vocabulary)

    def __bool__(self) -> bool:
        return True

    def get_vocab(self) -> dict[str, int]:
        return self._vocabulary.copy()

    vocab = property(get_vocab)

    @property
    def added_tokens_decoder(self) -> Mapping[int, Any]:
        return self._dottok.added_tokens_decoder

    def get_added_vocab(self) -> dict[str, int]:
        return {token.content: id for id, token in self.added_tokens_decoder.items()}

    added_tokens_encoder = property(get_added_vocab)

    @overload
    def convert_tokens_to_ids(self, tokens: str) -> int: ...  # type: ignore[overload-overlap]

    @overload
    def convert_tokens_to_ids(self, tokens: Iterable[str]) -> list[int]: ...

    def convert_tokens_to_ids(self, tokens: str | Iterable[str]) -> Any:
        if not isinstance(tokens, str):
            return list(map(self.convert_tokens_to_ids, tokens))
        id = self._dottok.token_to_id(tokens)
        return self.unk_token_id if id is None else id

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        ids = plain(ids)
        if isinstance(ids, Integral):
            return self._dottok.id_to_token(int(ids))
        skipped = set(self.all_special_ids if skip_special_tokens else ())
        return [self._dottok.id_to_token(id) for id in ids if id not in skipped]

    _convert_id_to_token = convert_ids_to_tokens  # `generate(stop_strings=...)` calls this.

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        names = map(self._dottok.id_to_token, range(self._dottok.vocab_size))
        return {name: id for id, name in enumerate(names) if name is not None}

    # ---- Text ----

    def convert_tokens_to_string(self, tokens: Iterable[str]) -> str:
        """A string that names no token stays as it is, in an unknown token's place. Pipelines pass such words."""
        names, unknown_id = list(tokens), self._dottok.unk_token_id
        ids = [unknown_id if (id := self._dottok.token_to_id(name)) is None else id for name in names]
        words = [name for name, id in zip(names, ids, strict=True) if id == unknown_id]
        text = self._dottok.decode([id for id in ids if id is not None])
        if not words:
            return text
        between = [] if unknown_id is None else text.split(self._dottok.decode([unknown_id]).strip() or "\0")
        if len(between) != len(words) + 1:
            raise TokError(f"{words[0]!r} is not in the vocabulary, so convert_tokens_to_string can't place it")
        return "".join(before + word for before, word in zip(between, [*words, ""], strict=True))

    def decode(
        self, token_ids: Any, skip_special_tokens: bool = False, clean_up_tokenization_spaces: bool | None = None
    ) -> Any:
        """The text of one sequence, or a list of texts for a batch. Ids that name no token are left out."""
        ids = plain(token_ids["input_ids"] if isinstance(token_ids, Mapping) else token_ids)
        options = skip_special_tokens, clean_up_tokenization_spaces
        if isinstance(ids, list) and ids and isinstance(ids[0], list):
            return [self._decode(row, *options) for row in ids]
        ids = ids if isinstance(ids, list) else [ids]
        # As in transformers, the rows of a batch keep their prompts.
        has_prompt = skip_special_tokens and self._is_whisper
        return self._decode(whisper.without_prompt(self._dottok, ids) if has_prompt else ids, *options)

    def _decode(self, ids: list[int], skip_special_tokens: bool, clean_up_tokenization_spaces: bool | None) -> str:
        text = self._dottok.decode(ids, skip_special_tokens=skip_special_tokens, skip_unknown_ids=True)
        text = whisper.without_timestamps(text) if self._is_whisper else text
        if clean_up_tokenization_spaces is None:
            clean_up_tokenization_spaces = self.clean_up_tokenization_spaces
        # transformers leaves BPE alone, whose spaces are the text's own.
        cleans = clean_up_tokenization_spaces and self._dottok.model.type != "bpe"
        return self.clean_up_tokenization(text) if cleans else text

    def batch_decode(
        self, sequences: Any, skip_special_tokens: bool = False, clean_up_tokenization_spaces: bool | None = None
    ) -> list[str]:
        rows = plain(sequences)
        texts = self.decode(rows, skip_special_tokens, clean_up_tokenization_spaces) if rows else []
        return [texts] if isinstance(texts, str) else texts

    @staticmethod
    def clean_up_tokenization(text: str) -> str:
        for spaced in _SPACED:
            text = text.replace(spaced, spaced.strip())
        return text


def plain(value: Any) -> Any:
    """Tensors, arrays and tuples, at any depth, as lists and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, (list, tuple, range)):
        return list(value) if value and type(value[0]) is int else list(map(plain, value))
    return value
