"""Builds the library that the SDKs load: the core, the managed C layer, and any C files of an SDK's own."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from dottok.building import zig
from dottok.system.bundled import ZIG_PROJECT

FOLDER = Path(ZIG_PROJECT, "sdk", "c")
HEADER = FOLDER / "include" / "dottok_managed.h"
SOURCE = FOLDER / "src" / "managed.c"

_C_FLAGS = ("-std=c11", "-Os", "-ffreestanding", "-fno-stack-protector", "-fno-asynchronous-unwind-tables")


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

    def make(folder: Path) -> bytes:
        archive = folder / ("core.lib" if "windows" in target else "core.a")
        archive.write_bytes(core)
        flags = [*_C_FLAGS, *presence_flags(core), *(["-mno-outline-atomics"] if "aarch64" in target else [])]
        folders = [f"-I{path}" for path in (zig.HEADER.parent, HEADER.parent, *include)]
        # The mode is that of Zig's own memcpy, which when small copies byte by byte. The C flags decide for the rest.
        options = ["-target", target, "-mcpu=baseline", "-OReleaseFast", "-fPIC", "-fstrip", "-fno-unwind-tables"]
        made = f"{name}.dll" if "windows" in target else name  # A DLL records its file's name.
        files = map(str, (SOURCE, *sources))
        inputs = [*options, *folders, "-cflags", *flags, "--", *files, "--name", name, f"-femit-bin={made}"]
        doing = f"link the library for {platform}"
        if static or "-ios" in target:
            zig.run_zig("build-lib", "-static", *inputs, cwd=folder, doing=doing)
            kind = "darwin" if re.search("-(ios|macos)", target) else "gnu"
            zig.run_zig("ar", f"--format={kind}", "qcsL", made, archive, cwd=folder, doing=doing)
        else:
            linking = _link_options(target, name, exports, folder)
            zig.run_zig("build-lib", "-dynamic", *inputs, archive, *linking, cwd=folder, doing=doing)
        return (folder / made).read_bytes()

    settings = repr((target, static, name, exports))
    return zig.made_once([settings, core, Path(__file__), FOLDER, zig.HEADER, *sources, *include], make)


def presence_flags(core: bytes) -> list[str]:
    """Tells the managed layer which of the functions that it asks about this build of the core has."""
    functions = sorted(
        set(re.findall(r"\bHAS_(dottok_[a-z_]+)", "".join(map(Path.read_text, SOURCE.parent.glob("*.c")))))
    )
    return [f"-DHAS_{name}={int(name.encode() + bytes(1) in core)}" for name in functions]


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
