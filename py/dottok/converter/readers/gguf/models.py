"""One class for each value of `tokenizer.ggml.model`: how llama.cpp encodes with it, said in a Spec's terms."""

from __future__ import annotations

import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping

from dottok.converter import spec
from dottok.converter.passes.bpe_merges import Merge, live_merges, merges_by_splitting
from dottok.converter.readers.gguf import characters
from dottok.converter.readers.gguf.fields import PREFIX, Fields
from dottok.converter.readers.gguf.splits import find_pre, split_steps
from dottok.converter.readers.gguf.tokens import Tokens, Type
from dottok.converter.readers.token_templates import surround
from dottok.errors import TokError, brief
from dottok.format import U32_MAX, Behavior, Scope
from dottok.format.alphabets import SPACE_MARK, bytes_to_chars
from dottok.format.tables import CodePointSet

SOURCE = "gguf"
REFUSED_MODELS = {
    **dict.fromkeys(
        ("plamo2", "plamo3"), "it sums whole-number scores from the right, which no model of the core does"
    ),
    "hybriddna": "it cuts DNA into k-mers between tags, which no step of the core does",
    "test": "it hashes the text, and has no vocabulary",
}

_UNKNOWN_PENALTY = 10.0
_SCORE_MAX = 3e38
_MARK_SPACES = spec.Replace(" ", SPACE_MARK)
_FIRST_SPACE = spec.Scoped(Scope.FIRST, spec.Strip(1, 0, SPACE_MARK))
_UNMARK_SPACES = spec.Replace(SPACE_MARK, " ")
#: Each line starts with a mark, and each mark starts a word.
_WORDS_OF_LINES: list[spec.PreTokenizer] = [
    spec.Replace(spec.Regex(rf"\A(?=[^\n{SPACE_MARK}])"), SPACE_MARK),
    spec.Split(SPACE_MARK, Behavior.MERGED_WITH_NEXT),
]
_ORIGINAL = "convert the model that the GGUF was made from"
#: The first bytes that UTF-8 has, each with the code points that start with it.
_LEAD_BYTES = {
    **{byte: (byte, byte) for byte in range(0x80)},
    **{0xC0 + high: (high << 6, high << 6 | 0x3F) for high in range(2, 32)},
    **{0xE0 + high: (max(high << 12, 0x800), 0xD7FF if high == 13 else high << 12 | 0xFFF) for high in range(16)},
    **{0xF0 + high: (max(high << 18, 0x10000), min(high << 18 | 0x3FFFF, 0x10FFFF)) for high in range(5)},
}
_RWKV_ESCAPE = re.compile(rb"\\(x[0-9a-f]{2}|.)", re.DOTALL)


class Model(ABC):
    #: The ids of the roles that the file does not state.
    default_ids: Mapping[str, int] = {}
    adds_bos = always_adds_bos = adds_eos = False

    def __init__(self, fields: Fields) -> None:
        self.fields = fields

    @abstractmethod
    def build(self, tokens: Tokens) -> spec.Spec:
        """The model and its steps."""

    def output(self, text: str) -> str:
        """How the decoder must get an added token's text."""
        return text

    def add_template(self, result: spec.Spec, tokens: Tokens) -> None:
        bos = self.fields.flag("add_bos_token", self.adds_bos) or self.always_adds_bos
        eos = self.fields.flag("add_eos_token", self.adds_eos)
        surround(result, tokens.needed("bos") if bos else None, tokens.needed("eos") if eos else None)

    def scores(self, tokens: Tokens) -> tuple[float, ...]:
        scores = self.fields.numbers("scores", len(tokens.names), 0)
        if not all(abs(score) < _SCORE_MAX for score in scores):
            raise TokError(f"{PREFIX}scores has a number that is not finite; {_ORIGINAL}")
        return _float32(*scores)


class SentencePiece(Model):
    """Any two symbols that spell a token merge, the best score first, whatever the token's type."""

    default_ids: Mapping[str, int] = {"unknown": 0, "bos": 1, "eos": 2}
    adds_bos = True

    def build(self, tokens: Tokens) -> spec.Spec:
        byte_ids = _byte_ids(tokens)
        names = dict(enumerate(tokens.names))
        fallbacks = set(byte_ids.values())
        pieces = {id: name for id, name in names.items() if id not in fallbacks}
        _refuse_hidden_symbols(tokens)
        scores = self.scores(tokens)
        merges, ranks = merges_by_splitting(pieces, {id: -scores[id] for id in pieces})
        model = spec.Bpe(tokens=names, merges=merges, ranks=ranks, byte_ids=byte_ids)
        # Without a byte's token llama.cpp fails on the text.
        model.unknown_id = tokens.roles.get("unknown")
        has_prefix = self.fields.flag("add_space_prefix", True)
        return spec.Spec(
            source=SOURCE,
            model=model,
            normalizer=[*[spec.Prepend(SPACE_MARK)] * has_prefix, _MARK_SPACES],
            decoder=[*[_FIRST_SPACE] * has_prefix, _UNMARK_SPACES, spec.ByteFallback(keep_valid=True)],
        )


class Bpe(Model):
    """Listed merges, within the pieces that `tokenizer.ggml.pre` cuts."""

    default_ids: Mapping[str, int] = {"bos": 11, "eos": 11}

    def __init__(self, fields: Fields, pre_name: str | None = None) -> None:
        super().__init__(fields)
        self.pre_name = fields.text("pre") if pre_name is None else pre_name
        self.pre = find_pre(self.pre_name or "default")
        self.adds_bos, self.always_adds_bos = self.pre.adds_bos, self.pre.always_adds_bos
        if not self.pre.has_default_bos:
            self.default_ids = {role: id for role, id in self.default_ids.items() if role != "bos"}

    def build(self, tokens: Tokens) -> spec.Spec:
        byte_ids = {} if self.pre.on_bytes or self.pre_name == "soprano" else _byte_ids(tokens)
        merges = self._merges(tokens, set(byte_ids.values()))
        model = spec.Bpe(
            tokens=dict(enumerate(tokens.names)), merges=merges, byte_ids=byte_ids, ignore_merges=self.pre.ignore_merges
        )
        result = spec.Spec(
            source=SOURCE,
            model=model,
            pre_tokenizer=split_steps(self.pre),
        )
        if self.pre.on_bytes:
            result.pre_tokenizer += [*_cuts_at_missing_bytes(tokens), spec.BytesToChars()]
            result.decoder = [spec.CharsToBytes(), spec.Fuse()]
        else:
            self._add_character_steps(result, tokens, merges, byte_ids)
        self._add_rewrites(result, tokens)
        return result

    def output(self, text: str) -> str:
        return bytes_to_chars(text.encode()) if self.pre.on_bytes else text

    def add_template(self, result: spec.Spec, tokens: Tokens) -> None:
        super().add_template(result, tokens)
        _join_pair_as_encoders_do(result, tokens)

    def _add_rewrites(self, result: spec.Spec, tokens: Tokens) -> None:
        """What llama.cpp does to the text for one model or another, apart from splitting it."""
        scheme = self.fields.text(f"{PREFIX}metaspace.prepend_scheme") or "never"
        if scheme not in ("first", "never"):
            raise TokError(f"{PREFIX}metaspace.prepend_scheme: llama.cpp refuses {brief(scheme)} for BPE; {_ORIGINAL}")
        if scheme == "first":
            result.normalizer.append(spec.Prepend(SPACE_MARK, unless_present=True, first_only=True))
            result.decoder[:0] = [_FIRST_SPACE] * self.pre.marks_spaces
        match self.pre_name:
            case "nemotron-3.5-embed":
                result.normalizer += [spec.Replace(f"{bracket}\u200c", bracket) for bracket in "[<"]
            case "soprano":
                one_space = spec.Replace(spec.Regex(r"\s+"), " ")
                result.normalizer += [one_space, spec.Replace("\u0130", "i\u0307"), characters.lowercase()]
                result.model.unknown_id = tokens.needed("unknown")

    def _merges(self, tokens: Tokens, fallbacks: set[int]) -> list[Merge]:
        ids = tokens.ids
        merges: dict[tuple[int, int], int] = {}
        for merge in self.fields.texts("merges") if self.fields.has("merges") or self.pre_name != "kimi-k2" else []:
            cut = merge.find(" ", 1)
            left, right = merge[:cut], merge[cut + 1 :]
            if cut < 0 or not right:
                continue
            try:
                # A repeated merge keeps its first rank.
                merges.setdefault((ids[left], ids[right]), ids[left + right])
            except KeyError as missing:
                if all(part in ids or len(part) == 1 for part in (left, right)):
                    raise TokError(
                        f"{PREFIX}merges: {brief(merge)} needs {brief(missing.args[0])}, which is no token; {_ORIGINAL}"
                    ) from None
        return [(*pair, result) for pair, result in merges.items() if fallbacks.isdisjoint(pair)]

    def _add_character_steps(
        self, result: spec.Spec, tokens: Tokens, merges: list[Merge], byte_ids: dict[int, int]
    ) -> None:
        names = tokens.names
        if self.pre.marks_spaces:
            result.normalizer = [_MARK_SPACES]
            result.decoder = [_UNMARK_SPACES, spec.ByteFallback(keep_valid=True)]
            if self.pre_name == "mmbert":
                result.pre_tokenizer += _WORDS_OF_LINES
            # A cut between line feeds and the rest matters only if some merge would cross it.
            elif not any((names[left][-1] == "\n") != (names[right][0] == "\n") for left, right, _ in merges):
                result.pre_tokenizer = []
        if not byte_ids and self.pre_name != "soprano":
            # A character without a token is dropped, but only after it has kept its neighbours apart.
            result.pre_tokenizer.append(characters.only(CodePointSet.of(ord(name) for name in names if len(name) == 1)))
        if self.pre.keeps_line_feeds and (run := _unmerged_line_feeds(tokens, merges)):
            result.notes.append(
                f"llama.cpp gives exactly {run} line feeds their one token, and dottok merges them, as tokenizers does"
            )


class Gemma4(Bpe):
    default_ids: Mapping[str, int] = {}

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields, "gemma4")


class WhitespaceBpe(Bpe):
    def build(self, tokens: Tokens) -> spec.Spec:
        result = super().build(tokens)
        if self.fields.flag(f"{PREFIX}normalizer.lowercase", self.pre_name != "whitespace"):
            result.normalizer.append(characters.lowercase())
        result.pre_tokenizer.insert(0, spec.SplitChars("whitespace", Behavior.REMOVED))
        return result


class WordPiece(Model):
    """A word starts with a mark, and the tokens that continue it have no prefix."""

    default_ids: Mapping[str, int] = {"padding": 0, "unknown": 100, "bos": 101, "seperator": 102, "mask": 103}

    def build(self, tokens: Tokens) -> spec.Spec:
        lowercases = self.fields.flag(f"{PREFIX}normalizer.lowercase", True)
        strips_accents = self.fields.flag(f"{PREFIX}normalizer.strip_accents", lowercases)
        normalizer: list[spec.Rewrite] = [characters.base_letters()] if strips_accents else []
        normalizer.append(characters.without_controls(and_marks=strips_accents))
        names = dict(enumerate(tokens.names))
        return spec.Spec(
            source=SOURCE,
            model=spec.WordPiece(
                tokens=names, unknown_id=tokens.needed("unknown"), prefix="", word_chars_max=U32_MAX - 1
            ),
            normalizer=[*normalizer, *([characters.lowercase()] if lowercases else [])],
            pre_tokenizer=[characters.bert_words(), spec.Prepend(SPACE_MARK)],
            decoder=[_FIRST_SPACE, _UNMARK_SPACES],
        )

    def add_template(self, result: spec.Spec, tokens: Tokens) -> None:
        first, separator = tokens.needed("bos"), tokens.needed("seperator")
        surround(result, first, separator)
        result.pair_template = [*result.single_template, ("B", 1), (separator, 1)]
        _join_pair_as_encoders_do(result, tokens)
        result.special_tokens["cls_token"] = tokens.names[first]


class Unigram(Model):
    default_ids: Mapping[str, int] = {"padding": 0, "eos": 1, "unknown": 2}
    adds_eos = True

    def build(self, tokens: Tokens) -> spec.Spec:
        stated = self.scores(tokens)
        scores = {id: stated[id] for id, kind in enumerate(tokens.types) if kind in (Type.NORMAL, Type.UNUSED)}
        lowest = min((stated[id] for id in scores if tokens.types[id] == Type.NORMAL), default=0.0)
        scores |= {id: 0.0 for id, kind in enumerate(tokens.types) if kind == Type.USER_DEFINED}
        model = spec.Unigram(
            tokens={id: tokens.names[id] for id in sorted(scores)},
            scores=scores,
            unknown_id=tokens.needed("unknown"),
            unknown_score=_float32(lowest - _UNKNOWN_PENALTY)[0],
        )
        has_prefix = self.fields.flag("add_space_prefix", False)
        normalizer: list[spec.Rewrite] = []
        if self.fields.flag(f"{PREFIX}normalizer.nfc", False):
            normalizer.append(spec.UnicodeForm("NFC"))
        if blob := self.fields.blob("precompiled_charsmap"):
            normalizer.append(spec.Charsmap(blob, by_grapheme=False))
        if self.fields.flag("remove_extra_whitespaces", False):
            # Every word then gets its mark, whether or not a prefix is asked for.
            normalizer += [spec.Strip(U32_MAX, U32_MAX, " "), spec.Replace(spec.Regex(" {2,}"), " "), spec.Prepend(" ")]
        elif has_prefix:
            # A text of spaces alone gets no prefix.
            normalizer += [spec.Prepend(" "), spec.Replace(spec.Regex(r"\A (?= *\z)"), "")]
        unmatched = (id for id in range(len(stated)) if id not in scores and not tokens.is_matched(id))
        return spec.Spec(
            source=SOURCE,
            model=model,
            added_tokens=[spec.AddedToken(id, tokens.names[id], pattern="") for id in unmatched],
            normalizer=[*normalizer, _MARK_SPACES],
            decoder=[*[_FIRST_SPACE] * has_prefix, _UNMARK_SPACES],
        )

    def add_template(self, result: spec.Spec, tokens: Tokens) -> None:
        super().add_template(result, tokens)
        _join_pair_as_encoders_do(result, tokens)


class Rwkv(Model):
    """A greedy longest match over bytes, which the names spell with Python's escapes."""

    def build(self, tokens: Tokens) -> spec.Spec:
        def unescape(match: re.Match[bytes]) -> bytes:
            escape = match[1]
            return (
                bytes([int(escape[1:], 16)])
                if escape[1:]
                else {b"t": b"\t", b"n": b"\n", b"r": b"\r"}.get(escape, escape)
            )

        names = (bytes_to_chars(_RWKV_ESCAPE.sub(unescape, name.encode())) for name in tokens.names)
        return spec.Spec(
            source=SOURCE,
            model=spec.LengthMax(tokens=dict(enumerate(names)), unknown_id=tokens.roles.get("unknown")),
            pre_tokenizer=[spec.BytesToChars()],
            decoder=[spec.CharsToBytes(), spec.Fuse()],
        )

    def output(self, text: str) -> str:
        return bytes_to_chars(text.encode())

    def add_template(self, result: spec.Spec, tokens: Tokens) -> None:
        """llama.cpp adds nothing, whatever the file asks for."""


MODELS: dict[str, type[Model]] = {
    "gpt2": Bpe,
    "llama": SentencePiece,
    "gemma4": Gemma4,
    "bert": WordPiece,
    "t5": Unigram,
    "rwkv": Rwkv,
    "whitespace": WhitespaceBpe,
}


def _join_pair_as_encoders_do(result: spec.Spec, tokens: Tokens) -> None:
    """A header has no template for a pair. The tokens around one text tell whose kind of encoder it is."""
    single = result.single_template
    names = [tokens.names[item] if isinstance(item, int) else item for item, _ in single]
    if names == ["<s>", "A", "</s>"]:
        result.pair_template = [*single, single[-1], ("B", 0), single[-1]]
    elif names in (["[CLS]", "A", "[SEP]"], ["<bos>", "A", "<eos>"]):
        result.pair_template = [*single, ("B", 1), (single[-1][0], 1)]


def _float32(*numbers: float) -> tuple[float, ...]:
    return struct.unpack(f"{len(numbers)}f", struct.pack(f"{len(numbers)}f", *numbers))


def _byte_ids(tokens: Tokens) -> dict[int, int]:
    return {byte: tokens.ids[name] for byte in range(256) if (name := f"<0x{byte:02X}>") in tokens.ids}


def _refuse_hidden_symbols(tokens: Tokens) -> None:
    """llama.cpp merges from a character that has no token of its own, which a .tok cannot say."""
    ids = tokens.ids
    for id, name in enumerate(tokens.names):
        if (name[0] in ids and name[-1] in ids) or " " in name or tokens.is_always_matched(id):
            continue
        for char, rest in ((name[0], name[1:]), (name[-1], name[:-1])):
            if char not in ids and (len(rest) == 1 or rest in ids):
                raise TokError(f"{PREFIX}tokens: {brief(name)} merges from {char!r}, which is no token; {_ORIGINAL}")


def _cuts_at_missing_bytes(tokens: Tokens) -> list[spec.Split]:
    """A byte without a token is dropped, but only after it has kept its neighbours apart."""
    runs = [run for byte, run in _LEAD_BYTES.items() if bytes_to_chars(bytes([byte])) not in tokens.ids]
    members = "".join(rf"\x{{{first:X}}}-\x{{{last:X}}}" for first, last in runs)
    return [spec.Split(spec.Regex(f"[{members}]"), Behavior.MERGED_WITH_NEXT)] if runs else []


def _unmerged_line_feeds(tokens: Tokens, merges: list[Merge]) -> int | None:
    """The size of a run of line feeds that is a token, but that the merges don't make into one."""
    runs = {id: len(name) for id, name in enumerate(tokens.names) if not name.strip("\n")}
    own = [merge for merge in merges if merge[2] in runs]
    live = live_merges(own, range(len(own)), lambda id: [tokens.ids.get("\n")] * runs[id], lambda share: None)
    made = {own[index][2] for index in live}
    return next((size for id, size in runs.items() if size > 1 and id not in made and not tokens.is_matched(id)), None)
