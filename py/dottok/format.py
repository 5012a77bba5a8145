"""The constants of docs/format.md, and its container as named arrays. Only the core validates what the arrays say."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from itertools import accumulate, pairwise

from dottok.errors import TokError

MAGIC = b"DTOK"
VERSION = 1
ALIGNMENT = 64
HEADER = struct.Struct("<4sHHII")
DESCRIPTOR = struct.Struct("<HBBIII")
STEP_SIZE = 8
U32_MAX = 0xFFFFFFFF

# From docs/limits.md.
FILE_SIZE_MAX = 256 << 20
IDS_MAX = 2_097_151
TEXT_SIZE_MAX = 128 << 20
TOKEN_SIZE_MAX = 4096
AFFIX_SIZE_MAX = 64
STEPS_MAX = 128
TEMPLATE_ITEMS_MAX = 256

#: The features that a file can name, by bit number.
FEATURES = (
    "bpe",
    "bpe_chars",
    "unigram",
    "wordpiece",
    "wordlevel",
    "length_max",
    "added_tokens",
    "scan_gpt2",
    "scan_cl100k",
    "scan_o200k",
    "scan_deepseek",
    "split_classes",
    "split",
    "fixed_length",
    "regex",
    "replace",
    "prepend",
    "strip",
    "char_map",
    "unicode_forms",
    "charsmap",
    "byte_chars",
    "decoder_steps",
    "added_edges",
    "compose",
    "byte_fallback",
    "last_scope",
)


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


class Op(IntEnum):
    REPLACE = 1
    PREPEND = 2
    STRIP = 3
    MAP = 4
    UNICODE_FORM = 5
    CHARSMAP = 6
    BYTES_TO_CHARS = 7
    CHARS_TO_BYTES = 8
    JOIN_WORD = 9
    SCAN = 16
    SPLIT_CLASSES = 17
    SPLIT = 18
    FIXED_LENGTH = 19
    DROP_REPEATS = 32
    BYTE_FALLBACK = 33
    FUSE = 34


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


_KNOWN_KINDS = frozenset(Kind)
_DELTAS = SectionFlag.SIGNED | SectionFlag.SUMMED
#: The flags of a new section. They are fixed, so that no compressor's version decides a file's bytes.
_KIND_FLAGS = {
    Kind.TOKEN_RUNS: SectionFlag.SIGNED,
    Kind.MERGE_RUNS: SectionFlag.SIGNED,
    Kind.MERGE_RANKS: SectionFlag.SUMMED,
    Kind.BYTE_IDS: _DELTAS,
    Kind.SCORES: _DELTAS,
    Kind.SCORE_CORRECTIONS: SectionFlag.SIGNED,
    Kind.ADDED_IDS: _DELTAS,
    Kind.BOUNDARIES: SectionFlag.SKIPPABLE,
    Kind.SETTINGS: SectionFlag.SKIPPABLE,
    Kind.METADATA: SectionFlag.SKIPPABLE,
}


@dataclass
class Section:
    """An array of 32-bit numbers. One of width 1 with no coding is read as `bytes`, and so is an unknown kind."""

    kind: int
    numbers: Sequence[int]
    flags: int = 0

    def planes(self) -> tuple[int, bytes]:
        """The narrowest width, and the byte planes at that width. Negative numbers wrap."""
        if isinstance(self.numbers, bytes) and not self.flags & _DELTAS:
            return 1, self.numbers
        numbers = self.numbers
        if self.flags & SectionFlag.SUMMED:
            numbers = [number - before for before, number in zip([0, *numbers], numbers, strict=False)]
        if self.flags & SectionFlag.SIGNED:
            numbers = [number << 1 ^ -(number >> 31 & 1) for number in numbers]
        numbers = [number & U32_MAX for number in numbers]
        width = max(1, (max(numbers, default=0).bit_length() + 7) // 8)
        packed = struct.pack(f"<{len(numbers)}I", *numbers)
        return width, b"".join(packed[plane::4] for plane in range(width))


@dataclass
class Container:
    """A file's sections in order. `container[Kind.X]` gets or sets a kind's numbers; absent reads as empty."""

    sections: list[Section] = field(default_factory=list)

    def __getitem__(self, kind: Kind) -> Sequence[int]:
        return next((section.numbers for section in self.sections if section.kind == kind), b"")

    def __setitem__(self, kind: Kind, numbers: Sequence[int]) -> None:
        # A section keeps its place and new ones go last, so that references stay valid.
        for section in self.sections:
            if section.kind == kind:
                section.numbers = numbers
                return
        if numbers:
            self.sections.append(Section(kind, numbers, _KIND_FLAGS.get(kind, 0)))

    def table(self, reference: int) -> Sequence[int]:
        return self.sections[reference - 1].numbers

    def add_tables(self, *arrays: Sequence[int]) -> int:
        """The reference to a structure made of these arrays. An equal one that is already there is shared."""
        for start in range(len(self.sections) - len(arrays) + 1):
            if all(_holds_table(self.sections[start + index], array) for index, array in enumerate(arrays)):
                return start + 1
        self.sections += [Section(Kind.TABLE, array, _table_flags(array)) for array in arrays]
        return len(self.sections) - len(arrays) + 1

    def steps(self, kind: Kind) -> list[Sequence[int]]:
        numbers = self[kind]
        return [numbers[start : start + STEP_SIZE] for start in range(0, len(numbers), STEP_SIZE)]

    def to_bytes(self) -> bytes:
        body = bytearray(HEADER.size + DESCRIPTOR.size * len(self.sections))
        for index, section in enumerate(self.sections):
            width, planes = section.planes()
            body += bytes(-len(body) % ALIGNMENT)
            descriptor = (section.kind, section.flags, width, len(section.numbers), len(body), len(planes))
            DESCRIPTOR.pack_into(body, HEADER.size + DESCRIPTOR.size * index, *descriptor)
            body += planes
        HEADER.pack_into(body, 0, MAGIC, VERSION, len(self.sections), len(body), 0)
        return with_checksum(body)

    @classmethod
    def from_bytes(cls, data: bytes) -> Container:
        if data[: len(MAGIC)] != MAGIC:
            raise TokError("this is not a .tok file; make one with `dottok convert`")
        if len(data) < HEADER.size or len(data) < HEADER.unpack_from(data)[3]:
            raise TokError("the .tok file is truncated; download or convert it again")
        _, version, count, size, checksum = HEADER.unpack_from(data)
        if version != VERSION:
            raise TokError(f"the .tok file has format version {version}; upgrade dottok to read it")
        if size != len(data) or checksum != _checksum(data) or HEADER.size + DESCRIPTOR.size * count > size:
            raise TokError("the .tok file is damaged; download or convert it again")
        return cls([_read_section(data, HEADER.size + DESCRIPTOR.size * index) for index in range(count)])


def with_checksum(data: bytes | bytearray) -> bytes:
    """The file with its checksum made right."""
    return bytes(data[:12] + _checksum(data).to_bytes(4, "little") + data[16:])


def _checksum(data: bytes | bytearray) -> int:
    return zlib.crc32(memoryview(data)[16:], zlib.crc32(data[:12]))


def _holds_table(section: Section, array: Sequence[int]) -> bool:
    if section.kind != Kind.TABLE or len(section.numbers) != len(array):
        return False
    return list(section.numbers) == list(array) and not (isinstance(array, bytes) and section.flags)


def _table_flags(array: Sequence[int]) -> int:
    """Differences, where they are much smaller than the numbers themselves. `bytes` are never coded."""
    if isinstance(array, bytes):
        return 0
    plain_bits = sum(number.bit_length() for number in array)
    delta_bits = sum((after - before).bit_length() + 1 for before, after in pairwise(array))
    return _DELTAS if len(array) > 64 and 3 * delta_bits < 2 * plain_bits else 0


def _read_section(data: bytes, descriptor_offset: int) -> Section:
    kind, flags, width, count, offset, size = DESCRIPTOR.unpack_from(data, descriptor_offset)
    planes = bytes(data[offset : offset + size])
    if len(planes) != size or (kind in _KNOWN_KINDS and not (1 <= width <= 4 and size == count * width)):
        raise TokError("the .tok file is malformed; convert it again")
    if kind not in _KNOWN_KINDS or (width == 1 and not flags & _DELTAS):
        return Section(kind, planes, flags & SectionFlag.SKIPPABLE)
    packed = bytearray(4 * count)
    for plane in range(width):
        packed[plane::4] = planes[plane * count : (plane + 1) * count]
    numbers: Iterable[int] = struct.unpack(f"<{count}I", packed)
    if flags & SectionFlag.SIGNED:
        numbers = [number >> 1 ^ -(number & 1) for number in numbers]
    if flags & SectionFlag.SUMMED:
        numbers = accumulate(numbers)
    return Section(kind, [number & U32_MAX for number in numbers], flags)
