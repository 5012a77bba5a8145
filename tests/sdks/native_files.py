"""What can be checked of an SDK's library without its platform's own system."""

import re

from elftools.elf.elffile import ELFFile

from support.downloads import ROOT
from web.tools import program, run

PAGE_SIZE = 16384

#: For each kind of library, the tool that lists its exports, and how that writes a name.
_LISTERS = {
    ".so": (["llvm-nm", "--dynamic", "--defined-only"], r" T (\w+)"),
    ".a": (["llvm-nm", "--extern-only", "--defined-only"], r" T _(\w+)"),
    ".dylib": (["llvm-objdump", "--macho", "--exports-trie"], r"0x\w+ +_(\w+)"),
    ".dll": (["llvm-readobj", "--coff-exports"], r"Name: (\w+)"),
}


def declared_functions(*, chat=True):
    """Those of both headers that a native library has."""
    headers = "".join(path.read_text("utf-8") for path in ROOT.glob("zig/include/*.h"))
    names = set(re.findall(r"\b(dottok_\w+)\(", headers)) - {"dottok_worker_open"}
    return {name for name in names if chat or not name.startswith(("dottok_chat_", "dottok_reply_"))}


def exported_names(library):
    (tool, *options), pattern = _LISTERS[library.suffix]
    return set(re.findall(pattern, run(program(tool), *options, library, cwd=".")))


def check_android_library(library):
    with library.open("rb") as file:
        elf = ELFFile(file)
        segments = [segment.header for segment in elf.iter_segments("PT_LOAD")]
        symbols = [symbol for symbol in elf.get_section_by_name(".dynsym").iter_symbols() if symbol.name]
        tags = {tag.entry.d_tag: tag for tag in elf.get_section_by_name(".dynamic").iter_tags()}
    assert segments
    assert all(part.p_align % PAGE_SIZE == 0 and (part.p_vaddr - part.p_offset) % PAGE_SIZE == 0 for part in segments)
    assert [symbol.name for symbol in symbols if symbol["st_shndx"] == "SHN_UNDEF"] == []
    assert not {"DT_NEEDED", "DT_TEXTREL"} & set(tags)
    assert "DT_HASH" in tags, "Android reads GNU's hash table only from API level 23"
    assert tags["DT_SONAME"].soname == library.name
