"""A GGUF's tokens with their types, roles and stop set, after llama.cpp's corrections by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import IntEnum

from dottok.converter.readers.gguf.fields import PREFIX, Fields
from dottok.converter.spec import AddedToken
from dottok.converter.spec.names import check_token_sizes
from dottok.errors import TokError, brief
from dottok.format.added_tokens import check_id_count


class Type(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


_SPECIAL = (Type.UNKNOWN, Type.CONTROL)
#: Roles that a token gets by its name where no key gives them.
_NAMED_ROLES = {
    "fim_pre": "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>"
    " <|plamo:fim_prefix|>",
    "fim_suf": "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>"
    " <|plamo:fim_suffix|>",
    "fim_mid": "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>"
    " <|plamo:fim_middle|>",
    "fim_pad": "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
    "fim_rep": "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
    "fim_sep": "<|file_sep|> <|plamo:file_separator|>",
}
_OLD_KEYS = {"prefix": "fim_pre", "suffix": "fim_suf", "middle": "fim_mid"}
_KEYS = ("bos", "eos", "eot", "eom", "unknown", "seperator", "padding", "mask", *_NAMED_ROLES, *_OLD_KEYS)
_STOP_ROLES = ("eos", "eot", "eom", "fim_pad", "fim_rep", "fim_sep")
_STOP_NAMES = (
    *("<|eot_id|>", "<|eom_id|>", "<|im_end|>", "<|end|>", "<|return|>", "<|call|>", "<|calls|>", "<|flush|>"),
    *("<end_of_turn>", "<end_of_utterance>", "<|endoftext|>", "<|end_of_text|>", "<｜end▁of▁sentence｜>", "</s>"),
    *("<EOT>", "_<EOT>", "[EOT]", "[EOS]", "<eos>", "<turn|>", "<|tool_response>", "[e~["),
    *("<|eot|>", "<|ifm|im_end|>"),
)
_FLINT_STOP_NAMES = ("<|user|>", "<|observation|>")
#: Harmony's markers inside a turn, which a reader of the output must see.
_ALWAYS_SHOWN = ("<|channel|>", "<|message|>", "<|start|>", "<|constrain|>")


class Tokens:
    def __init__(self, fields: Fields, default_ids: Mapping[str, int]) -> None:
        self._fields = fields
        self.names = [name or f"[EMPTY_{id}]" for id, name in enumerate(fields.texts("tokens"))]
        check_id_count(len(self.names))
        check_token_sizes(name.encode() for name in self.names)
        self.ids = {name: id for id, name in enumerate(self.names)}
        if len(self.ids) < len(self.names):
            twice = next(name for id, name in enumerate(self.names) if self.ids[name] != id)
            raise TokError(f"{PREFIX}tokens has {brief(twice)} twice, so llama.cpp refuses it too; convert it again")
        self.types = list(fields.numbers("token_type", len(self.names), Type.NORMAL))
        self.roles = self._stated_roles(default_ids)
        #: Matched in text only while special tokens are looked for, and left out when those are skipped.
        self._special = {id for id, kind in enumerate(self.types) if kind in _SPECIAL}
        self._always_matched = {id for id, kind in enumerate(self.types) if kind == Type.USER_DEFINED}
        self.stop_ids: set[int] = set()
        self._correct_by_name()
        # Ollama keeps the generation config's list.
        self.stop_ids.update(fields.ids("eos_token_ids"))

    def needed(self, role: str) -> int:
        if role not in self.roles:
            raise TokError(f"the GGUF adds a token to each text, but has no {PREFIX}{role}_token_id; convert it again")
        return self.roles[role]

    def is_matched(self, id: int) -> bool:
        return id in self._always_matched or id in self._special

    def is_always_matched(self, id: int) -> bool:
        return id in self._always_matched and id not in self._special

    def added(self, output: Callable[[str], str]) -> list[AddedToken]:
        """`output` spells a token's text for the decoder."""
        left, right = self._stripping()
        return [
            AddedToken(
                id, name, special=id in self._special, lstrip=name in left, rstrip=id in right, output=output(name)
            )
            for id in sorted(self._special | self._always_matched)
            for name in [self.names[id]]
        ]

    def _stated_roles(self, default_ids: Mapping[str, int]) -> dict[str, int]:
        roles = {key: id for key, id in default_ids.items() if id < len(self.names)}
        for key in _KEYS:
            if 0 <= (id := self._fields.number(f"{key}_token_id", -1)) < len(self.names):
                roles[_OLD_KEYS.get(key, key)] = id
        return roles

    def _correct_by_name(self) -> None:
        for role, names in _NAMED_ROLES.items():
            if role not in self.roles and (found := self._among(*names.split())):
                self.roles[role] = min(found)
                self._special.add(min(found))
        named = self._among(*_STOP_NAMES, *_FLINT_STOP_NAMES * (self._fields.text("pre") == "flint"))
        self._special |= named
        self.stop_ids = named | {self.roles[role] for role in _STOP_ROLES if role in self.roles}
        shown = self._among(*_ALWAYS_SHOWN)
        if self._among("<|call|>", "<|calls|>") and self._among("<|return|>", "<|flush|>"):
            # Here it ends a message, and the turn goes on.
            shown |= self._among("<|end|>")
            self.stop_ids -= self._among("<|end|>")
        self._special -= shown
        self._always_matched |= shown
        if self.stop_ids & self._among("<|tool_response>", "<|plamo:eos|>") or self._among('<rfl:parameter name="'):
            # Here it is HTML's closing tag.
            for ids in (self.stop_ids, self._special, self._always_matched):
                ids -= self._among("</s>")

    def _among(self, *names: str) -> set[int]:
        return {self.ids[name] for name in names if name in self.ids}

    def _stripping(self) -> tuple[set[str], set[int]]:
        """The names that take in the whitespace on their left, and the ids that do so on their right."""
        pre, architecture = self._fields.text("pre"), self._fields.text("general.architecture")
        model = self._fields.blob("general.name").lower()
        if any(part in pre for part in ("jina-v2-de", "jina-v2-es", "jina-v2-code", "mmbert")) or any(
            part in architecture for part in ("nomic-bert-moe", "jina-bert-v3")
        ):
            return {"<mask>"}, set()
        if b"phi-3" in model or b"phi3" in model:
            return set(), (self._special | self._always_matched) - self._among("<unk>", "<s>", "<|endoftext|>")
        return {"[MASK]"} if b"modern-bert" in model else set(), set()
