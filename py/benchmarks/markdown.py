"""Tables for the docs, and their places in a page."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        ["| " + " | ".join(head) + " |", "|---" * len(head) + "|", *(f"| {' | '.join(row)} |" for row in rows)]
    )


def figure(value: float) -> str:
    """No more digits than the noise between runs leaves meaning in."""
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}"


def fill(page: Path, blocks: dict[str, str]) -> None:
    """Puts each block between `<!-- NAME -->` and `<!-- /NAME -->`."""
    content = page.read_text(encoding="utf-8")
    for name, block in blocks.items():
        found = re.search(f"<!-- {name} -->(.*?)<!-- /{name} -->", content, re.DOTALL)
        if not found:
            raise ValueError(f"{page} has no <!-- {name} --> and <!-- /{name} --> to put a table between")
        content = f"{content[: found.start(1)]}\n\n{block}\n\n{content[found.end(1) :]}"
    page.write_text(content, encoding="utf-8")
