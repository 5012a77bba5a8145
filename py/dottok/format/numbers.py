"""The constants of docs/format.md."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from enum import IntEnum, IntFlag

from dottok.format.core_lists import FEATURES

MAGIC = b"DTOK"
#: The format version that is written. Every earlier one is read.
VERSION = 2
ALIGNMENT = 64
HEADER = struct.Struct("<4sHHII")
DESCRIPTOR = struct.Struct("<HBBIII")
STEP_SIZE = 8
U32_MAX = 0xFFFFFFFF

# From docs/safety.md.
FILE_SIZE_MAX = 256 << 20
IDS_MAX = 2_097_151
TEXT_SIZE_MAX = 128 << 20
TOKEN_SIZE_MAX = 4096
AFFIX_SIZE_MAX = 64
STEPS_MAX = 128
TEMPLATE_ITEMS_MAX = 256


def feature_names(bits: int) -> list[str]:
    return [name for bit, name in enumerate(FEATURES) if bits >> bit & 1]


def feature_bits(names: Iterable[str]) -> int:
    return sum(1 << FEATURES.index(name) for name in set(names))


class Kind(IntEnum):
    MODEL = 1
    TABLE = 2
    TOKEN_RUNS = 3
    TOKEN_SIZES = 4
    TOKEN_BYTES = 5
    MERGE_RUNS = 6
    MERGE_LEFTS = 7
    MERGE_RIGHTS = 8
    MERGE_RANKS = 9
    BYTE_IDS = 10
    PREFIX = 11
    SUFFIX = 12
    SCORES = 13
    SCORE_CORRECTIONS = 14
    ADDED_IDS = 15
    ADDED_FLAGS = 16
    ADDED_SIZES = 17
    ADDED_BYTES = 18
    NORMALIZER = 19
    PRE_TOKENIZER = 20
    DECODER = 21
    SINGLE_TEMPLATE = 22
    PAIR_TEMPLATE = 23
    BOUNDARIES = 24
    SETTINGS = 25
    METADATA = 26
    CHAT_PROGRAM = 27
    CHAT_UNICODE = 28
    STOP_IDS = 29
    ID_SWAPS = 30
    SORTED_SIZES = 31
    CHAT_FACTS = 32
    REPLY_SYNTAX = 33


class SectionFlag(IntFlag):
    SKIPPABLE = 1
    SIGNED = 2
    SUMMED = 4


class Field(IntEnum):
    """Indexes into the model record."""

    KIND = 0
    ENCODE_FEATURES = 1
    DECODE_FEATURES = 2
    VOCAB_SIZE = 3
    TEXT_SIZE = 4
    ALPHABET = 5
    FLAGS = 6
    UNKNOWN = 7
    WORD_CHARS_MAX = 8
    EDGE_CLASSES = 9
    RESERVED = 10


class ModelKind(IntEnum):
    BPE = 1
    UNIGRAM = 2
    WORDPIECE = 3
    WORDLEVEL = 4
    LENGTH_MAX = 5


class ModelFlag(IntFlag):
    IGNORE_MERGES = 1
    FUSE_UNKNOWN = 2
    LIVE_MERGES = 4
    SENTENCEPIECE = 8
    TRIM_OFFSETS = 16
    KEEP_PREFIX_SPACE = 32
    PLAIN_OVERFLOW_TYPES = 64


class Alphabet(IntEnum):
    TEXT = 0
    BYTES = 1
    SWAPPED = 2


class AddedFlag(IntFlag):
    SPECIAL = 1
    CONTROL = 2
    NORMALIZED = 4
    SINGLE_WORD = 8
    LSTRIP = 16
    RSTRIP = 32
    OWN_PATTERN = 64
    OWN_OUTPUT = 128


class Scope(IntEnum):
    ALL = 0
    FIRST = 1
    NOT_FIRST = 2
    LAST = 3
    NOT_LAST = 4


class Behavior(IntEnum):
    REMOVED = 0
    ISOLATED = 1
    MERGED_WITH_PREVIOUS = 2
    MERGED_WITH_NEXT = 3
    CONTIGUOUS = 4


class Setting(IntEnum):
    BOS_ID = 0
    EOS_ID = 1
    PAD_ID = 2
    UNK_ID = 3
    IMAGE_ID = 4
    VIDEO_ID = 5
    PAD_TYPE_ID = 6
    PAD_SIDE = 7
    PAD_LENGTH = 8
    PAD_MULTIPLE = 9
    TRUNCATE_LENGTH = 10
    TRUNCATE_SIDE = 11
    TRUNCATE_STRATEGY = 12
    STRIDE = 13
    CLS_ID = 14
    SEP_ID = 15
    MASK_ID = 16
    MODEL_MAX_LENGTH = 17
    CLEANS_UP_SPACES = 18
    USES_TYPE_IDS = 19
    NO_POST_PROCESSOR = 20
