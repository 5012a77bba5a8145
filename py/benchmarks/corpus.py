"""Builds six benchmark texts from Debian's packages. Most of them are copyleft, so none is committed."""

import gzip
import re
import subprocess
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple

from . import CACHE

TEXT_BYTES = 4_000_000


class Source(NamedTuple):
    package: str
    files: str
    bytes_max: int = TEXT_BYTES
    latin: bool = True  # If not, untranslated paragraphs are left out.


def handbook(language: str, bytes_max: int = TEXT_BYTES, latin: bool = False) -> Source:
    return Source("debian-handbook", f"usr/share/doc/debian-handbook/html/{language}/*.html", bytes_max, latin)


def libreoffice(language: str, bytes_max: int = TEXT_BYTES, latin: bool = False) -> Source:
    return Source(f"libreoffice-help-{language}", "usr/share/libreoffice/help/**/*.html", bytes_max, latin)


def debian_reference(language: str) -> Source:
    return Source(f"debian-reference-{language}", "usr/share/debian-reference/*.html", latin=False)


def fortunes(language: str) -> Source:
    return Source(f"fortunes-{language}", "usr/share/games/fortunes/**/*", 1_500_000, latin=False)


LATIN_HANDBOOKS = ("de-DE", "fr-FR", "es-ES", "pt-BR", "it-IT", "pl-PL", "cs-CZ", "tr-TR", "nb-NO")
TEXTS = {
    "english": [
        handbook("en-US", latin=True),
        Source("jargon-text", "usr/share/**/jargon.txt*", 1_000_000),
        Source("python3.11-doc", "usr/share/doc/python3.11/html/**/*.html"),
    ],
    "code": [Source("libpython3.11-stdlib", "usr/lib/python3.11/**/*.py")],
    "chinese": [
        handbook("zh-CN"),
        debian_reference("zh-cn"),
        fortunes("zh"),
        libreoffice("zh-cn"),
        Source("manpages-zh", "usr/share/man/zh_CN/*/*.gz", latin=False),
    ],
    "japanese": [handbook("ja-JP"), debian_reference("ja"), libreoffice("ja")],
    "russian": [handbook("ru-RU"), fortunes("ru"), libreoffice("ru")],
    "multilingual": [
        *(handbook(language, 300_000) for language in ("ar-MA", "fa-IR", "zh-TW")),
        *(libreoffice(language, 300_000) for language in ("ko", "el", "hi")),
        libreoffice("vi", 300_000, latin=True),
        *(handbook(language, 300_000, latin=True) for language in LATIN_HANDBOOKS),
    ],
}


class Paragraphs(HTMLParser):
    BLOCKS = frozenset(["p", "div", "li", "td", "dd", "dt", "pre", "h1", "h2", "h3", "h4", "title"])

    def __init__(self) -> None:
        super().__init__()
        self.blocks = [""]

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self.BLOCKS:
            self.blocks.append("")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # Not in a script or a style.
            self.blocks[-1] += data


def unpacked(package: str) -> Path:
    folder = CACHE / "debian" / package
    if not (folder / "files").exists():
        folder.mkdir(parents=True, exist_ok=True)
        if subprocess.run(["apt-get", "download", "-qq", package], cwd=folder).returncode:
            sys.exit(f"could not download {package}: this needs Debian 12, after `apt-get update`")
        subprocess.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), folder / "partial"], check=True)
        (folder / "partial").rename(folder / "files")
    return folder / "files"


def paragraphs_of(path: Path) -> list[str]:
    data = path.read_bytes()
    try:
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
    except UnicodeDecodeError:  # A fortune file's index.
        return []
    if path.suffix == ".html":
        parser = Paragraphs()
        parser.feed(text)
        return [" ".join(block.split()) for block in parser.blocks]
    if "man" in path.parts:
        text = re.sub(r"(?m)^[.'].*|\\f.|\\[-&]", "", text)
    elif "fortunes" in path.parts:
        text = re.sub(r"(?m)^%$|\x1b\[[\d;]*m", "", text)
    return [paragraph.strip("\n") for paragraph in re.split(r"\n\s*\n", text)]


def read_source(source: Source) -> Iterator[bytes]:
    for path in sorted(unpacked(source.package).glob(source.files)):
        if path.is_file() and not path.is_symlink():
            for paragraph in paragraphs_of(path):
                foreign = sum(not char.isascii() for char in paragraph)
                if len(paragraph) >= 20 and "\0" not in paragraph and (source.latin or 2 * foreign >= len(paragraph)):
                    yield paragraph.encode()


def build_text(sources: list[Source]) -> bytes:
    """No paragraph occurs twice: repeats would flatter every cache."""
    seen: dict[bytes, None] = {}
    size = 0
    for source in sources:
        end = min(size + source.bytes_max, TEXT_BYTES)
        for paragraph in read_source(source):
            if size >= end:
                break
            if paragraph not in seen:
                seen[paragraph] = None
                size += len(paragraph) + 2
    return b"\n\n".join(seen) + b"\n"


def rebuild_corpus(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, sources in TEXTS.items():
        size = (folder / f"{name}.txt").write_bytes(build_text(sources))
        print(f"{name}.txt: {size:,} bytes", flush=True)
