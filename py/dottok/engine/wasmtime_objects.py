"""wasmtime's objects, left to the system when Python exits.

One that outlives wasmtime's own modules would print a traceback from its destructor.
"""

import sys
from collections.abc import Callable

import wasmtime


class _LeftAtExit:
    close: Callable[[], None]

    # The default keeps the function after this module's names are gone.
    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing():
            self.close()


class Engine(_LeftAtExit, wasmtime.Engine):
    pass


class Module(_LeftAtExit, wasmtime.Module):
    pass


class Store(_LeftAtExit, wasmtime.Store):
    pass
