"""What can be checked of a library without its platform's own system."""

import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from dottok.building import zig
from sdks.native_files import declared_functions, exported_names
from support.downloads import ROOT
from support.sweeps import sampled

INCLUDE = ROOT / "zig/include"
FUNCTIONS = declared_functions(chat=False)
MACHINES = {"android-arm64": "AArch64", "android-armv7": "ARM", "android-x86-64": "x64", "android-x86": "x86"}
MACHINES["linux-arm64"] = "AArch64"
MAGIC = {".a": b"!<arch>\n", ".dylib": b"\xcf\xfa\xed\xfe", ".dll": b"MZ", ".so": b"\x7fELF"}


@pytest.mark.parametrize("platform", sampled(MACHINES, "android-arm64", "linux-arm64"))
def test_a_shared_library_exports_the_header_and_needs_nothing(library, platform):
    with library(platform).open("rb") as file:
        elf = ELFFile(file)
        symbols = [symbol for symbol in elf.get_section_by_name(".dynsym").iter_symbols() if symbol.name]
        tags = {tag.entry.d_tag: tag for tag in elf.get_section_by_name(".dynamic").iter_tags()}
        assert elf.get_machine_arch() == MACHINES[platform]
    assert [symbol.name for symbol in symbols if symbol["st_shndx"] == "SHN_UNDEF"] == []
    assert {symbol.name for symbol in symbols} == FUNCTIONS
    assert not {"DT_NEEDED", "DT_TEXTREL"} & set(tags)
    assert tags["DT_SONAME"].soname == "libdottok.so"


@pytest.mark.parametrize("platform", sampled((name for name in MACHINES if "android" in name), "android-arm64"))
def test_android_libraries_load_with_16_kb_pages(library, platform):
    with library(platform).open("rb") as file:
        segments = [segment.header for segment in ELFFile(file).iter_segments("PT_LOAD")]
    assert segments
    assert all(part.p_align % 16384 == 0 and (part.p_vaddr - part.p_offset) % 16384 == 0 for part in segments)


@pytest.mark.parametrize("platform", sampled(sorted(zig.platforms().keys() - MACHINES), "ios", "macos-arm64"))
def test_other_libraries_are_of_their_platforms_kind_and_export_the_header(library, platform):
    path = library(platform)
    assert path.read_bytes().startswith(MAGIC[path.suffix])
    assert exported_names(path) >= FUNCTIONS


def test_the_module_map_gives_the_header_as_a_module(tmp_path):
    """Swift imports C through Clang's modules."""
    (tmp_path / "app.m").write_text(
        "@import dottok;\nconst char *message(void) { return dottok_strerror(DOTTOK_OK); }\n"
    )
    modules = ["-fmodules", f"-fmodules-cache-path={tmp_path}", "-I", INCLUDE]
    command = [sys.executable, "-m", "ziglang", "cc", "-target", "aarch64-macos", *modules, "-c", "app.m"]
    subprocess.run(command, cwd=tmp_path, check=True)
