"""`--to c`, through the docs' own CMake project."""

import re
import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from sdks.native_files import declared_functions
from support import packages
from support.downloads import ROOT
from support.emulators import emulator
from web.tools import program

PAGE = (ROOT / "docs/c.md").read_text("utf-8")
PLATFORMS = [packages.HOST, "android-arm64", "android-armv7", "macos-arm64", "macos-x86-64", "windows-x86-64"]
FUNCTIONS = declared_functions()
STATED = re.search("// prints: (.*)", PAGE)[1].split()

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these programs are built for Linux")


def block(language):
    """The docs' model has the vocabulary and the template of qwen3."""
    return re.search(rf"(?ms)^```{language}\n(.*?)^```$", PAGE)[1].replace("qwen3-0.6b", "qwen3")


def output_of(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def package(request):
    return packages.package("c", platforms=PLATFORMS if request.config.getoption("--all") else packages.SAMPLE)


@pytest.fixture
def project(package, tmp_path):
    (tmp_path / "dottok").symlink_to(package)
    (tmp_path / "app.c").write_text(block("c"))
    (tmp_path / "CMakeLists.txt").write_text(block("cmake"))
    return tmp_path


@pytest.mark.parametrize("target", ["dottok::dottok", "dottok::shared"])
def test_the_docs_project_builds_and_runs(package, project, target):
    assert re.search(r"find_package\(.*\)", package.with_name("stdout.txt").read_text())[0] in block("cmake")
    (project / "CMakeLists.txt").write_text(block("cmake").replace("dottok::dottok", target))
    output_of(program("cmake"), "-B", "build", "-DCMAKE_C_FLAGS=-std=c99 -Wall -Wextra -Wpedantic -Werror", cwd=project)
    output_of("cmake", "--build", "build", cwd=project)
    assert output_of("build/app", cwd=project).split() == STATED


def test_a_platform_that_was_left_out_is_named(project):
    command = [program("cmake"), "-B", "build", "-DDOTTOK_PLATFORM=ios"]
    assert "no library for ios" in subprocess.run(command, cwd=project, capture_output=True, text=True).stderr


def link(project, target, library):
    models = f'-DMODELS="{project}/dottok/models"'
    compiler = [sys.executable, "-m", "ziglang", "cc", "-target", target, "-O1", "-Idottok/include", models]
    output_of(*compiler, "app.c", library, "-o", "app.exe", cwd=project)


@pytest.mark.parametrize(
    ("platform", "triple", "cpu"),
    [
        ("android-arm64", "aarch64-linux-gnu", "cortex-a53"),
        pytest.param("android-armv7", "arm-linux-gnueabi", "cortex-a7", marks=pytest.mark.exhaustive),
    ],
)
def test_androids_libraries_get_their_own_memory_and_need_nothing(project, platform, triple, cpu):
    library = project / "dottok/lib" / platform / "libdottok.so"
    with library.open("rb") as file:
        elf = ELFFile(file)
        symbols = {s.name: s["st_shndx"] for s in elf.get_section_by_name(".dynsym").iter_symbols() if s.name}
        assert all(segment["p_align"] % 16384 == 0 for segment in elf.iter_segments("PT_LOAD"))
        assert not any(elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED"))
    assert symbols.keys() == FUNCTIONS and "SHN_UNDEF" not in symbols.values()
    link(project, triple, library)
    command = [*emulator(triple, cpu), "-E", f"LD_LIBRARY_PATH={library.parent}", "app.exe"]
    assert output_of(*command, cwd=project).split() == STATED


@pytest.mark.exhaustive
def test_the_dll_exports_both_headers_and_has_an_import_library(project):
    folder = project / "dottok/lib/windows-x86-64"
    tables = output_of(program("llvm-objdump"), "--private-headers", folder / "dottok.dll", cwd=project)
    assert set(re.findall(r"(?m) (dottok_\w+)$", tables)) == FUNCTIONS
    assert re.findall(r"DLL Name: (.*)", tables) == ["KERNEL32.dll"]  # What it imports from.
    imports = output_of(program("llvm-nm"), folder / "dottok.lib", cwd=project)
    assert set(re.findall(r"__imp_(dottok_\w+)", imports)) == FUNCTIONS


@pytest.mark.parametrize("architecture", ["arm64", "x86_64"])
@pytest.mark.exhaustive
def test_the_dylib_is_universal(project, architecture):
    library = project / "dottok/lib/macos/libdottok.dylib"
    exports = output_of(
        program("llvm-objdump"), "--macho", "--exports-trie", f"--arch={architecture}", library, cwd=project
    )
    assert set(re.findall(r" _(dottok_\w+)", exports)) == FUNCTIONS


def test_the_headers_are_also_cpp(project):
    (project / "app.cpp").write_text("#include <dottok_managed.h>\n")
    compiler = [
        sys.executable,
        "-m",
        "ziglang",
        "cc",
        "-x",
        "c++",
        "-std=c++11",
        "-nostdinc++",
        "-Wpedantic",
        "-Werror",
    ]
    output_of(*compiler, "-Idottok/include", "-c", "app.cpp", cwd=project)
