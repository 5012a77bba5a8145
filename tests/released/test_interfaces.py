"""What a release offered is still offered, unchanged. Additions pass. The files of a release are never regenerated."""

import json
import pickle
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import wasmtime

import dottok
from dottok.building import zig
from dottok.format import FEATURES
from dottok.lib.abi import ffi
from dottok.system import bundled
from support import interfaces
from support.downloads import ROOT
from web.tools import npm_tool, run

RELEASE = Path(__file__).with_name("0.1.0")
THEN = json.loads((RELEASE / "interfaces.json").read_bytes())


def positional(parameters):
    return [parameter for parameter in parameters if parameter[1] != "KEYWORD_ONLY"]


@pytest.mark.parametrize("name", THEN["python"])
def test_python(name):
    then, now = THEN["python"][name], interfaces.python_members()[name]
    assert (now["kind"], now.get("value")) == (then["kind"], then.get("value"))
    assert set(then.get("bases", [])) <= set(now.get("bases", []))
    old, new = then.get("parameters", []), now.get("parameters", [])
    assert positional(new)[: len(positional(old))] == positional(old)
    assert [parameter for parameter in old if parameter not in new] == []
    assert [name for name, kind, default in new if default is None and [name, kind, default] not in old] == []


@pytest.mark.parametrize("command", THEN["commands"])
def test_command_line(command):
    then, now = THEN["commands"][command], interfaces.command_arguments(command)
    pairs = [(record, now["options"][flag]) for flag, record in then["options"].items()]
    pairs += zip(then["positional"], now["positional"][: len(then["positional"])], strict=True)
    for old, new in pairs:
        assert (new["nargs"], new["default"]) == (old["nargs"], old["default"])
        assert new["required"] <= old["required"]
        assert new["choices"] is None or (old["choices"] and set(old["choices"]) <= set(new["choices"]))
    added = [record for flag, record in now["options"].items() if flag not in then["options"]]
    assert not any(record["required"] for record in added + now["positional"][len(then["positional"]) :])


def test_build_flags():
    assert set(THEN["zig_build"]) <= set(interfaces.zig_build_words())
    assert set(THEN["features"]) <= set(zig.all_features())
    assert THEN["platforms"].items() <= zig.platforms().items()
    assert set(THEN["extras"]) <= set(metadata.metadata("dottok").get_all("Provides-Extra"))


def test_feature_numbers():
    assert list(FEATURES[: len(THEN["file_features"])]) == THEN["file_features"]
    assert zig.all_features()[: len(THEN["file_features"])] == THEN["file_features"]


def test_c_header(tmp_path):
    command = [sys.executable, "-m", "ziglang", "cc", "-target", "x86_64-freestanding", "-ffreestanding", "-Werror"]
    command += ["-c", RELEASE / "abi.c", "-I", ROOT / "zig/include", "-o", tmp_path / "abi.o"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_both_binaries_export_every_function():
    module = wasmtime.Module.from_file(wasmtime.Engine(), bundled.WASM_MODULE)
    assert set(THEN["exports"]) <= {export.name for export in module.exports}
    library = ffi.dlopen(bundled.NATIVE_LIBRARY)
    assert [name for name in THEN["exports"] if re.match("dottok_", name) and not hasattr(library, name)] == []


def test_javascript():
    assert set(THEN["npm_exports"]) <= set(json.loads((ROOT / "wasm/package.json").read_bytes())["exports"])
    options = ["--noEmit", "--strict", "--module", "preserve", "--lib", "es2023,dom"]
    run(npm_tool("tsc"), *options, "still.ts", cwd=RELEASE / "types")


def test_pickles():
    objects = pickle.loads((RELEASE / "objects.pickle").read_bytes())
    cases = json.loads((ROOT / "tests/fixtures/bpe_bytes.json").read_bytes())["cases"]
    for backend in ("native", "wasm"):
        assert objects[backend].backend == backend
        assert [objects[backend].encode(case["text"]) for case in cases] == [case["ids"] for case in cases]
    assert (type(objects["trusted"]), objects["trusted"]) == (dottok.Trusted, "<s>")
    assert objects["run"] == dottok.Run(1, 2)
    assert (type(objects["error"]), str(objects["error"])) == (dottok.TokError, "cause: cure")
    assert objects["convert"] is dottok.convert
