"""scripts/release.py. tests/web/test_cli_package.py installs the npm packages, and test_wheel.py a wheel."""

import subprocess
import sys
import zipfile

import pytest

from support.downloads import ROOT

#: By platform tag, the native library, how its kind of file starts, and how the header names the CPU.
LIBRARIES = {
    "manylinux_2_17_x86_64.musllinux_1_1_x86_64": ("libdottok.so", b"\x7fELF", b"\x3e\0"),
    "manylinux_2_17_aarch64.musllinux_1_1_aarch64": ("libdottok.so", b"\x7fELF", b"\xb7\0"),
    "macosx_11_0_arm64": ("libdottok.dylib", b"\xcf\xfa\xed\xfe", b"\x0c\0\0\x01"),
    "macosx_11_0_x86_64": ("libdottok.dylib", b"\xcf\xfa\xed\xfe", b"\x07\0\0\x01"),
    "win_amd64": ("dottok.dll", b"MZ", b"PE\0\0\x64\x86"),
    "win_arm64": ("dottok.dll", b"MZ", b"PE\0\0\x64\xaa"),
}


def test_the_packages_name_one_version():
    subprocess.run([sys.executable, "-c", "import release; release.check_versions()"], cwd=ROOT / "scripts", check=True)


@pytest.mark.exhaustive
def test_one_command_builds_everything(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/release.py", "-o", tmp_path], check=True)
    [source] = tmp_path.glob("*.tar.gz")
    stem = source.name.removesuffix(".tar.gz")
    wheels = {f"{stem}-py3-none-{tag}.whl": library for tag, library in LIBRARIES.items()}
    others = {source.name, f"{stem}.tgz", f"{stem.replace('-', '-cli-')}.tgz"}
    assert {path.name for path in tmp_path.iterdir()} == {*wheels, *others}
    for name, (library, magic, machine) in wheels.items():
        with zipfile.ZipFile(tmp_path / name) as wheel:
            [found] = [path for path in wheel.namelist() if path.endswith((".so", ".dylib", ".dll"))]
            start = wheel.read(found)[: 256 if magic == b"MZ" else 20]
        assert found == f"dottok/lib/{library}" and start.startswith(magic) and machine in start
