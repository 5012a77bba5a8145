"""Where the files that ship inside the package are."""

import os
import sys

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_LIBRARY_NAME = {"darwin": "libdottok.dylib", "win32": "dottok.dll"}.get(sys.platform, "libdottok.so")

NATIVE_LIBRARY = os.path.join(_PACKAGE, "lib", _LIBRARY_NAME)
if sys.platform == "emscripten":
    # One archive holds the core and this package, so it is what tells one converter from another.
    NATIVE_LIBRARY = os.path.dirname(_PACKAGE)
WASM_MODULE = os.path.join(_PACKAGE, "lib", "dottok.wasm")
# The same two as in the npm package, where chat is a download of its own.
WEB_MODULE = os.path.join(_PACKAGE, "lib", "dottok-web.wasm")
CHAT_MODULE = os.path.join(_PACKAGE, "lib", "dottok-chat.wasm")
DEFAULT_TOKENIZER = os.path.join(_PACKAGE, "gpt2.tok")

# The folder with build.zig: a wheel carries a copy, and a checkout has it at its root.
_SOURCES = os.path.join(_PACKAGE, "sources")
ZIG_PROJECT = _SOURCES if os.path.isdir(_SOURCES) else os.path.dirname(os.path.dirname(_PACKAGE))
