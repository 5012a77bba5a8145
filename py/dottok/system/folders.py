"""Where dottok keeps what it can make again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if folder := os.environ.get("DOTTOK_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "dottok")
