"""A .tok.gz, for hosts that won't compress a type that they don't know."""

from dottok.errors import TokError
from dottok.format.numbers import FILE_SIZE_MAX

_GZIP_MAGIC = b"\x1f\x8b"


def packed_for(name: str, data: bytes) -> bytes:
    """What a file of that name should hold."""
    if not name.lower().endswith(".gz"):
        return data
    import gzip

    return gzip.compress(data, mtime=0)


def unpacked(data: bytes) -> bytes:
    """The content of gzip data, and any other data as it is."""
    if not data.startswith(_GZIP_MAGIC):
        return data
    import gzip
    import io
    import zlib

    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(FILE_SIZE_MAX + 1)
    except (OSError, EOFError, zlib.error):
        raise TokError("the gzip data is truncated or damaged: download or pack it again") from None
    if len(content) > FILE_SIZE_MAX:
        raise TokError(f"the gzip data unpacks past the size limit of {FILE_SIZE_MAX >> 20} MiB: is it the right file?")
    return content
