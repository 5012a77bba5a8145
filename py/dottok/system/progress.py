"""A progress bar on standard error, shown only on a terminal and only for work that takes a while."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

#: Takes what is being done, and how much of it is done, from 0 to 1.
Report = Callable[[str, float], None]

#: For tqdm, where `disable=None` means "unless on a terminal".
BAR_OPTIONS: dict[str, Any] = {"disable": None, "leave": False, "delay": 0.5}


@contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[Report]:
    if not (wanted and sys.stderr is not None and sys.stderr.isatty()):
        yield lambda stage, share: None
        return

    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, bar_format=layout, miniters=0, **BAR_OPTIONS) as bar:

        def report(stage: str, share: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(min(share, 1.0) - bar.n)

        yield report
