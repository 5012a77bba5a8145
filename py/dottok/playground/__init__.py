"""`dottok playground`: a static page that shows tokens, served on loopback or written to a folder."""

from dottok.playground.server import serve
from dottok.playground.site import export

__all__ = ["export", "serve"]
