"""The keys and values at the start of a GGUF file (ggml's docs/gguf.md). The tensors after them are never read."""

from __future__ import annotations

import struct
from collections.abc import Callable

from dottok.converter.sources.source import SOURCE_SIZE_MAX
from dottok.errors import TokError

MAGIC = b"GGUF"

#: A string is its bytes, as a token need not be UTF-8. So is an array of 8-bit numbers.
Value = bool | int | float | bytes | list[bytes] | tuple[float, ...]

_VERSIONS = (2, 3)
_STRING, _ARRAY = 8, 9
_NUMBER_CODES = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
#: Far above any model's, and low enough that a damaged count is refused at once.
_KEYS_MAX = 1 << 16
_KEY_SIZE_MAX = (1 << 16) - 1
_ITEMS_MAX = 1 << 22
_READ_SIZE_MIN = 1 << 20
_AGAIN = "download it again"


def read_header(label: str, read: Callable[[int], bytes], file_size: int | None, start: bytes = b"") -> bytes:
    """The file up to the end of its last value. `read(count)` gives the bytes that follow `start`, in order."""
    cursor = _Cursor(bytearray(start), read, file_size)
    try:
        cursor.values(is_wanted=False)
    except TokError as error:
        raise TokError(f"{label}: {error}") from None
    return bytes(memoryview(cursor.data)[: cursor.place])


def parse_header(header: bytes) -> dict[str, Value]:
    return _Cursor(header, lambda count: b"", len(header)).values(is_wanted=True)


class _Cursor:
    def __init__(self, data: bytes | bytearray, read: Callable[[int], bytes], file_size: int | None) -> None:
        self.data = data
        self.place = 0
        self._read = read
        self._file_size = file_size
        self._order = "<"

    def values(self, *, is_wanted: bool) -> dict[str, Value]:
        """Unless they are wanted, the values are only stepped over, and stand as empty."""
        if self._take(len(MAGIC)) != MAGIC:
            raise TokError(f"this is no GGUF file, whatever its name; {_AGAIN}")
        spelled = self._take(4)
        # A version is a small number, which gives away the byte order.
        self._order = ">" if spelled.startswith(b"\0\0") else "<"
        [version] = struct.unpack(self._order + "I", spelled)
        if version not in _VERSIONS:
            raise TokError(f"GGUF version {version} is not supported, only 2 and 3; convert the model to GGUF again")
        self._number("Q")  # The count of tensors.
        found: dict[str, Value] = {}
        for _ in range(self._count("keys", _KEYS_MAX)):
            key = self._take(self._count("bytes in a key", _KEY_SIZE_MAX)).decode(errors="replace")
            if not key or key in found:
                raise TokError(f"the GGUF header is damaged: a key is empty or repeated ({key[:40]!r}); {_AGAIN}")
            found[key] = self._value(key[:60], is_wanted)
        return found

    def _value(self, key: str, is_wanted: bool) -> Value:
        kind = self._number("I")
        is_array = kind == _ARRAY
        if is_array:
            kind = self._number("I")
        if kind != _STRING and kind not in _NUMBER_CODES:
            raise TokError(f"the GGUF header is damaged: {key!r} has the unknown type {kind}; {_AGAIN}")
        code = _NUMBER_CODES.get(kind)
        count_max = SOURCE_SIZE_MAX if code in ("B", "b") else _ITEMS_MAX
        count = self._count(f"items in {key!r}", count_max) if is_array else 1
        if code is None:
            strings = self._strings(count, is_wanted)
            return strings if is_array or not is_wanted else strings[0]
        packed = self._take(count * struct.calcsize(self._order + code))
        if not is_wanted or (is_array and code in "Bb"):
            return packed if is_wanted else b""
        numbers: tuple[float, ...] = struct.unpack(f"{self._order}{count}{code}", packed)
        return numbers if is_array else numbers[0]

    def _strings(self, count: int, is_wanted: bool) -> list[bytes]:
        """Most of a header, so the loop does without calls."""
        size_at = struct.Struct(self._order + "Q").unpack_from
        strings = []
        data, end = self.data, self.place
        self._reach(end + 8 * count)
        for _ in range(count):
            start = end + 8
            if start > len(data):
                self._reach(start)
            end = start + size_at(data, end)[0]
            if end > len(data):
                self._reach(end)
            if is_wanted:
                strings.append(bytes(data[start:end]))
        self.place = end
        return strings

    def _count(self, what: str, limit: int) -> int:
        count = self._number("Q")
        if count > limit:
            raise TokError(f"the GGUF header is damaged: it claims {count:,} {what}, over {limit:,}; {_AGAIN}")
        return count

    def _number(self, code: str) -> int:
        number: int = struct.unpack(self._order + code, self._take(struct.calcsize(self._order + code)))[0]
        return number

    def _take(self, size: int) -> bytes:
        self._reach(self.place + size)
        self.place += size
        return bytes(self.data[self.place - size : self.place])

    def _reach(self, end: int) -> None:
        """Reads on until the data has `end` bytes, and somewhat further, as each read may be a request."""
        is_in_file = self._file_size is None or end <= self._file_size
        if is_in_file and end > SOURCE_SIZE_MAX:
            raise TokError(f"the GGUF header is damaged, or over the limit of {SOURCE_SIZE_MAX >> 20} MiB; {_AGAIN}")
        while len(self.data) < end:
            more = is_in_file and self._read(max(end - len(self.data), len(self.data) // 4, _READ_SIZE_MIN))
            if not more:
                raise TokError(
                    f"the GGUF file is cut short (truncated) or damaged: its header runs past its end; {_AGAIN}"
                )
            self.data += more
