"""The size of each function in a WASM module or an ELF library that was built with names."""

import io
import re
import struct
from collections import Counter
from collections.abc import Iterator

DATA = "(constant data)"

_WASM_CUSTOM, _WASM_CODE, _WASM_DATA = 0, 10, 11
_WASM_FUNCTION_NAMES = 1
_ELF_SYMBOL_TABLE = 2
_ELF_OBJECT, _ELF_FUNCTION = 1, 2


def function_sizes(binary: bytes) -> Counter[str]:
    """The copies of a generic function count as one, since the compiler numbers them anew in each build."""
    sizes = Counter[str]()
    for name, size in (_wasm_functions if binary.startswith(b"\0asm") else _elf_functions)(binary):
        sizes[re.sub(r"__(anon|func|struct|union|enum)_\d+|\.\d+$", "", name)] += size
    return sizes


def _wasm_functions(module: bytes) -> Iterator[tuple[str, int]]:
    """Our modules import nothing, so a function's index is its body's."""
    bodies: list[int] = []
    for kind, section in _wasm_sections(io.BytesIO(module[8:])):
        if kind == _WASM_CODE:
            bodies = [len(_sized(section)) for _ in range(_number(section))]
        elif kind == _WASM_DATA:
            yield DATA, len(section.getvalue())
        elif kind == _WASM_CUSTOM and _sized(section) == b"name":
            names = dict(_wasm_sections(section))[_WASM_FUNCTION_NAMES]
            for _ in range(_number(names)):
                index = _number(names)
                yield _sized(names).decode(), bodies[index]


def _wasm_sections(stream: io.BytesIO) -> Iterator[tuple[int, io.BytesIO]]:
    while kind := stream.read(1):
        yield kind[0], io.BytesIO(_sized(stream))


def _sized(stream: io.BytesIO) -> bytes:
    return stream.read(_number(stream))


def _number(stream: io.BytesIO) -> int:
    """LEB128."""
    byte = stream.read(1)[0]
    return byte if byte < 0x80 else byte & 0x7F | _number(stream) << 7


def _elf_functions(library: bytes) -> Iterator[tuple[str, int]]:
    is_wide = library[4] == 2
    start, entry_size, count = struct.unpack_from("<40xQ10xHH" if is_wide else "<32xI10xHH", library)
    # Of each section: its type, offset and size, and the section that it links to.
    layout = "<4xI16xQQI" if is_wide else "<4xI8xIII"
    sections = [struct.unpack_from(layout, library, start + index * entry_size) for index in range(count)]
    _, offset, size, link = next(section for section in sections if section[0] == _ELF_SYMBOL_TABLE)
    functions: dict[int, tuple[str, int]] = {}  # By address, since an exported function has two names.
    for symbol in struct.iter_unpack("<IB3xQQ" if is_wide else "<IIIB3x", library[offset : offset + size]):
        name_at, info, address, length = symbol if is_wide else (symbol[0], symbol[3], *symbol[1:3])
        name_at += sections[link][1]
        if info & 0xF in (_ELF_OBJECT, _ELF_FUNCTION):
            name = library[name_at : library.index(0, name_at)].decode() if info & 0xF == _ELF_FUNCTION else DATA
            functions.setdefault(address, (name, length))
    return iter(functions.values())
