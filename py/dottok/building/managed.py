"""Builds the library that the SDKs load: the core with its managed layer, and any C files of an SDK's own."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from dottok.building import zig
from dottok.system.bundled import ZIG_PROJECT

FOLDER = Path(ZIG_PROJECT, "sdk", "c")
HEADER = zig.HEADER.with_name("dottok_managed.h")

_C_FLAGS = ("-std=c11", "-Os", "-ffreestanding", "-fno-stack-protector", "-fno-asynchronous-unwind-tables")
_APPLE = re.compile("-(ios|mac|visionos)")
#: Zig can't strip a finished library, so each is linked twice, and this stands where the build id will be.
_ID_PLACE = hashlib.sha1(b"a build id").digest()
# A DLL needs an entry point, and there is no C runtime to supply one.
_DLL_ENTRY = "int DllMainCRTStartup(void) { return 1; }\n"
# Zig has a libSystem to link with only for macOS.
_SYSTEM_FUNCTIONS = ("malloc", "free", "bzero", "__bzero", "memset_pattern16")


def library(
    features: Iterable[str],
    platform: str,
    *,
    static: bool = False,
    symbols: bool = False,
    name: str = "dottok",
    sources: Sequence[Path] = (),
    include: Sequence[Path] = (),
    exports: Sequence[str] | None = None,
) -> bytes:
    """A shared library, or an archive with debug information, which the app's own build then puts aside.

    With `symbols`, a shared library keeps that too; in ELF it has the build id of the one without. For iOS and
    visionOS a shared library serves only to tell the code's size, since it is linked without Apple's SDK.

    `sources` are freestanding C files, and `include` their folders. In an ELF library, `exports` has the patterns of
    the only symbols to export.
    """
    target = zig.target_of(platform)
    core = zig.compile_core(features, platform, static=True, strip=False)

    def link(*, strip: bool) -> bytes:
        settings = repr((target, static, strip, name, exports))
        inputs: list[str | bytes | Path] = [settings, core, Path(__file__), HEADER.parent, *sources, *include]
        return zig.made_once(inputs, lambda folder: make(folder, strip))

    def make(folder: Path, strip: bool) -> bytes:
        archive = folder / ("core.lib" if "windows" in target else "core.a")
        archive.write_bytes(core)
        flags = [*_C_FLAGS, *(["-mno-outline-atomics"] if "aarch64" in target else [])]
        folders = [f"-I{path}" for path in (HEADER.parent, *include)]
        # The mode is that of Zig's own memcpy, which when small copies byte by byte. The C flags decide for the rest.
        options = ["-target", target, "-mcpu=baseline", "-OReleaseFast", "-fPIC", "-fno-unwind-tables"]
        options += ["-fstrip" if strip else "-fno-strip"]
        made = f"{name}.dll" if "windows" in target else name  # A DLL records its file's name.
        files = [*map(str, sources)]
        if not static and (missing := _missing_code(target)):
            (folder / "missing.c").write_text(missing)
            files.append("missing.c")
        inputs = [*options, *folders, "-cflags", *flags, "--", *files, "--name", name, f"-femit-bin={made}"]
        doing = f"link the library for {platform}"
        if static:
            if files:
                zig.run_zig("build-lib", "-static", *inputs, cwd=folder, doing=doing)
            kind = "darwin" if _APPLE.search(target) else "gnu"
            zig.run_zig("ar", f"--format={kind}", "qcsL", made, archive, cwd=folder, doing=doing)
        else:
            linking = _link_options(target, name, exports, folder)
            # A linker takes from an archive only what is asked for.
            linking += ["--force_undefined", f"{'_' if _APPLE.search(target) else ''}dottok_managed_open"]
            zig.run_zig("build-lib", "-dynamic", *inputs, archive, *linking, cwd=folder, doing=doing)
        return (folder / made).read_bytes()

    if static:
        return link(strip=False)
    stripped = link(strip=True)
    return (link(strip=False) if symbols else stripped).replace(_ID_PLACE, hashlib.sha1(stripped).digest())


def has_build_id(platform: str) -> bool:
    """Whether the symbols of its shared libraries can be kept apart."""
    return "-linux" in zig.target_of(platform)


def _missing_code(target: str) -> str | None:
    if "windows" in target:
        return _DLL_ENTRY
    if _APPLE.search(target) and "macos" not in target:
        return "".join(f"void {name}(void) {{}}\n" for name in _SYSTEM_FUNCTIONS)
    return None


def _link_options(target: str, name: str, exports: Sequence[str] | None, folder: Path) -> list[str]:
    if "windows" in target:
        return ["-lkernel32"]
    if _APPLE.search(target):
        # With room in the header for the longer name that an app's build may give it.
        return ["-install_name", f"@rpath/lib{name}.dylib", "-headerpad_max_install_names"]
    patterns = "; ".join(exports or ["*"])
    (folder / "exports").write_text(f"{{ global: {patterns}; {'local: *;' if exports else ''} }};\n")
    # Android devices may have 16 KB pages. Without "defs", a missing symbol would show only when the app starts.
    pages = ["-z", "max-page-size=16384"] if "android" in target else []
    names = [f"-fsoname=lib{name}.so", f"--build-id=0x{_ID_PLACE.hex()}"]
    return [*pages, *names, "-z", "defs", "--version-script", "exports", "--gc-sections"]
