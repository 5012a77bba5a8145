"""What every way of finding a tokenizer gives: its bytes, and those of the files beside it."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from typing import NamedTuple

SOURCE_SIZE_MAX = 512 << 20


class Place(NamedTuple):
    """A model, as `AutoTokenizer.from_pretrained` takes it."""

    #: A folder or a Hub id.
    name: str
    #: For a Hub id.
    commit: str | None = None
    subfolder: str = ""


@dataclass(frozen=True)
class Source:
    """A tokenizer file and what lies beside it, as raw bytes."""

    #: What error messages call the file.
    label: str
    data: bytes
    #: By their usual names, such as `tokenizer_config.json`.
    companions: dict[str, bytes]
    #: The caller named a model, and not one of its files.
    whole_model: bool
    place: Place | None = None
    #: Offline, the cache could not say whether the model has more files.
    may_lack_files: bool = False

    @property
    def hub_id(self) -> str:
        """transformers chooses some models' classes by it."""
        return self.place.name if self.place and self.place.commit else ""

    def digest(self) -> str:
        """A hash of everything here that can change the conversion."""
        parts = [repr((self.whole_model, self.hub_id)).encode(), self.data]
        for name, data in sorted(self.companions.items()):
            parts += [os.fsencode(name), data]
        total = hashlib.sha256()
        for part in parts:
            total.update(len(part).to_bytes(8, "little"))
            total.update(part)
        return total.hexdigest()
