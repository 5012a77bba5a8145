"""SIGTERM and SIGHUP end Python at once, with no `finally` run. Here they first let a block clean up."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Terminated(BaseException):
    """Unwinds the stack, as KeyboardInterrupt does."""


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """A signal that would have ended the process raises inside the block, and ends the process after it.

    A signal that the program handles or ignores is left alone, so blocks may nest. Only the main thread can do this.
    """
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        # A closing terminal may send a second signal, which must not cut the cleaning short.
        if len(received) == 1:
            raise _Terminated

    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [number for number in _SIGNALS if on_main_thread and _is_unhandled(number)]
    try:
        try:
            for number in taken:
                signal.signal(number, unwind)
            yield
        finally:
            for number in taken:
                signal.signal(number, signal.SIG_DFL)
    finally:
        if received:
            signal.signal(received[0], signal.SIG_DFL)
            signal.raise_signal(received[0])
            # The first process of a container outlives a signal that it doesn't handle.
            raise SystemExit(128 + received[0])


def _is_unhandled(number: int) -> bool:
    """`signal.getsignal` misses a handler that C code has installed, such as `faulthandler`'s."""
    import ctypes

    return not ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))(number)
