"""What a tokenizer knows besides its ids: tokens' roles and kinds, and its model's settings."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Literal, NamedTuple

from dottok.calls import vocabulary
from dottok.calls.model import Model, read_model
from dottok.engine import values
from dottok.engine.core import Core
from dottok.lib import abi

_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")


class AddedToken(NamedTuple):
    content: str
    special: bool
    normalized: bool
    single_word: bool
    lstrip: bool
    rstrip: bool


class Facts:
    """The read-only properties of `Tokenizer`. A list or a dict is a new one each time."""

    _core: Core
    _data: bytes

    @property
    def vocab_size(self) -> int:
        """The highest id plus one, added tokens included."""
        return self._setting(abi.VOCAB_SIZE) or 0

    # ---- Roles ----

    @property
    def bos_token_id(self) -> int | None:
        return self._setting(abi.BOS_ID)

    @property
    def eos_token_id(self) -> int | None:
        return self._setting(abi.EOS_ID)

    @property
    def pad_token_id(self) -> int | None:
        return self._setting(abi.PAD_ID)

    @property
    def unk_token_id(self) -> int | None:
        return self._setting(abi.UNK_ID)

    @property
    def cls_token_id(self) -> int | None:
        return self._later_role(abi.CLS_ID, "cls_token")

    @property
    def sep_token_id(self) -> int | None:
        return self._later_role(abi.SEP_ID, "sep_token")

    @property
    def mask_token_id(self) -> int | None:
        return self._later_role(abi.MASK_ID, "mask_token")

    @property
    def bos_token(self) -> str | None:
        return self._name(self.bos_token_id)

    @property
    def eos_token(self) -> str | None:
        return self._name(self.eos_token_id)

    @property
    def pad_token(self) -> str | None:
        return self._name(self.pad_token_id)

    @property
    def unk_token(self) -> str | None:
        return self._name(self.unk_token_id)

    @property
    def cls_token(self) -> str | None:
        return self._name(self.cls_token_id)

    @property
    def sep_token(self) -> str | None:
        return self._name(self.sep_token_id)

    @property
    def mask_token(self) -> str | None:
        return self._name(self.mask_token_id)

    @property
    def special_tokens_map(self) -> dict[str, str]:
        """The token in each role that has one, such as `bos_token`."""
        named = {role: name for role, name in self._metadata["special_tokens"].items() if isinstance(name, str)}
        return named | {role: name for role in _ROLES if (name := getattr(self, role)) is not None}

    @property
    def extra_special_tokens(self) -> list[str] | None:
        """The special tokens that the source's config lists besides its roles; None if the file doesn't say."""
        names = self._metadata["extra_special_tokens"]
        return None if names is None else list(names)

    # ---- Kinds of tokens, each in ascending order ----

    @property
    def special_token_ids(self) -> list[int]:
        """The tokens that `skip_special_tokens` skips."""
        return self._ids(abi.IDS_SPECIAL)

    @property
    def control_token_ids(self) -> list[int]:
        """The tokens that untrusted text never gives: the special ones, and the markers of a chat."""
        return self._ids(abi.IDS_CONTROL)

    @property
    def stop_token_ids(self) -> list[int]:
        """The tokens that end a generation: EOS, those that the model's configs name, and the end of a turn."""
        return self._ids(abi.IDS_STOP)

    @property
    def added_token_ids(self) -> list[int]:
        return self._ids(abi.IDS_ADDED)

    @property
    def added_tokens_decoder(self) -> dict[int, AddedToken]:
        kinds = (abi.IDS_SPECIAL, abi.IDS_NORMALIZED, abi.IDS_SINGLE_WORD, abi.IDS_LSTRIP, abi.IDS_RSTRIP)
        members = [set(self._ids(kind)) for kind in kinds]
        return {id: AddedToken(self._name(id) or "", *(id in ids for ids in members)) for id in self.added_token_ids}

    # ---- The model's settings ----

    @cached_property
    def model(self) -> Model:
        return read_model(self._data, self._metadata["model_vocab_size"], set(self.added_token_ids))

    @property
    def model_max_length(self) -> int | None:
        """The most tokens that the model takes, if its source says."""
        return self._setting(abi.MODEL_MAX_LENGTH)

    @property
    def model_input_names(self) -> list[str]:
        """What `tok(...)` returns by default."""
        return ["input_ids", *["token_type_ids"] * (self._setting(abi.USES_TYPE_IDS) == 1), "attention_mask"]

    @property
    def padding_side(self) -> Literal["left", "right"]:
        return "left" if self._setting(abi.PADS_LEFT) == 1 else "right"

    @property
    def truncation_side(self) -> Literal["left", "right"]:
        return "left" if self._setting(abi.TRUNCATES_LEFT) == 1 else "right"

    @property
    def clean_up_tokenization_spaces(self) -> bool | None:
        """What the source tells `transformers` to do. `decode` never does it."""
        setting = self._setting(abi.CLEANS_UP_SPACES)
        return None if setting is None else bool(setting)

    @property
    def chat_template(self) -> str | None:
        """The Jinja source of the default chat template."""
        source: str | None = self._metadata["chat_templates"].get("default")
        return source

    def _later_role(self, key: int, role: str) -> int | None:
        """Older files have these roles only as the names that a chat template sees."""
        id = self._setting(key)
        name = self._metadata["special_tokens"].get(role) if id is None else None
        return vocabulary.token_to_id(self._core, name) if isinstance(name, str) else id

    def _name(self, id: int | None) -> str | None:
        return None if id is None else vocabulary.id_to_token(self._core, id)

    def _ids(self, kind: int) -> list[int]:
        if kind not in self._id_lists:
            self._id_lists[kind] = self._core.call(abi.CALL_TOKEN_IDS, values.read_list, words=values.words(kind))
        return self._id_lists[kind].copy()

    def _setting(self, key: int) -> int | None:
        if key not in self._settings:
            value = self._core.call(abi.CALL_GET, values.read_number, words=values.words(key))
            self._settings[key] = None if value == abi.NONE else value
        return self._settings[key]

    @cached_property
    def _settings(self) -> dict[int, int | None]:
        return {}

    @cached_property
    def _id_lists(self) -> dict[int, list[int]]:
        return {}

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        from dottok.format.metadata import parse_metadata

        return parse_metadata(self._core.call(abi.CALL_METADATA, values.read_bytes))
