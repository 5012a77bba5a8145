"""Each "must" of docs/format.md, with a file that breaks it.

A case is a valid file and one change to it. The file has to open before the change, so that only the change is tested.
"""

import struct
from dataclasses import replace

import pytest

from dottok.format import (
    ALIGNMENT,
    DESCRIPTOR,
    HEADER,
    STEP_SIZE,
    Field,
    Kind,
    ModelFlag,
    Op,
    Scope,
    Section,
    SectionFlag,
    with_checksum,
)
from support.file_changes import (
    DECODER,
    MALFORMED,
    MERGE_LISTS,
    MODEL,
    PRE_TOKENIZER,
    STEPS,
    UPGRADE,
    add,
    added,
    append,
    argument,
    cases,
    drop,
    edges,
    empty,
    flag,
    gap,
    opens,
    put,
    refused,
    section,
    together,
    vocab_size,
)
from support.small_files import ADDED, DECODERS, FUSE, MODELS, REWRITES, SPLITS, Step, small_file

# ---- The container ----


def header(offset, layout, value):
    def change(data):
        struct.pack_into(layout, data, offset, value(data) if callable(value) else value)
        return with_checksum(data)

    return change


def descriptor(index, **fields):
    """Each field's change is a function of its old value."""

    def change(data):
        offset = HEADER.size + DESCRIPTOR.size * (index % HEADER.unpack_from(data)[2])
        old = zip(
            ("kind", "flags", "width", "count", "offset", "size"), DESCRIPTOR.unpack_from(data, offset), strict=True
        )
        DESCRIPTOR.pack_into(data, offset, *(fields.get(name, int)(value) for name, value in old))
        return with_checksum(data)

    return change


CONTAINER = {
    "magic": (header(0, "4s", b"DTOX"), "not a .tok"),
    "newer version": (header(4, "<H", 3), UPGRADE),
    "version 0": (header(4, "<H", 0), MALFORMED),
    "size too large": (header(8, "<I", lambda data: len(data) + 1), "truncated"),
    "size too small": (header(8, "<I", lambda data: len(data) - 1), "damaged"),
    "checksum of the header": (lambda data: bytes(data[:6] + bytes([data[6] - 1]) + data[7:]), "damaged"),
    "checksum of the last byte": (lambda data: bytes(data[:-1] + b"?"), "damaged"),
    "descriptors past the end": (header(6, "<H", 1000), MALFORMED),
    "offset unaligned": (descriptor(-1, offset=lambda old: old - 1), MALFORMED),
    "offset in the descriptors": (descriptor(0, offset=lambda _: ALIGNMENT), MALFORMED),
    "offset in the previous section": (descriptor(-1, offset=lambda old: old - ALIGNMENT), MALFORMED),
    "offset past the end": (descriptor(-1, offset=lambda _: 2**32 - ALIGNMENT), MALFORMED),
    "section past the end": (descriptor(-1, count=lambda old: old + 1, size=lambda old: old + 1), MALFORMED),
    "section end wraps": (descriptor(-1, count=lambda _: 2**32 - 1, size=lambda _: 2**32 - 1), MALFORMED),
    "unknown required section": (descriptor(-1, kind=lambda _: 900, flags=lambda _: 0), UPGRADE),
    "kind twice": (descriptor(-1, kind=lambda _: Kind.SETTINGS), MALFORMED),
    "width 0": (descriptor(-2, width=lambda _: 0, size=lambda _: 0), MALFORMED),
    "width 5": (descriptor(-2, width=lambda _: 5, count=lambda _: 0, size=lambda _: 0), MALFORMED),
    "size is not count times width": (descriptor(-2, count=lambda old: old - 1), MALFORMED),
    "count times width wraps": (descriptor(-2, count=lambda old: old + 2**31), MALFORMED),
    "unknown flag": (descriptor(0, flags=lambda _: 8), MALFORMED),
}


@cases(CONTAINER)
def test_container(case, backend):
    change, cause = case
    refused(change(bytearray(opens(small_file(), backend).to_bytes())), backend, cause)


def test_every_cut_is_called_truncated(backend):
    data = small_file("wordlevel").to_bytes()
    for size in [*range(1, 20), len(data) // 2, len(data) - 1]:
        refused(data[:size], backend, "truncated")


def test_what_a_reader_may_not_know(backend):
    file = small_file()
    file.sections.append(Section(900, b"from the future", SectionFlag.SKIPPABLE))
    together(append(MODEL, 7), append(Kind.SETTINGS, 7))(file)
    opens(file, backend)
    for field in (Field.ENCODE_FEATURES, Field.DECODE_FEATURES):
        file = small_file()
        put(MODEL, field, 1 << 31)(file)
        refused(file, backend, UPGRADE)


# ---- Models, added tokens, templates and settings ----

NAN, INFINITY = 0x7FC00000, 0xFF800000

CONTENT = {
    "no model record": ("bpe_bytes", empty(MODEL)),
    "short model record": ("bpe_bytes", drop(MODEL)),
    "model kind 0": ("wordlevel", put(MODEL, Field.KIND, 0)),
    "model kind 6": ("wordlevel", put(MODEL, Field.KIND, 6)),
    "text size too large": ("bpe_bytes", add(MODEL, Field.TEXT_SIZE, 1)),
    "text size too small": ("bpe_bytes", add(MODEL, Field.TEXT_SIZE, -1)),
    "text size too large with no merges": ("wordlevel", add(MODEL, Field.TEXT_SIZE, 1)),
    "alphabet": ("bpe_bytes", put(MODEL, Field.ALPHABET, 3)),
    "model flag": ("bpe_bytes", add(MODEL, Field.FLAGS, 128)),
    "reserved field": ("bpe_bytes", put(MODEL, Field.RESERVED, 1)),
    "unknown token out of range": ("wordlevel", put(MODEL, Field.UNKNOWN, vocab_size(1))),
    "bytes of width 2": ("wordlevel", put(Kind.TOKEN_BYTES, 0, 256)),
    "bytes signed": ("wordpiece", flag(Kind.PREFIX, SectionFlag.SIGNED)),
    "bytes summed": ("bpe_affixes", together(put(Kind.SUFFIX, slice(None), b"abcd"), flag(Kind.SUFFIX, 4))),
    "added bytes of width 2": ("wordlevel", put(Kind.ADDED_BYTES, 0, 256)),
    "metadata of width 2": ("wordlevel", put(Kind.METADATA, 0, 256)),
    "reference past the sections": ("wordlevel", put(MODEL, Field.EDGE_CLASSES, 500)),
    "reference to another kind": ("wordlevel", put(MODEL, Field.EDGE_CLASSES, 1)),
    "structure runs into another kind": ("wordlevel", lambda file: setattr(edges(1)(file), "kind", Kind.PREFIX)),
    "char table counts": ("wordlevel", append(edges(1), 0)),
    "char table too short": ("wordlevel", add(edges(0), -1, -1)),
    "char table too long": ("wordlevel", add(edges(0), -1, 1)),
    "char table lengths wrap": ("wordlevel", together(add(edges(0), 0, 2**31), add(edges(0), 1, 2**31))),
    "char table value": ("wordlevel", put(edges(1), 0, 65_536)),
    "run list is odd": ("wordlevel", append(Kind.TOKEN_RUNS, 0)),
    "token runs name too few": ("wordlevel", add(Kind.TOKEN_RUNS, 1, -1)),
    "token runs name too many": ("wordlevel", add(Kind.TOKEN_RUNS, 1, 1)),
    "token named twice": ("wordlevel", together(add(Kind.TOKEN_RUNS, 1, -1), append(Kind.TOKEN_RUNS, -1, 1))),
    "token id out of range": ("wordlevel", together(add(Kind.TOKEN_RUNS, 1, -1), append(Kind.TOKEN_RUNS, 50, 1))),
    "token sizes too large": ("wordlevel", together(add(Kind.TOKEN_SIZES, 0, 1), add(MODEL, Field.TEXT_SIZE, 1))),
    "token sizes too small": ("wordlevel", together(add(Kind.TOKEN_SIZES, 0, -1), add(MODEL, Field.TEXT_SIZE, -1))),
    "byte ids count": ("bpe_chars", drop(Kind.BYTE_IDS)),
    "byte id out of range": ("bpe_chars", put(Kind.BYTE_IDS, 0, vocab_size(1))),
    "byte id is a gap": ("unigram", put(Kind.BYTE_IDS, 0, gap(1))),
    "more lefts": ("bpe_bytes", append(Kind.MERGE_LEFTS, 1)),
    "more rights": ("bpe_bytes", append(Kind.MERGE_RIGHTS, 1)),
    "more results": ("bpe_bytes", add(Kind.MERGE_RUNS, 1, 1)),
    "fewer results": ("bpe_bytes", together(*(append(kind, 1) for kind in MERGE_LISTS))),
    "merge runs are odd": ("bpe_bytes", append(Kind.MERGE_RUNS, 0)),
    "merge part out of range": ("bpe_bytes", put(Kind.MERGE_LEFTS, 0, vocab_size())),
    "merge part is a gap": ("bpe_bytes", put(Kind.MERGE_RIGHTS, 0, gap())),
    "merge result out of range": ("bpe_bytes", put(Kind.MERGE_RUNS, 0, vocab_size())),
    "merge of its own result": ("bpe_bytes", put(Kind.MERGE_LEFTS, 0, 256)),
    "merges in a cycle": ("bpe_bytes", put(Kind.MERGE_LEFTS, 0, 257)),
    "pair twice": ("bpe_bytes", put(Kind.MERGE_RIGHTS, 2, ord("b"))),
    "ranks count": ("bpe_affixes", drop(Kind.MERGE_RANKS)),
    "rank above its index": ("bpe_affixes", put(Kind.MERGE_RANKS, -1, 7)),
    "too few scores": ("sentencepiece", drop(Kind.SCORES)),
    "too many scores": ("sentencepiece", append(Kind.SCORES, 0)),
    "score is NaN": ("sentencepiece", put(Kind.SCORES, 1, NAN)),
    "unknown score is infinite": ("unigram", put(Kind.SCORES, -1, INFINITY)),
    "corrections count": ("unigram", drop(Kind.SCORE_CORRECTIONS)),
    "added flags count": ("wordlevel", append(Kind.ADDED_FLAGS, 0)),
    "added id twice": ("wordlevel", add(Kind.ADDED_IDS, 0, 1)),
    "added id out of range": ("wordlevel", put(Kind.ADDED_IDS, 0, vocab_size())),
    "added strings count": ("wordlevel", append(Kind.ADDED_SIZES, 0)),
    "added sizes too small": ("wordlevel", append(Kind.ADDED_BYTES, 0)),
    "added sizes too large": ("wordlevel", drop(Kind.ADDED_BYTES)),
    "added flag": ("wordlevel", add(Kind.ADDED_FLAGS, 0, 256)),
    "added patterns unsorted": ("wordlevel", added(ADDED[0], ADDED[2], ADDED[1])),
    "added patterns equal": ("wordlevel", added(ADDED[0], ADDED[1], ADDED[1])),
    "added groups unsorted": ("wordlevel", added(ADDED[0], ADDED[1], ADDED[3], ADDED[2])),
    "added flags with no edge classes": ("wordlevel", put(MODEL, Field.EDGE_CLASSES, 0)),
    "trim_offsets with no edge classes": (
        "wordlevel",
        together(
            *map(empty, (Kind.ADDED_IDS, Kind.ADDED_FLAGS, Kind.ADDED_SIZES, Kind.ADDED_BYTES)),
            put(MODEL, Field.EDGE_CLASSES, 0),
            put(MODEL, Field.FLAGS, ModelFlag.TRIM_OFFSETS),
        ),
    ),
    "template is odd": ("wordlevel", drop(Kind.PAIR_TEMPLATE)),
    "single template is empty": ("wordlevel", empty(Kind.SINGLE_TEMPLATE)),
    "pair template is empty": ("wordlevel", empty(Kind.PAIR_TEMPLATE)),
    "single template names B": ("wordlevel", put(Kind.SINGLE_TEMPLATE, 0, 1)),
    "template id out of range": ("wordlevel", put(Kind.PAIR_TEMPLATE, 0, vocab_size(2))),
    "boundaries reference": ("wordlevel", put(Kind.BOUNDARIES, 0, 1)),
    **{f"setting {index} out of range": ("wordlevel", put(Kind.SETTINGS, index, vocab_size(1))) for index in range(4)},
}


@cases(CONTENT)
def test_content(case, backend):
    model, change = case
    file = opens(small_file(model), backend)
    change(file)
    refused(file, backend)


# ---- Steps and their tables ----


def count_of(where, plus=0):
    return lambda file: len(section(file, where).numbers) + plus


def class_count(file):
    return len(argument(1, 2)(file).numbers) // 2


def state_count(file):
    return len(argument(1, 3)(file).numbers) // class_count(file)


def step_argument(index, value):
    return put(PRE_TOKENIZER, 2 + index, value)


STEP_RULES = {
    "list count": ("fixed_length", append(PRE_TOKENIZER, 0)),
    **{f"operation {op}": ("bytes_to_chars", put(PRE_TOKENIZER, 0, op)) for op in (0, 8, 9, 10, 20, 32, 33, 34, 263)},
    "scope outside the decoder": ("replace", put(PRE_TOKENIZER, 1, Scope.FIRST)),
    **{f"number after {name}": (name, put(PRE_TOKENIZER, STEP_SIZE - 1, 1)) for name in STEPS},
    "matcher kind": ("replace", step_argument(0, 2)),
    "matcher is empty": ("split", empty(argument(1))),
    "matcher is missing": ("replace", step_argument(1, 0)),
    "text of width 2": ("prepend", put(argument(0), 0, 256)),
    "prepend flags": ("prepend", step_argument(1, 8)),
    "strings too long": ("map", add(argument(1), 0, 1)),
    "strings too short": ("map", add(argument(1), 0, -1)),
    "map string is missing": ("map", put(argument(0, 1), 0, 4)),
    "decomposition is missing": ("decompose", put(argument(1, 1), 0, 2)),
    "composed code point": ("compose", put(argument(3, 3), -1, 0x110000)),
    "trie has no node": ("compose", together(*(empty(argument(3, part)) for part in range(4)))),
    "trie values count": ("compose", append(argument(3, 3), 0)),
    "trie targets count": ("compose", append(argument(3, 2), 0)),
    "trie ends decrease": ("compose", put(argument(3, 0), -1, 0)),
    "trie end past the labels": ("compose", add(argument(3, 0), -1, 1)),
    "trie target": ("compose", put(argument(3, 2), 0, count_of(argument(3, 0)))),
    "charsmap string is missing": ("charsmap_longest", put(argument(1, 3), -1, 4)),
    "clusters have no state": ("charsmap_clusters", empty(argument(3))),
    "clusters row is cut": ("charsmap_clusters", append(argument(3), 0)),
    "charsmap string is not UTF-8": ("charsmap_longest", put(argument(2, 1), 0, 0xFF)),
    "prepended text is not UTF-8": ("prepend", put(argument(0), 0, 0xFF)),
    "replacement is not UTF-8": ("replace", put(argument(2), 0, 0xFF)),
    "clusters state": ("charsmap_clusters", put(argument(3), 0, 2)),
    "starts are odd": ("split_regex", append(argument(1, 2), 0)),
    "starts are empty": ("split_regex", empty(argument(1, 2))),
    "transitions row is cut": ("split_regex", append(argument(1, 3), 0)),
    "transitions are empty": ("split_regex", empty(argument(1, 3))),
    "automaton class": ("split_regex", put(argument(1, 1), 0, class_count)),
    "start state": ("split_regex", put(argument(1, 2), 0, state_count)),
    "next state": ("split_regex", put(argument(1, 3), -1, state_count)),
    "dead state moves": ("split_regex", put(argument(1, 3), 0, 1)),
    "scan family": ("scan_gpt2", step_argument(0, 4)),
    "scan table is missing": ("scan_gpt2", step_argument(1, 0)),
    "scan options": ("scan_cl100k", step_argument(3, 8)),
    "split behaviour": ("split", step_argument(2, 5)),
    "split invert": ("split", step_argument(3, 2)),
    "fixed length 0": ("fixed_length", step_argument(0, 0)),
}


@cases(STEP_RULES)
def test_steps(case, backend):
    name, change = case
    file = opens(small_file("wordlevel", pre_tokenizer=[STEPS[name]]), backend)
    change(file)
    refused(file, backend)


FALLBACK, DROP_REPEATS, STRIP = Step(Op.BYTE_FALLBACK, (0,)), Step(Op.DROP_REPEATS), REWRITES["strip"]
STEP_LISTS = {
    "normalizer splits": {"normalizer": [SPLITS["fixed_length"]]},
    "normalizer decodes": {"normalizer": [Step(Op.CHARS_TO_BYTES)]},
    **{f"decoder has {name}": {"decoder": [STEPS[name], FUSE]} for name in ("prepend", "map", "compose", "split")},
    "no decoder": {"decoder": []},
    "no fuse": {"decoder": [STRIP]},
    "two fuses": {"decoder": [FUSE, FUSE]},
    "two byte fallbacks": {"decoder": [FALLBACK, FALLBACK, FUSE]},
    "byte fallback after fuse": {"decoder": [FUSE, FALLBACK]},
    "byte fallback mode": {"decoder": [Step(Op.BYTE_FALLBACK, (2,)), FUSE]},
    "drop_repeats is not first": {"decoder": [STRIP, DROP_REPEATS, FUSE]},
    "join_word after fuse": {"decoder": [FUSE, Step(Op.JOIN_WORD, (None,))]},
    "scope 5": {"decoder": [replace(STRIP, scope=5), FUSE]},
    "scope on fuse": {"decoder": [STRIP, replace(FUSE, scope=Scope.FIRST)]},
    "scope on byte fallback": {"decoder": [replace(FALLBACK, scope=Scope.FIRST), FUSE]},
    "scope on drop_repeats": {"decoder": [replace(DROP_REPEATS, scope=Scope.FIRST), FUSE]},
    "scope after fuse": {"decoder": [FUSE, replace(STRIP, scope=Scope.FIRST)]},
    "last scope before byte fallback": {"decoder": [replace(STRIP, scope=Scope.LAST), FALLBACK, FUSE]},
    "last scope after byte fallback": {"decoder": [FALLBACK, replace(STRIP, scope=Scope.NOT_LAST), FUSE]},
}


@cases(STEP_LISTS)
def test_step_lists(case, backend):
    refused(small_file(**case), backend)


@pytest.mark.parametrize("index", [1, 2], ids=["literal", "replacement"])
def test_texts_after_fuse_are_utf8(index, backend):
    file = opens(small_file(decoder=[FUSE, Step(Op.REPLACE, ("ab", "cd"))]), backend)
    put(lambda file: file.sections[file.steps(DECODER)[1][2 + index] - 1], 0, 0xC3)(file)
    refused(file, backend)


def test_the_unchanged_files_open(backend):
    for model in MODELS:
        opens(small_file(model, list(REWRITES.values()), list(STEPS.values())), backend)
    for decoder in DECODERS.values():
        opens(small_file(decoder=decoder), backend)
