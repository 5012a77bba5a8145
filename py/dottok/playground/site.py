"""The playground as a static site: the page, the runtime, the module and some tokenizers."""

from __future__ import annotations

import hashlib
import json
import os
import warnings
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from dottok import Tokenizer, TokError
from dottok.playground.converter_files import converter_files
from dottok.system import bundled
from dottok.system.outputs import drafting_folder

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".tok": "application/octet-stream",
    ".wasm": "application/wasm",
    ".zip": "application/zip",
}
LISTING = "tokenizers.json"


def site_files(paths: Sequence[str | os.PathLike[str]]) -> dict[str, bytes]:
    """The site's files by their relative addresses. Without paths, it shows the embedded GPT-2."""
    return _page_files() | _tokenizer_files([Path(path) for path in paths or [bundled.DEFAULT_TOKENIZER]])


def export(paths: Sequence[str | os.PathLike[str]], folder: str | os.PathLike[str]) -> None:
    """Writes the site into a folder. It replaces an earlier export, and no other file."""
    if not os.fspath(folder):
        raise TokError("name a folder for the site")
    files = site_files(paths)
    try:
        files |= converter_files()
    except TokError as error:
        warnings.warn(f"the site will open only .tok files: {error}", stacklevel=2)
    with drafting_folder(Path(folder)) as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)


def _page_files() -> dict[str, bytes]:
    # A wheel carries the two folders; a checkout has them in the npm package.
    web = Path(__file__).with_name("web")
    if not web.is_dir():
        web = Path(__file__).parents[3] / "wasm"
    modules = {"dottok.wasm": bundled.WEB_MODULE, "dottok-chat.wasm": bundled.CHAT_MODULE}
    files = {name: Path(path).read_bytes() for name, path in modules.items()}
    for path in sorted((web / "src").rglob("*.js")):
        files[path.relative_to(web).as_posix()] = path.read_bytes()
    for path in sorted((web / "playground").iterdir()):
        if path.suffix in CONTENT_TYPES:
            # The runtime moves from beside the page's folder into it, so that the site works under any path.
            files[path.name] = path.read_bytes().replace(b'"../src/', b'"./src/')
    return files


def _tokenizer_files(paths: list[Path]) -> dict[str, bytes]:
    files, listing = {}, []
    for path in paths:
        try:
            # Opened here so that a wrong file is reported in the terminal, and never served.
            content = Tokenizer.from_file(path).to_bytes()
        except TokError as error:
            raise TokError(f"{path}: {error}") from None
        # Named by content, so that no cache and no open tab can give one model's ids under another's name.
        url = f"{hashlib.sha256(content).hexdigest()[:16]}.tok"
        files[url] = content
        listing.append({"name": _short_name(path, paths), "url": url})
    return files | {LISTING: json.dumps(listing).encode()}


def _short_name(path: Path, paths: list[Path]) -> str:
    """The shortest end of the path that tells it from the others, since a published site shouldn't show more."""
    parts = Path(os.path.abspath(path)).parts
    others = {Path(os.path.abspath(other)).parts for other in paths} - {parts}
    length = next(length for length in count(1) if all(other[-length:] != parts[-length:] for other in others))
    return Path(*parts[-length:]).as_posix()
