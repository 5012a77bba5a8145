"""A model as the file holds it: its tokens' stored text, its merges or scores, and its part of the model record."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from dottok.converter import spec
from dottok.converter.passes.bpe_merges import Merge, live_merges
from dottok.converter.spec.names import check_token_sizes
from dottok.errors import TokError, brief
from dottok.format import (
    AFFIX_SIZE_MAX,
    IDS_MAX,
    TEXT_SIZE_MAX,
    Alphabet,
    ModelFlag,
    ModelKind,
)
from dottok.format.alphabets import UTF8_BYTES, stored_text

_KINDS = {
    spec.Bpe: ModelKind.BPE,
    spec.Unigram: ModelKind.UNIGRAM,
    spec.WordPiece: ModelKind.WORDPIECE,
    spec.WordLevel: ModelKind.WORDLEVEL,
    spec.LengthMax: ModelKind.LENGTH_MAX,
}


@dataclass
class Vocabulary:
    kind: ModelKind
    alphabet: Alphabet
    #: Stored text by id. A name that the alphabet cannot spell is not here.
    texts: dict[int, bytes]
    unknown_id: int | None
    flags: int = 0
    byte_ids: dict[int, int] = field(default_factory=dict)
    prefix: bytes = b""
    suffix: bytes = b""
    merges: list[Merge] = field(default_factory=list)
    ranks: list[int] = field(default_factory=list)

    def features(self) -> set[str]:
        plain = self.alphabet == Alphabet.BYTES and self.unknown_id is None and not self.prefix and not self.suffix
        return {self.kind.name.lower(), *(["bpe_chars"] if self.kind == ModelKind.BPE and not plain else [])}

    def falls_back_on_every_byte(self) -> bool:
        return set(UTF8_BYTES).issubset(self.byte_ids)

    def made_among(self, ids: Iterable[int]) -> set[int]:
        """Those of `ids` that the model may give, or needs the text of."""
        made = {token_id for token_id in ids if token_id in self.texts}
        if not self.flags & ModelFlag.LIVE_MERGES:
            return made
        used = {self.unknown_id, *self.byte_ids.values(), *(result for _, _, result in self.merges)}
        return {token_id for token_id in made if token_id in used or self._is_looked_up(self.texts[token_id])}

    def _is_looked_up(self, text: bytes) -> bool:
        chars = text.decode(errors="ignore")
        if self.flags & ModelFlag.IGNORE_MERGES and chars.encode() == text:
            return True
        return len(text if self.alphabet == Alphabet.BYTES else chars) == 1


def build_vocabulary(model: spec.Model, alphabet: Alphabet, report: Callable[[float], None]) -> Vocabulary:
    texts = {token_id: text for token_id, name in sorted(model.tokens.items()) if (text := stored_text(name, alphabet))}
    _check_sizes(texts)
    vocabulary = Vocabulary(_KINDS[type(model)], alphabet, texts, model.unknown_id)
    if isinstance(model, spec.Bpe | spec.Unigram) and alphabet != Alphabet.BYTES:
        vocabulary.byte_ids = model.byte_ids
    if isinstance(model, spec.Bpe | spec.WordPiece):
        vocabulary.prefix = _affix(model.prefix, alphabet)
    if isinstance(model, spec.Unigram) and model.sentencepiece:
        vocabulary.flags = ModelFlag.SENTENCEPIECE
    if isinstance(model, spec.Bpe):
        vocabulary.suffix = _affix(model.suffix, alphabet)
        _add_bpe(vocabulary, model, report)
    return vocabulary


def _check_sizes(texts: dict[int, bytes]) -> None:
    check_token_sizes(texts.values())
    if sum(map(len, texts.values())) > TEXT_SIZE_MAX:
        raise TokError(f"the tokens' text is over the limit of {TEXT_SIZE_MAX >> 20} MiB; use a smaller vocabulary")


def _affix(name: str, alphabet: Alphabet) -> bytes:
    text = stored_text(name, alphabet) or b""
    if len(text) > AFFIX_SIZE_MAX:
        raise TokError(f"the model's prefix or suffix is over the limit of {AFFIX_SIZE_MAX} bytes; shorten it")
    return text


def _add_bpe(vocabulary: Vocabulary, model: spec.Bpe, report: Callable[[float], None]) -> None:
    texts = vocabulary.texts
    if not _can_meet_unknown(vocabulary):
        vocabulary.unknown_id = None
    elif model.missing_unknown is not None:
        raise TokError(f"model.unk_token: {brief(model.missing_unknown)} is not in the vocabulary; add it or use null")
    elif vocabulary.unknown_id not in texts and any(vocabulary.unknown_id in merge[:2] for merge in model.merges):
        raise TokError("model.merges: a merge with an empty unknown token is not supported; remove it")
    if model.fuse_unknown and vocabulary.unknown_id is not None:
        vocabulary.flags |= ModelFlag.FUSE_UNKNOWN
    if model.ignore_merges:
        vocabulary.flags |= ModelFlag.IGNORE_MERGES

    ranks: Sequence[int] = model.ranks or range(len(model.merges))
    stand_ins = {vocabulary.unknown_id, *vocabulary.byte_ids.values()}
    if model.prefix or model.suffix or any(left in stand_ins or right in stand_ins for left, right, _ in model.merges):
        kept = [index for index, merge in enumerate(model.merges) if all(token_id in texts for token_id in merge)]
    else:
        vocabulary.flags |= ModelFlag.LIVE_MERGES
        symbols = {name: token_id for token_id in texts if len(name := model.tokens[token_id]) == 1}
        kept = live_merges(model.merges, ranks, lambda token_id: map(symbols.get, model.tokens[token_id]), report)
    if len(kept) > IDS_MAX:
        raise TokError(f"the model has {len(kept):,} merges, over the limit of {IDS_MAX:,}; use a smaller one")
    vocabulary.merges = [model.merges[index] for index in kept]
    first_of_rank: dict[int, int] = {}
    tied_ranks = [first_of_rank.setdefault(ranks[index], place) for place, index in enumerate(kept)]
    vocabulary.ranks = tied_ranks if len(first_of_rank) < len(kept) else []


def _can_meet_unknown(vocabulary: Vocabulary) -> bool:
    if vocabulary.alphabet != Alphabet.BYTES:
        return not vocabulary.falls_back_on_every_byte()
    texts = set(vocabulary.texts.values())
    forms = {(prefix, suffix) for prefix in (b"", vocabulary.prefix) for suffix in (b"", vocabulary.suffix)}
    return not all(prefix + bytes([byte]) + suffix in texts for prefix, suffix in forms for byte in UTF8_BYTES)
