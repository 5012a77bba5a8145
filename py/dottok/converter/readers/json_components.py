"""The normalizers, pre-tokenizers and decoders of a tokenizer.json, as the Spec's components."""

from __future__ import annotations

import base64
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeVar

from dottok.converter import spec
from dottok.converter.readers.json_values import Node
from dottok.format import U32_MAX, Behavior, Scope

T = TypeVar("T")
Readers = Mapping[str, Callable[[Node], Sequence[T]]]

_NESTING_MAX = 32
_BEHAVIORS = {
    "Removed": Behavior.REMOVED,
    "Isolated": Behavior.ISOLATED,
    "MergedWithPrevious": Behavior.MERGED_WITH_PREVIOUS,
    "MergedWithNext": Behavior.MERGED_WITH_NEXT,
    "Contiguous": Behavior.CONTIGUOUS,
}
_DIALECTS: dict[str, Literal["oniguruma", "fancy_regex"]] = {"oniguruma": "oniguruma", "fancy_regex": "fancy_regex"}
_SCHEMES = {scheme: scheme for scheme in ("always", "first", "never")}
#: Very old files have no `type`. A field that only one component has tells it then.
_TYPE_BY_FIELD = {
    "clean_text": "BertNormalizer",
    "strip_left": "Strip",
    "precompiled_charsmap": "Precompiled",
    "pattern": "Replace",
    "prepend": "Prepend",
    "suffix": "BPEDecoder",
    "prefix": "WordPiece",
    "pad_token": "CTC",
    "start": "Strip",
    "sep": "BertProcessing",
    "single": "TemplateProcessing",
    "normalizers": "Sequence",
}
_CLEANUP = [
    *(spec.Replace(" " + mark, mark) for mark in ".?!,"),
    spec.Replace(" ' ", "'"),
    *(spec.Replace(" " + ending, ending) for ending in ("n't", "'m")),
    spec.Replace(" do not", " don't"),
    *(spec.Replace(" " + ending, ending) for ending in ("'s", "'ve", "'re")),
]
_WHITESPACE_SPLIT = spec.SplitChars("whitespace", Behavior.REMOVED)
_PREFIX_SPACE = spec.Prepend(" ", unless_present=True)


def read_normalizer(node: Node) -> list[spec.Rewrite]:
    return read_sequence(node, "normalizers", _NORMALIZERS)


def read_pre_tokenizer(node: Node) -> list[spec.PreTokenizer]:
    return read_sequence(node, "pretokenizers", _PRE_TOKENIZERS)


def read_piece_normalizer(node: Node) -> list[spec.PreTokenizer]:
    """The "2.0" dialect's step between the added tokens and the pre-tokenizer."""
    return read_sequence(node, "normalizers", _PIECE_NORMALIZERS)


def read_decoder(node: Node) -> list[spec.Decoder]:
    if not node:
        return [spec.Scoped(Scope.NOT_FIRST, spec.JoinWord(None))]
    return read_sequence(node, "decoders", _DECODERS)


def read_sequence(node: Node, members: str, readers: Readers[T], depth: int = 0) -> list[T]:
    """Reads one component, or a Sequence of them, whose list is in the field `members`."""
    if not node:
        return []
    implied = next((kind for field, kind in _TYPE_BY_FIELD.items() if node[field]), None)
    if node["type"].text(implied) != "Sequence":
        return list(node["type"].choice(readers, implied)(node))
    if depth == _NESTING_MAX:
        node.fail(f"Sequence is nested more than {_NESTING_MAX} deep; flatten it")
    return [step for item in node[members].items() for step in read_sequence(item, members, readers, depth + 1)]


def _pattern(node: Node) -> spec.Pattern:
    if node["String"]:
        return node["String"].text()
    regex = node["Regex"]
    if isinstance(regex.value, dict):
        return spec.Regex(regex["pattern"].text(), regex["syntax"].choice(_DIALECTS, "oniguruma"))
    return spec.Regex(regex.text())


def _replace(node: Node) -> list[spec.Replace]:
    return [spec.Replace(_pattern(node["pattern"]), node["content"].text())]


def _prepend(node: Node) -> list[spec.Rewrite]:
    if not node["prepend"].text():
        # In the reference it takes the first character's offsets away, and later steps then double that character.
        node.fail("a Prepend with no text is not supported; remove it")
    return [spec.Prepend(node["prepend"].text())]


def _bert_normalizer(node: Node) -> list[spec.Rewrite]:
    lowercase = node["lowercase"].flag()
    strip_accents = node["strip_accents"].flag(lowercase)
    steps: list[tuple[bool, spec.Rewrite]] = [
        (node["clean_text"].flag(), spec.MapChars("bert_clean")),
        (node["handle_chinese_chars"].flag(), spec.MapChars("bert_cjk")),
        (strip_accents, spec.UnicodeForm("NFD")),
        (strip_accents, spec.MapChars("bert_accents")),
        (lowercase, spec.MapChars("lowercase")),
    ]
    return [step for wanted, step in steps if wanted]


def _precompiled(node: Node) -> list[spec.Rewrite]:
    encoded = node["precompiled_charsmap"].text()
    try:
        return [spec.Charsmap(base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True), by_grapheme=True)]
    except ValueError:
        node.fail("Precompiled's charsmap is not base64; export the tokenizer again")


def _prepend_scheme(node: Node) -> str:
    prefixed = node["add_prefix_space"].flag(True)
    scheme = node["prepend_scheme"].choice(_SCHEMES, "always" if prefixed else "never")
    if not prefixed and scheme != "never":
        node.fail(f"Metaspace has add_prefix_space false but prepend_scheme {scheme}; remove one of them")
    return scheme


def _mark_spaces(mark: str, scheme: str) -> list[spec.PreTokenizer]:
    prepend = [spec.Prepend(mark, unless_present=True, first_only=scheme == "first")] if scheme != "never" else []
    return [spec.Replace(" ", mark), *prepend]


def _metaspace(node: Node) -> list[spec.PreTokenizer]:
    mark = node["replacement"].char()
    split = [spec.Split(mark, Behavior.MERGED_WITH_NEXT)] if node["split"].flag(True) else []
    return [*_mark_spaces(mark, _prepend_scheme(node)), *split]


def _piece_metaspace(node: Node) -> list[spec.PreTokenizer]:
    scheme = node["prepend"].choice(_SCHEMES)
    split_first = node["whitespace_match"].choice({"only_space": False, "any_unicode": True}, "only_space")
    if split_first and scheme != "always":
        node.fail(f"Metaspace with any_unicode and prepend {scheme} is not supported; convert the original file")
    return [*([_WHITESPACE_SPLIT] if split_first else []), *_mark_spaces(node["replacement"].char(), scheme)]


def _byte_level(node: Node) -> list[spec.PreTokenizer]:
    prefix = [_PREFIX_SPACE] if node["add_prefix_space"].flag() else []
    split = [spec.Split(spec.Regex(spec.GPT2_REGEX))] if node["use_regex"].flag(True) else []
    return [*prefix, *split, spec.BytesToChars()]


def _fixed_length(node: Node) -> list[spec.PreTokenizer]:
    if node["length"].count(5) == 0:
        node.fail("FixedLength has length 0; it must be at least 1")
    return [spec.FixedLength(node["length"].count(5))]


def _metaspace_decoder(node: Node) -> list[spec.Decoder]:
    mark = node["replacement"].char()
    first = [spec.Scoped(Scope.FIRST, spec.Replace(mark, ""))] if _prepend_scheme(node) != "never" else []
    return [*first, spec.Replace(mark, " ")]


def _ctc(node: Node) -> list[spec.Decoder]:
    cleanup = [*_CLEANUP, spec.Replace(node["word_delimiter_token"].text(), " ")] if node["cleanup"].flag() else []
    return [spec.DropRepeats(), spec.Replace(node["pad_token"].text(), ""), *cleanup]


_NORMALIZERS: Readers[spec.Rewrite] = {
    "BertNormalizer": _bert_normalizer,
    "ByteLevel": lambda _: [spec.BytesToChars()],
    "Lowercase": lambda _: [spec.MapChars("lowercase")],
    "NFC": lambda _: [spec.UnicodeForm("NFC")],
    "NFD": lambda _: [spec.UnicodeForm("NFD")],
    "NFKC": lambda _: [spec.UnicodeForm("NFKC")],
    "NFKD": lambda _: [spec.UnicodeForm("NFKD")],
    "Nmt": lambda _: [spec.MapChars("nmt")],
    "Precompiled": _precompiled,
    "Prepend": _prepend,
    "Replace": _replace,
    "Strip": lambda node: [spec.Strip(U32_MAX * node["strip_left"].flag(), U32_MAX * node["strip_right"].flag())],
    "StripAccents": lambda _: [spec.MapChars("strip_accents")],
}

_PRE_TOKENIZERS: Readers[spec.PreTokenizer] = {
    "BertPreTokenizer": lambda _: [_WHITESPACE_SPLIT, spec.SplitChars("punctuation", Behavior.ISOLATED)],
    "ByteLevel": _byte_level,
    "CharDelimiterSplit": lambda node: [spec.Split(node["delimiter"].char(), Behavior.REMOVED)],
    "Digits": lambda node: [
        spec.SplitChars("numeric", Behavior.ISOLATED if node["individual_digits"].flag() else Behavior.CONTIGUOUS)
    ],
    "FixedLength": _fixed_length,
    "Metaspace": _metaspace,
    "Punctuation": lambda node: [spec.SplitChars("punctuation", node["behavior"].choice(_BEHAVIORS, "Isolated"))],
    "Split": lambda node: [
        spec.Split(
            _pattern(node["pattern"]), node["behavior"].choice(_BEHAVIORS, "Isolated"), node["invert"].flag(False)
        )
    ],
    "UnicodeScripts": lambda _: [spec.SplitScripts()],
    "Whitespace": lambda _: [spec.SplitWords()],
    "WhitespaceSplit": lambda _: [_WHITESPACE_SPLIT],
}

_PIECE_NORMALIZERS: Readers[spec.PreTokenizer] = {
    "Metaspace": _piece_metaspace,
    "PrefixSpace": lambda _: [_PREFIX_SPACE],
}

_DECODERS: Readers[spec.Decoder] = {
    "BPEDecoder": lambda node: [
        spec.Scoped(Scope.NOT_LAST, spec.Replace(node["suffix"].text(), " ")),
        spec.Scoped(Scope.LAST, spec.Replace(node["suffix"].text(), "")),
    ],
    "ByteFallback": lambda _: [spec.ByteFallback()],
    "ByteLevel": lambda _: [spec.CharsToBytes(), spec.Fuse()],
    "CTC": _ctc,
    "Fuse": lambda _: [spec.Fuse()],
    "Metaspace": _metaspace_decoder,
    "Replace": _replace,
    "Strip": lambda node: [spec.Strip(node["start"].count(), node["stop"].count(), node["content"].char())],
    "WordPiece": lambda node: [
        spec.Scoped(Scope.NOT_FIRST, spec.JoinWord(node["prefix"].text())),
        *(_CLEANUP if node["cleanup"].flag() else []),
    ],
}
