"""Takes the wrappers off a file as people have it (gzip, a BOM, UTF-16, CRLF), and names what stands in its place."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import re
import zlib
from itertools import accumulate
from typing import Any

from dottok.converter.readers.json_values import JsonFloat
from dottok.converter.sources import SOURCE_SIZE_MAX
from dottok.errors import TokError
from dottok.system.text_encoding import encoding_by_bom

_GZIP = b"\x1f\x8b"
_GZIP_LAYERS_MAX = 4
_WEB_PAGE = re.compile(
    r"\s*(<!--.*?-->\s*)?<(!doctype\s|html[\s>]|\?xml\s|(head|body|title|h1)>\s*\S.*</)", re.I | re.S
)
_LAST_WORD = re.compile(r"[\w.+\\-]*\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
#: Each version of Python has a limit of its own, and all are above this one.
_DEPTH_MAX = 900
_TOO_DEEP = "the JSON is over the limit of its nesting or of a number's length; export it again"
_ARCHIVE = "is an archive; unpack it first"
_OTHER_FILES = {
    b"PK\x03\x04": _ARCHIVE,
    b"\xfd7zXZ\x00": _ARCHIVE,
    b"\x28\xb5\x2f\xfd": _ARCHIVE,
    b"BZh91AY": _ARCHIVE,
}


def unpack(data: bytes) -> bytes:
    """The data out of its gzip layers: a server may compress a .gz once more."""
    for _ in range(_GZIP_LAYERS_MAX):
        if not data.startswith(_GZIP):
            break
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(SOURCE_SIZE_MAX + 1)
        except EOFError:
            raise TokError("the gzip data is cut short (truncated); download the file again") from None
        except (OSError, zlib.error):
            raise TokError("the gzip data is damaged; download the file again") from None
        if len(data) > SOURCE_SIZE_MAX:
            raise TokError(f"unpacked, the file is over the limit of {SOURCE_SIZE_MAX >> 20} MiB for a source")
    return data


def text_of(data: bytes) -> str:
    """The text of unpacked data, with LF line ends."""
    for magic, complaint in _OTHER_FILES.items():
        if data.startswith(magic):
            raise TokError(f"this {complaint}")
    if data[257:262] == b"ustar" and b"\0" in data[:257]:
        raise TokError(f"this {_ARCHIVE}")
    text = _decode(data).lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    if text.startswith("version https://git-lfs.github.com/spec/"):
        raise TokError("this is a Git LFS pointer, not the file itself; run `git lfs pull`, or give the Hub id")
    return text


def refuse_web_page(text: str) -> None:
    if _WEB_PAGE.match(text[:2000]):
        raise TokError("this is an HTML page, perhaps an error or a log-in page; download the raw file")


def _decode(data: bytes) -> str:
    encoding = encoding_by_bom(data) or _encoding_by_zeros(data)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        text = decoder.decode(data)
    except UnicodeError as error:
        place = f" at byte {error.start}" if isinstance(error, UnicodeDecodeError) else ""
        raise TokError(
            f"this is no SentencePiece model, and not valid {encoding.upper()}{place}; if it is text, save it as UTF-8"
        ) from None
    if decoder.getstate()[0]:
        raise TokError("the file is cut short (truncated) inside a character; download it again")
    return text


def _encoding_by_zeros(data: bytes) -> str:
    """Every source starts with ASCII, which gives away UTF-16 that has no BOM."""
    shape = "".join("x" if byte else "0" for byte in data[:4])
    return {"x0x0": "utf-16-le", "0x0x": "utf-16-be"}.get(shape, "utf-8")


def json_of(text: str) -> Any:
    refuse_web_page(text)
    if not text.strip():
        raise TokError("the file is empty; download it again")
    try:
        document = json.loads(text, parse_float=JsonFloat)
    except json.JSONDecodeError as error:
        brackets = re.sub(r"[^][{}]+", "", _STRING.sub("", text[: error.pos]))
        if max(accumulate(1 if char in "[{" else -1 for char in brackets), default=0) > _DEPTH_MAX:
            raise TokError(_TOO_DEEP) from None
        if error.msg.startswith("Unterminated string") or _LAST_WORD.fullmatch(text, error.pos):
            raise TokError("the JSON is cut short (truncated); download the file again") from None
        raise TokError(f"invalid JSON at line {error.lineno}, column {error.colno} ({error.msg}); mend it") from None
    except (ValueError, RecursionError):
        raise TokError(_TOO_DEEP) from None
    if _is_too_deep(document):
        raise TokError(_TOO_DEEP)
    if _SURROGATE_ESCAPE.search(text):
        try:
            json.dumps(document, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            found = error.object[error.start]
            raise TokError(f"the JSON has the lone surrogate {found!a}, which is no text; remove it") from None
    return document


def _is_too_deep(document: Any) -> bool:
    level: list[Any] = [[document]]
    for _ in range(_DEPTH_MAX + 1):
        items = (item for outer in level for item in (outer.values() if type(outer) is dict else outer))
        if not (level := [item for item in items if type(item) in (dict, list)]):
            return False
    return True
