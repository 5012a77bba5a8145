"""Progress goes to the host, which has the terminal or the page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import dottok_host

Report = Callable[[str, float], None]


@contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[Report]:
    try:
        yield dottok_host.report if wanted else lambda stage, share: None
    finally:
        dottok_host.report("", 1)
