"""Files that are slow to make and depend only on their key."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import CACHE


def cached_path(kind: str, key: object, suffix: str = "") -> Path:
    (CACHE / kind).mkdir(parents=True, exist_ok=True)
    data = key if isinstance(key, bytes) else repr(key).encode()
    return CACHE / kind / (hashlib.sha256(data).hexdigest()[:20] + suffix)


def cached_file(kind: str, key: object, write: Callable[[Path], object], suffix: str = "") -> Path:
    path = cached_path(kind, key, suffix)
    if not path.exists():
        partial = path.with_name(f"{os.getpid()}-{path.name}")
        write(partial)
        partial.replace(path)
    return path


def cached_json(kind: str, key: object, compute: Callable[[], Any]) -> Any:
    return json.loads(cached_file(kind, key, lambda path: path.write_text(json.dumps(compute())), ".json").read_text())
