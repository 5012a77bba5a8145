"""Runs in Pyodide, for build.js: joins its standard library and the converter in one archive, mostly as bytecode.

Compiling would take longer than converting most models does. What no command imports stays source, which is smaller.
"""

import importlib
import marshal
import sys
import zipfile
from importlib.util import MAGIC_NUMBER
from types import ModuleType

#: What is imported only by some sources, or by the standard library on the way.
LATE = (
    *("ctypes", "gettext", "locale", "shutil", "textwrap", "_colorize", "difflib", "importlib.readers"),
    *("encodings.utf_8_sig", "encodings.unicode_escape", "encodings.cp437", "dottok.converter.cache"),
    *("dottok.hosted.command", "dottok.hosted.packaging", "sentencepiece.sentencepiece_model_pb2"),
)
#: A header that tells the importer not to look for the source.
UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def precompile(converter: str, output: str) -> None:
    [library] = [path for path in sys.path if path.endswith(".zip")]
    sys.path.append(converter)
    sys.modules["dottok_host"] = ModuleType("dottok_host")
    for name in LATE:
        importlib.import_module(name)
    used = {getattr(module, "__file__", None) for module in [*sys.modules.values()]}
    with zipfile.ZipFile(output, "w") as writer:
        for archive in (library, converter):
            with zipfile.ZipFile(archive) as reader:
                for name in reader.namelist():
                    content = reader.read(name)
                    if name.endswith(".py") and (archive == converter or f"{archive}/{name}" in used):
                        name, content = f"{name}c", UNCHECKED + marshal.dumps(compile(content, name, "exec"))
                    writer.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
