"""What families of models write and their templates don't show."""

from __future__ import annotations

import json
from importlib import resources
from typing import Any


def known_family(source: str, *, has_calls: bool) -> dict[str, Any]:
    """That of a template which shows calls or doesn't; empty if it has none.

    It has the `edges` that read its replies, and perhaps the texts with which it `spells` calls.
    """
    families: list[dict[str, Any]] = json.loads((resources.files(__package__) / "families.json").read_text("utf-8"))
    for family in families:
        if family["has calls"] == has_calls and all(text in source for text in family["source has"]):
            return family
    return {}
