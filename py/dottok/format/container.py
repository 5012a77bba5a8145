"""A file as named arrays. Only the core validates what the arrays say."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from dottok.errors import TokError
from dottok.format.numbers import ALIGNMENT, DESCRIPTOR, HEADER, MAGIC, STEP_SIZE, U32_MAX, VERSION, Kind, SectionFlag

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
    Kind.STOP_IDS: SectionFlag.SKIPPABLE,
    Kind.CHAT_PROGRAM: SectionFlag.SKIPPABLE,
    Kind.CHAT_UNICODE: SectionFlag.SKIPPABLE,
    Kind.REPLY_SYNTAX: SectionFlag.SKIPPABLE,
    Kind.CHAT_FACTS: SectionFlag.SKIPPABLE,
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
    version: int = VERSION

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
        HEADER.pack_into(body, 0, MAGIC, self.version, len(self.sections), len(body), 0)
        return with_checksum(body)

    @classmethod
    def from_bytes(cls, data: bytes, only: Collection[int] | None = None) -> Container:
        """With `only`, just the sections of those kinds are read, so references no longer hold."""
        if data[: len(MAGIC)] != MAGIC:
            raise TokError("this is not a .tok file; make one with `dottok convert`")
        if len(data) < HEADER.size or len(data) < HEADER.unpack_from(data)[3]:
            raise TokError("the .tok file is truncated; download or convert it again")
        _, version, count, size, checksum = HEADER.unpack_from(data)
        if not 1 <= version <= VERSION:
            raise TokError(f"the .tok file has format version {version}; upgrade dottok to read it")
        if size != len(data) or checksum != _checksum(data) or HEADER.size + DESCRIPTOR.size * count > size:
            raise TokError("the .tok file is damaged; download or convert it again")
        offsets = [HEADER.size + DESCRIPTOR.size * index for index in range(count)]
        return cls(
            [_read_section(data, at) for at in offsets if not only or DESCRIPTOR.unpack_from(data, at)[0] in only],
            version,
        )


def is_tok(data: bytes) -> bool:
    """A vocabulary in plain text may start with the same letters, but has no zero byte in the version's place."""
    return data.startswith(MAGIC) and data[5:6] == b"\0"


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
