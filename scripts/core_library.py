"""Makes what dottok/lib holds: the compiled core, and the module through which cffi calls it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cffi

BINARIES = (
    *("lib/libdottok.so", "lib/libdottok.dylib", "bin/dottok.dll"),
    *("bin/dottok.wasm", "bin/dottok-web.wasm", "bin/dottok-chat.wasm", "bin/dottok-constraints.wasm"),
)
#: Names a platform of zig/platforms.txt, for which a wheel is then cross-compiled.
PLATFORM_VARIABLE = "DOTTOK_WHEEL_PLATFORM"
#: On Linux the library needs no libc, so one wheel serves both.
WHEEL_TAGS = {
    "linux-x86-64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "macos-arm64": "macosx_11_0_arm64",
    "macos-x86-64": "macosx_11_0_x86_64",
    "windows-x86-64": "win_amd64",
    "windows-arm64": "win_arm64",
}


def build_binaries(root: Path, destination: Path, platform: str | None = None) -> None:
    """Builds the native library, for any CPU of the platform or else of this machine's kind, and the WASM modules."""
    lines = (root / "zig/platforms.txt").read_text("utf-8").splitlines()
    target = [f"-Dtarget={line.split()[1]}" for line in lines if line.split()[:1] == [platform]]
    with tempfile.TemporaryDirectory() as prefix:
        # ZIG_DEBUG_CMD saves minutes of optimizing Zig's own build runner, and changes no output.
        variables = {"ZIG_DEBUG_CMD": "1", **os.environ}
        command = [sys.executable, "-m", "ziglang", "build", "--prefix", prefix]
        subprocess.run([*command, "wasm", "-Dfeatures=all,-chat,-constraints"], cwd=root, env=variables, check=True)
        Path(prefix, "bin/dottok.wasm").rename(Path(prefix, "bin/dottok-web.wasm"))
        subprocess.run([*command, "-Dfeatures=all", "-Dcpu=baseline", *target], cwd=root, env=variables, check=True)
        for binary in (Path(prefix, name) for name in BINARIES):
            if binary.exists():
                # A running process may have the old file mapped, so it is not overwritten in place.
                (destination / binary.name).unlink(missing_ok=True)
                shutil.copy(binary, destination)


def write_abi_module(root: Path, destination: Path) -> None:
    """Writes the headers as an out-of-line cffi module, then their constants."""
    header = "".join(path.read_text(encoding="utf-8") for path in sorted(root.glob("zig/include/*.h")))
    header = re.sub(r"/\*.*?\*/|#ifdef __cplusplus.*?#endif", "", header, flags=re.DOTALL)
    constants = re.findall(r"\bDOTTOK_(\w+) (?:= )?(-?\d\w*)", header)
    declarations = re.sub(r"^#.*", "", header, flags=re.MULTILINE)
    # Untyped pointers let bytes and buffers pass as they are, with no cast on each call.
    declarations = re.sub(r"(?<=[(,])\s*(const )?\w+ \*+", "void *", declarations)

    ffi = cffi.FFI()
    ffi.cdef(declarations)
    ffi.set_source("dottok.lib.abi", None)
    module = destination / "abi.py"
    ffi.emit_python_code(str(module))
    with module.open("a", encoding="utf-8") as file:
        file.writelines(f"{name} = {value}\n" for name, value in constants)
