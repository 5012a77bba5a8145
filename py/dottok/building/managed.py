"""Builds the library that the SDKs load: the core with its managed layer, and any C files of an SDK's own."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from dottok.building import zig
from dottok.system.bundled import ZIG_PROJECT

FOLDER = Path(ZIG_PROJECT, "sdk", "c")
HEADER = zig.HEADER.with_name("dottok_managed.h")

_C_FLAGS = ("-std=c11", "-Os", "-ffreestanding", "-fno-stack-protector", "-fno-asynchronous-unwind-tables")
# A DLL needs an entry point, and there is no C runtime to supply one.
_DLL_ENTRY = "int DllMainCRTStartup(void) { return 1; }\n"


def library(
    features: Iterable[str],
    platform: str,
    *,
    static: bool = False,
    name: str = "dottok",
    sources: Sequence[Path] = (),
    include: Sequence[Path] = (),
    exports: Sequence[str] | None = None,
) -> bytes:
    """A shared library, or an archive. For iOS it is always an archive: nothing links there without Apple's SDK.

    `sources` are freestanding C files, and `include` their folders. In an ELF library, `exports` has the patterns of
    the only symbols to export.
    """
    target = zig.target_of(platform)
    core = zig.compile_core(features, platform, static=True)
    is_archive = static or bool(re.search("-(ios|maccatalyst|visionos)", target))

    def make(folder: Path) -> bytes:
        archive = folder / ("core.lib" if "windows" in target else "core.a")
        archive.write_bytes(core)
        flags = [*_C_FLAGS, *(["-mno-outline-atomics"] if "aarch64" in target else [])]
        folders = [f"-I{path}" for path in (HEADER.parent, *include)]
        # The mode is that of Zig's own memcpy, which when small copies byte by byte. The C flags decide for the rest.
        options = ["-target", target, "-mcpu=baseline", "-OReleaseFast", "-fPIC", "-fstrip", "-fno-unwind-tables"]
        made = f"{name}.dll" if "windows" in target else name  # A DLL records its file's name.
        files = [*map(str, sources)]
        if "windows" in target and not is_archive:
            (folder / "entry.c").write_text(_DLL_ENTRY)
            files.append("entry.c")
        inputs = [*options, *folders, "-cflags", *flags, "--", *files, "--name", name, f"-femit-bin={made}"]
        doing = f"link the library for {platform}"
        if is_archive:
            if files:
                zig.run_zig("build-lib", "-static", *inputs, cwd=folder, doing=doing)
            kind = "darwin" if re.search("-(ios|mac|visionos)", target) else "gnu"
            zig.run_zig("ar", f"--format={kind}", "qcsL", made, archive, cwd=folder, doing=doing)
        else:
            linking = _link_options(target, name, exports, folder)
            zig.run_zig("build-lib", "-dynamic", *inputs, "--whole-archive", archive, *linking, cwd=folder, doing=doing)
        return (folder / made).read_bytes()

    settings = repr((target, static, name, exports))
    return zig.made_once([settings, core, Path(__file__), HEADER.parent, *sources, *include], make)


def _link_options(target: str, name: str, exports: Sequence[str] | None, folder: Path) -> list[str]:
    if "windows" in target:
        return ["-lkernel32"]
    if "macos" in target:
        # With room in the header for the longer name that an app's build may give it.
        return ["-install_name", f"@rpath/lib{name}.dylib", "-headerpad_max_install_names"]
    patterns = "; ".join(exports or ["*"])
    (folder / "exports").write_text(f"{{ global: {patterns}; {'local: *;' if exports else ''} }};\n")
    # Android devices may have 16 KB pages. Without "defs", a missing symbol would show only when the app starts.
    pages = ["-z", "max-page-size=16384"] if "android" in target else []
    return [*pages, "-z", "defs", f"-fsoname=lib{name}.so", "--version-script", "exports", "--gc-sections"]
