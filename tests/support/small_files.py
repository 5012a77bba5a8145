"""Small, valid .tok files with every model and step, put together by hand from docs/format.md."""

import struct
from dataclasses import dataclass
from unittest import mock

from dottok.converter import unicode
from dottok.converter.passes.steps import write_argument, write_steps
from dottok.converter.regex import compile_regex
from dottok.format import (
    AddedFlag,
    Alphabet,
    Behavior,
    Container,
    Field,
    Kind,
    ModelFlag,
    ModelKind,
    Op,
    Scope,
    layouts,
)
from dottok.format.tables import Automaton, CharTable, CodePointSet, Trie


@dataclass(frozen=True)
class Step:
    """Any row of a list of steps, valid or not. A matcher is one argument."""

    op: Op
    args: tuple = ()
    scope: Scope = Scope.ALL

    def arguments(self):
        has_matcher = self.op in (Op.REPLACE, Op.SPLIT)
        return (isinstance(self.args[0], Automaton), *self.args) if has_matcher else self.args


def table(*entries, default=0):
    """A char table from characters and their value, alternately."""
    sets = [(CodePointSet.of(chars), value) for chars, value in zip(entries[::2], entries[1::2], strict=True)]
    return CharTable.from_sets(sets, default)


SPACES = table(" \n\u3000", 1)
EDGES = table(" \n\u3000", 1, "abAé中", 2)
SCAN_CLASSES = table("é", 1 | 16 | 32, "中", 1 | 8 | 16 | 32 | 128, "²", 2, "\u3000", 4, "\u0301", 56, "…", 64)
_FORM = (table("\u0301", 256 | 230, "\u0323", 256 | 220, "é각\u1161", 256), table("é", 1), ("e\u0301".encode(),))
_CLUSTER_CLASSES, _CLUSTERS = table("\u0301\u0323", 1), (1, 0, *[1] * 30)
_CHARSMAP = (
    table("²\n", 256, "\u0301b", 512).combined(_CLUSTER_CLASSES, int.__or__),
    Trie.from_mapping({"²": 1, "\n": 2, "e\u0301": 3, "aba": 1}),
    (b"2", b"", "é".encode()),
)

REWRITES = {
    "replace": Step(Op.REPLACE, (" ", "▁")),
    "replace_longer": Step(Op.REPLACE, ("ab", "")),
    "replace_regex": Step(Op.REPLACE, (compile_regex(r"^| +(?=ab)|\Gé"), "b")),
    "prepend": Step(Op.PREPEND, (" ", 1)),
    "prepend_first": Step(Op.PREPEND, ("中", 2)),
    "append": Step(Op.PREPEND, ("a", 4)),
    "strip": Step(Op.STRIP, (SPACES, 2, 0xFFFFFFFF)),
    "map": Step(Op.MAP, (table("A", 1, "中", 2, "\u0301", 3), (b"a", b" \xff ", b""))),
    "decompose": Step(Op.UNICODE_FORM, (*_FORM, None)),
    "compose": Step(Op.UNICODE_FORM, (*_FORM, Trie.from_mapping({"e\u0301": ord("é")}))),
    "charsmap_longest": Step(Op.CHARSMAP, (*_CHARSMAP, None)),
    "charsmap_clusters": Step(Op.CHARSMAP, (*_CHARSMAP, _CLUSTERS)),
    "bytes_to_chars": Step(Op.BYTES_TO_CHARS),
}
SPLITS = {
    "scan_gpt2": Step(Op.SCAN, (0, SCAN_CLASSES, 0, 0)),
    "scan_cl100k": Step(Op.SCAN, (1, SCAN_CLASSES, 3, 2)),
    "scan_o200k": Step(Op.SCAN, (2, SCAN_CLASSES, 1, 0)),
    "scan_deepseek": Step(Op.SCAN, (3, SCAN_CLASSES, 3, 0)),
    "split_classes": Step(Op.SPLIT_CLASSES, (table(" ", 0, "中!", 1, "\n\u0301", 2, "1²", 4, default=3),)),
    "split_whitespace": Step(Op.SPLIT_CLASSES, (CharTable.from_sets([(unicode.whitespace(), 0)], 3),)),
    "split": Step(Op.SPLIT, (" ", Behavior.MERGED_WITH_NEXT, 0)),
    "split_contiguous": Step(Op.SPLIT, ("ab", Behavior.CONTIGUOUS, 1)),
    "split_regex": Step(Op.SPLIT, (compile_regex("[ab]+| +(?![^ ])|$"), Behavior.ISOLATED, 0)),
    "split_digits": Step(Op.SPLIT, (compile_regex("1{1,2}(?=11)"), Behavior.MERGED_WITH_PREVIOUS, 0)),
    "fixed_length": Step(Op.FIXED_LENGTH, (3,)),
}
FUSE = Step(Op.FUSE)
DECODERS = {
    "fuse": [FUSE],
    "byte_fallback": [REWRITES["replace"], Step(Op.BYTE_FALLBACK, (0,)), FUSE, REWRITES["strip"]],
    "valid_bytes": [Step(Op.STRIP, (SPACES, 1, 0), Scope.FIRST), Step(Op.BYTE_FALLBACK, (1,)), FUSE],
    "words": [Step(Op.JOIN_WORD, ("##",), Scope.NOT_FIRST), Step(Op.JOIN_WORD, (None,), Scope.LAST), FUSE],
    "repeats": [Step(Op.DROP_REPEATS), Step(Op.REPLACE, ("</w>", " "), Scope.NOT_LAST), FUSE],
    "byte_chars": [Step(Op.BYTES_TO_CHARS), Step(Op.CHARS_TO_BYTES), FUSE, REWRITES["replace_longer"]],
    "regex": [REWRITES["replace_regex"], FUSE, REWRITES["replace_regex"]],
}

_BYTES = [bytes([byte]) for byte in range(256)]
_FALLBACK = [b"<0x%02X>" % byte for byte in range(256)]
_CHARS = [text.encode() for text in ["<unk>", *"ab é中▁1\n"]]
_MERGES = [(b"a", b"b"), (b" ", b"ab"), (b"a", b"a"), (b"ab", b"ab"), (b" ", b" "), (b"abab", b"abab")]
_WORDS = [left + right for left, right in _MERGES] + [b"ab" * 20, "中中".encode()]
_AFFIXED = [b"##a", b"##b", b"a</w>", b"##b</w>", "##é".encode()]

#: For each: the kind, the alphabet, the flags, the stored tokens and the merges.
MODELS = {
    "bpe_bytes": (ModelKind.BPE, Alphabet.BYTES, ModelFlag.LIVE_MERGES | ModelFlag.IGNORE_MERGES, _BYTES, _MERGES),
    "bpe_chars": (ModelKind.BPE, Alphabet.SWAPPED, ModelFlag.LIVE_MERGES, _CHARS + _FALLBACK, _MERGES),
    "bpe_affixes": (
        ModelKind.BPE,
        Alphabet.TEXT,
        ModelFlag.FUSE_UNKNOWN,
        _CHARS + _AFFIXED,
        [(b"a", b"##b"), *_MERGES],
    ),
    "unigram": (ModelKind.UNIGRAM, Alphabet.TEXT, 0, _CHARS + _WORDS + _FALLBACK, []),
    "sentencepiece": (ModelKind.UNIGRAM, Alphabet.SWAPPED, ModelFlag.SENTENCEPIECE, _CHARS + _WORDS, []),
    "wordpiece": (ModelKind.WORDPIECE, Alphabet.TEXT, 0, _CHARS + _WORDS + _AFFIXED, []),
    "wordlevel": (ModelKind.WORDLEVEL, Alphabet.TEXT, 0, _CHARS + _WORDS, []),
    "length_max": (ModelKind.LENGTH_MAX, Alphabet.BYTES, 0, _BYTES + _WORDS, []),
}
#: Sorted as the format wants. For each: the name, the pattern, the output and the flags.
ADDED = [
    (b"<pad>", b"", b"", AddedFlag.OWN_PATTERN | AddedFlag.SPECIAL),
    (b"<s>", b"", b"", AddedFlag.SPECIAL | AddedFlag.CONTROL | AddedFlag.RSTRIP),
    (b"<s>a", b"", b" ", AddedFlag.LSTRIP | AddedFlag.OWN_OUTPUT),
    (b"BA", b"ba", b"", AddedFlag.NORMALIZED | AddedFlag.SINGLE_WORD | AddedFlag.OWN_PATTERN | AddedFlag.CONTROL),
]


def small_file(model="bpe_bytes", normalizer=(), pre_tokenizer=(), decoder=(FUSE,)):
    """Its ids are the stored tokens, the merged ones, one gap and then the added tokens."""
    kind, alphabet, flags, stored, merges = MODELS[model]
    tokens = stored + [left + right for left, right in merges]
    first_added = len(tokens) + 1
    file = Container()
    file[Kind.MODEL] = record = [0] * len(Field)
    record[Field.KIND], record[Field.ALPHABET], record[Field.FLAGS] = kind, alphabet, flags
    record[Field.VOCAB_SIZE] = first_added + len(ADDED)
    record[Field.TEXT_SIZE] = sum(map(len, tokens))
    record[Field.UNKNOWN] = int(b"<unk>" in tokens)
    record[Field.WORD_CHARS_MAX] = 100 if kind == ModelKind.WORDPIECE else 0
    record[Field.EDGE_CLASSES] = write_argument(file, EDGES)

    file[Kind.TOKEN_RUNS] = [0, len(stored)]
    file[Kind.TOKEN_SIZES] = list(map(len, stored))
    file[Kind.TOKEN_BYTES] = b"".join(stored)
    file[Kind.MERGE_RUNS] = [len(stored), len(merges)] if merges else []
    file[Kind.MERGE_LEFTS] = [tokens.index(left) for left, _ in merges]
    file[Kind.MERGE_RIGHTS] = [tokens.index(right) for _, right in merges]
    file[Kind.BYTE_IDS] = [tokens.index(token) + 1 for token in _FALLBACK if token in tokens]
    file[Kind.PREFIX] = b"##" if b"##a" in tokens else b""
    if model == "bpe_affixes":
        file[Kind.SUFFIX] = b"</w>"
        file[Kind.MERGE_RANKS] = [index // 2 for index in range(len(merges))]
    if kind == ModelKind.UNIGRAM:
        scores = [-1.0 - index % 7 for index in range(record[Field.VOCAB_SIZE])] + [-20.0]
        file[Kind.SCORES] = list(struct.unpack(f"{len(scores)}I", struct.pack(f"{len(scores)}f", *scores)))
        file[Kind.SCORE_CORRECTIONS] = [index % 2 for index in range(len(scores))] if model == "unigram" else []

    file[Kind.ADDED_IDS] = list(range(first_added, first_added + len(ADDED)))
    set_added_tokens(file, ADDED)
    write_steps(file, Kind.NORMALIZER, normalizer)
    write_steps(file, Kind.PRE_TOKENIZER, pre_tokenizer)
    write_steps(file, Kind.DECODER, decoder)
    start = first_added + 1 + 2
    file[Kind.SINGLE_TEMPLATE] = [start, 0, 0, 0]
    file[Kind.PAIR_TEMPLATE] = [start, 0, 0, 0, start, 1, 1, 1]
    file[Kind.BOUNDARIES] = [write_argument(file, table(" ", 256, "ab", 1)), 1]
    file[Kind.SETTINGS] = [first_added + 2, 0, first_added + 1, 0, 2, 3, 1, 1, 0, 0, 9, 1, 1, 2]
    file[Kind.METADATA] = b"{}"
    return file


def in_version_2(file):
    """The file in that layout, if its model has one, though it is too small to gain by it."""
    with mock.patch.object(layouts, "COMPACT_COUNT_MIN", 0):
        return layouts.compacted(file)


def set_added_tokens(file, added):
    file[Kind.ADDED_FLAGS] = [int(flags) for *_, flags in added]
    file[Kind.ADDED_SIZES] = [len(text) for *texts, _ in added for text in texts]
    file[Kind.ADDED_BYTES] = b"".join(text for *texts, _ in added for text in texts)
