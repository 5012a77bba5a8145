"""`dottok playground`: serves the static page, the module and some tokenizers on loopback."""

from dottok.playground.server import serve

__all__ = ["serve"]
