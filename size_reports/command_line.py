"""Measures builds of this checkout, and exits with 1 if one has grown, is over its budget or gives wrong ids."""

import argparse
import filecmp
import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

from . import ROOT

_LIBRARIES = ("ziglang", "cffi", "huggingface_hub", "jinja2", "numpy", "tqdm", "wasmtime")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python size_report.py", description=__doc__)
    parser.add_argument(
        "names", metavar="NAME", nargs="*", help="only these rows, such as wasm/floor, wasm/preset or '*/llama3'"
    )
    parser.add_argument("--all", action="store_true", help="every row, not only those that have a budget")
    parser.add_argument("--list", action="store_true", help="print the rows' names, and measure nothing")
    parser.add_argument("--update", action="store_true", help="accept the sizes, and rewrite their tables")
    arguments = parser.parse_args(argv)
    if arguments.update and arguments.names:
        parser.error("--update takes no names: a flag's cost is only right if its row and the floor's are of one run")
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        sys.exit(f"The report needs {', '.join(missing)}: install dottok with its build extra, pip install '.[build]'")

    try:
        build_library()
        # Only now can the checkout's dottok be imported.
        from . import measuring, variants

        try:
            is_whole = arguments.all or arguments.list
            names = variants.select(arguments.names or (["*"] if is_whole else []))
        except LookupError as error:
            parser.error(f"no row is named {error.args[0]}; --list prints the names")
        if arguments.list:
            print(*names, sep="\n")
            return 0
        faults = measuring.run(names, update=arguments.update)
    except KeyboardInterrupt:
        return 130
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else 0


def build_library() -> None:
    """Brings py/dottok/lib up to date, as an editable install does. The converter and the checks of ids run on it."""
    import core_library

    print("Building this checkout's library; the first time takes a minute", file=sys.stderr, flush=True)
    destination = ROOT / "py" / "dottok" / "lib"
    destination.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        try:
            core_library.build_binaries(ROOT, Path(folder))
        except subprocess.CalledProcessError:
            sys.exit("FAILED: the core does not compile")
        with redirect_stdout(io.StringIO()):  # cffi announces the file.
            core_library.write_abi_module(ROOT, Path(folder))
        for built in Path(folder).iterdir():
            old = destination / built.name
            if not (old.exists() and filecmp.cmp(built, old, shallow=False)):
                # A running process may have the old file mapped, so it is not overwritten in place.
                old.unlink(missing_ok=True)
                shutil.copy(built, old)
