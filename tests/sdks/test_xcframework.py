"""What LLVM's tools can tell of the XCFramework without an Apple system."""

import plistlib
import re
import subprocess
import sys

import pytest

from sdks.native_files import declared_functions
from support import packages
from support.sweeps import sampled
from web.tools import program

#: By folder: the system, its variant, and for each architecture Mach-O's name for them and the oldest version.
SLICES = {
    "ios-arm64": ("ios", None, {"arm64": ("ios", "13.0")}),
    "ios-arm64_x86_64-simulator": (
        "ios",
        "simulator",
        {"arm64": ("iossimulator", "14.0"), "x86_64": ("iossimulator", "13.0")},
    ),
    "ios-arm64_x86_64-maccatalyst": ("ios", "maccatalyst", dict.fromkeys(["arm64", "x86_64"], ("macCatalyst", "14.0"))),
    "xros-arm64": ("xros", None, {"arm64": ("xros", "1.0")}),
    "xros-arm64-simulator": ("xros", "simulator", {"arm64": ("xrsimulator", "1.0")}),
    "macos-arm64_x86_64": ("macos", None, {"arm64": ("macos", "11.0"), "x86_64": ("macos", "11.0")}),
}
ARCHITECTURES = sampled(
    ((folder, name) for folder, (_, _, names) in SLICES.items() for name in names), ("ios-arm64", "arm64")
)
#: libSystem has these on every Apple system.
FROM_THE_SYSTEM = {
    "_malloc",
    "_free",
    "_memcpy",
    "_memmove",
    "_memset",
    "_bzero",
    "___bzero",
    "_memcmp",
    "_strlen",
    "_memset_pattern16",
}


def llvm(tool, *arguments):
    command = [program(f"llvm-{tool}", *(f"llvm-{tool}-{version}" for version in range(14, 24))), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def framework(request):
    return packages.in_scope(request, "swift", packages.HOST, "ios") / "CDottok.xcframework"


@pytest.mark.exhaustive
def test_the_layout_is_what_the_info_plist_says(framework):
    info = plistlib.loads((framework / "Info.plist").read_bytes())
    assert (info["CFBundlePackageType"], info["XCFrameworkFormatVersion"]) == ("XFWK", "1.0")
    assert {path.name for path in framework.iterdir()} == {"Info.plist", *SLICES}
    assert sorted(entry["LibraryIdentifier"] for entry in info["AvailableLibraries"]) == sorted(SLICES)
    for entry in info["AvailableLibraries"]:
        folder = framework / entry["LibraryIdentifier"]
        system, variant, architectures = SLICES[folder.name]
        assert (entry["SupportedPlatform"], entry.get("SupportedPlatformVariant")) == (system, variant)
        headers = llvm("objdump", "--macho", "--private-header", "--arch=all", folder / entry["LibraryPath"])
        assert set(re.findall(r"mh_magic_64 +(\w+)", headers.lower())) == set(architectures)
        assert entry["SupportedArchitectures"] == list(architectures)
        headers = {path.relative_to(folder / entry["HeadersPath"]).as_posix() for path in folder.rglob("*.[hm]*")}
        assert headers == {"CDottok/dottok.h", "CDottok/dottok_managed.h", "CDottok/module.modulemap"}


@pytest.mark.parametrize(("folder", "architecture"), ARCHITECTURES)
def test_every_object_is_for_its_slices_system(framework, folder, architecture):
    library = framework / folder / "libdottok.a"
    commands = llvm("objdump", "--macho", "--private-headers", f"--arch={architecture}", library)
    commands = commands.replace("0x00000B", "xros").replace("0x00000C", "xrsimulator")  # Too new for LLVM 14.
    versions = re.findall(r"platform (\w+)\s+sdk \S+\s+minos (\S+)", commands)
    assert len(versions) == commands.count("Mach header") >= 1
    assert set(versions) == {SLICES[folder][2][architecture]}


@pytest.mark.parametrize(("folder", "architecture"), ARCHITECTURES)
def test_a_slice_has_the_headers_functions_and_needs_only_the_system(framework, folder, architecture, tmp_path):
    def symbols(*options):
        listed = llvm("nm", f"--arch={architecture}", *options, framework / folder / "libdottok.a")
        return set(re.findall(r"(?m)(?:^| )(_\w+)(?:$| in )", listed))

    declared = {f"_{name}" for name in declared_functions()}
    defined = symbols("--defined-only", "--extern-only")
    assert declared <= defined
    assert all(name.startswith("_dottok_") for name in defined)
    assert symbols("--undefined-only") - defined <= FROM_THE_SYSTEM
    # The linker finds an archive's members through its index.
    archive = framework / folder / "libdottok.a"
    if len(SLICES[folder][2]) > 1:  # llvm-nm prints no index of a universal file.
        llvm("lipo", archive, "-thin", architecture, "-output", tmp_path / "thin.a")
        archive = tmp_path / "thin.a"
    assert declared <= set(re.findall(r"(_\w+) in ", llvm("nm", "--print-armap", archive)))


@pytest.mark.parametrize("cpu", ["aarch64", "x86_64"])
@pytest.mark.exhaustive
def test_a_program_for_macos_imports_the_module_and_links(framework, tmp_path, cpu):
    folder = framework / "macos-arm64_x86_64"
    source = "@import CDottok;\nint main(void) { return !dottok_managed_open(0, 0, 0, 0) + DOTTOK_CALL_ENCODE; }\n"
    (tmp_path / "app.m").write_text(source)
    compiler = [sys.executable, "-m", "ziglang", "cc", "-target", f"{cpu}-macos.11.0", "-Os"]
    modules = ["-fmodules", f"-fmodules-cache-path={tmp_path}", "-I", folder / "Headers"]
    subprocess.run([*compiler, *modules, "-c", "app.m", "-o", "app.o"], cwd=tmp_path, check=True)
    subprocess.run([*compiler, "app.o", folder / "libdottok.a", "-o", "app"], cwd=tmp_path, check=True)
    assert (tmp_path / "app").read_bytes().startswith(b"\xcf\xfa\xed\xfe")
