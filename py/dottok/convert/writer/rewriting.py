"""A .tok as the source: the same tokenizer, written again."""

from dottok.engine.core import Core
from dottok.format import Container
from dottok.format.layouts import in_version


def rewrite(data: bytes, version: int | None) -> bytes:
    """Without a version the file keeps its own, so that the runtimes that open it go on doing so."""
    Core(data)
    container = Container.from_bytes(data)
    return in_version(container, version or container.version).to_bytes()
