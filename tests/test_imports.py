"""Imports point one way. pyproject.toml lists the layers."""

import subprocess
import sys

from support.downloads import ROOT


def test_no_layer_imports_one_above_it():
    script = "from importlinter.cli import lint_imports_command; lint_imports_command(['--no-cache'])"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 broken" in done.stdout


def test_running_a_tokenizer_loads_no_converter_and_no_large_library():
    script = (
        "import sys, dottok; tok = dottok.Tokenizer.default(); tok.decode(tok.encode('Hi')); tok.count('Hi');"
        "tok.encode_parts(['Hi']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert "dottok.tokenizer" in loaded
    assert not {"dottok.converter", "dottok.editing", "dottok.adapters", "numpy", "wasmtime", "jinja2"} & set(loaded)
