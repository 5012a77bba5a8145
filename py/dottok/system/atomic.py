"""Writing files so that each is whole at every moment, the old content or the new, and no draft is left behind."""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO

FilePath = str | os.PathLike[str]


def names_folder(path: FilePath) -> bool:
    """As in `new/`, whether or not it is there."""
    return os.path.basename(path) in ("", os.curdir, os.pardir)


def write_atomically(path: FilePath, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` when the block ends well. Whoever has the old one open keeps it."""
    with replacing_together() as open_draft:
        yield open_draft(path)


@contextmanager
def replacing_together() -> Iterator[Callable[[FilePath], BinaryIO]]:
    """Gives a function that opens files as `replacing` does. None takes its place until all of them are on disk."""
    from dottok.system.termination import unwinding_on_termination

    drafts: list[_Draft] = []
    with unwinding_on_termination(), ExitStack() as cleaning:

        def open_draft(path: FilePath) -> BinaryIO:
            if names_folder(path) or os.path.isdir(path):
                raise IsADirectoryError(errno.EISDIR, "Is a directory; give a file's name", os.fspath(path))
            if os.path.exists(path) and not os.path.isfile(path):
                # Renaming would destroy a pipe or a device such as /dev/null.
                return cleaning.enter_context(open(path, "wb"))
            drafts.append(_Draft(path))
            cleaning.callback(drafts[-1].discard)
            return drafts[-1].open()

        yield open_draft
        for draft in drafts:
            draft.save()
        for draft in drafts:
            draft.close()
        try:
            for draft in drafts:
                draft.put_in_place()
        finally:
            # An interruption between two renames must not leave a new file beside an old one.
            if not all(draft.is_waiting for draft in drafts):
                for draft in drafts:
                    draft.put_in_place()


class _Draft:
    """Where Linux allows, it has no name until it is complete, so that even SIGKILL leaves nothing, in any thread."""

    def __init__(self, path: FilePath) -> None:
        self._label = os.fspath(path)
        self._target = os.path.realpath(path)
        self._path = os.path.join(os.path.dirname(self._target), f".dottok-{os.urandom(8).hex()}.tmp")
        self._file: io.BufferedRandom | None = None

    @property
    def is_waiting(self) -> bool:
        return os.path.exists(self._path)

    def open(self) -> BinaryIO:
        with _blaming(self._label):
            try:
                raw = _LabelledFile(os.path.dirname(self._path), "r+", opener=_open_nameless)
            except OSError:
                raw = _LabelledFile(self._path, "x+")
        raw.label = self._label
        self._file = io.BufferedRandom(raw)
        return self._file

    def save(self) -> None:
        assert self._file is not None
        with _blaming(self._label):
            self._file.flush()
            os.fsync(self._file.fileno())

    def close(self) -> None:
        assert self._file is not None
        with _blaming(self._label):
            if not self.is_waiting:
                _give_name(self._file, self._path)
            self._file.close()
            with suppress(FileNotFoundError):
                os.chmod(self._path, stat.S_IMODE(os.stat(self._target).st_mode))

    def put_in_place(self) -> None:
        if self.is_waiting:
            with _blaming(self._label):
                os.replace(self._path, self._target)

    def discard(self) -> None:
        with suppress(OSError):
            if self._file is not None:
                self._file.close()
        with suppress(OSError):
            os.unlink(self._path)


class _LabelledFile(io.FileIO):
    """The system's error for a full disk names no file."""

    label: str

    def write(self, data: Any, /) -> int:
        with _blaming(self.label):
            return super().write(data)


@contextmanager
def _blaming(label: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, label) from None


def _open_nameless(folder: str, flags: int) -> int:
    if not hasattr(os, "O_TMPFILE"):
        raise OSError("this system has no nameless files")
    return os.open(folder, flags | os.O_TMPFILE, 0o666)


def _give_name(file: io.BufferedRandom, path: str) -> None:
    try:
        # Any src_dir_fd makes Python call linkat, the one that follows the link. An absolute path ignores it.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
    except OSError:
        # Some sandboxes have no /proc, or refuse the link.
        import shutil

        file.seek(0)
        with open(path, "xb") as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            os.fsync(copy.fileno())
