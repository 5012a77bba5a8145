"""Memory straight from the operating system: a page costs nothing until it is touched, and is returned when dropped."""

import mmap
from contextlib import suppress
from typing import Any

from dottok.lib.abi import ffi

_HUGE_PAGE_SIZE = 2 << 20


def allocate(size: int, *, dense: bool) -> memoryview:
    """`size` zero bytes. Dense memory will be written from its start on, so huge pages save it most page faults."""
    huge_size = size - size % _HUGE_PAGE_SIZE if dense and hasattr(mmap, "MADV_HUGEPAGE") else 0
    try:
        # A private mapping, because the default one would stay shared with the child of a fork.
        pages = mmap.mmap(-1, size + (_HUGE_PAGE_SIZE if huge_size else 1), access=mmap.ACCESS_COPY)
    except (OSError, OverflowError):
        raise MemoryError from None

    start = padding_before_huge_pages(address_of(pages), huge_size)
    # Only whole huge pages are asked for, so that none holds bytes that nobody uses. A kernel may refuse the advice.
    with suppress(OSError, AttributeError):
        if huge_size:
            pages.madvise(mmap.MADV_HUGEPAGE, start, huge_size)
        else:
            pages.madvise(mmap.MADV_NOHUGEPAGE)
    return memoryview(pages)[start : start + size]


def discard(part: memoryview) -> None:
    """Gives back the whole pages inside a part of what `allocate` gave, where the system can. Their content is lost."""
    pages = part.obj
    if isinstance(pages, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        start = address_of(part) - address_of(pages)
        first, end = start + -start % mmap.PAGESIZE, start + len(part) - (start + len(part)) % mmap.PAGESIZE
        if first < end:
            with suppress(OSError):
                pages.madvise(mmap.MADV_DONTNEED, first, end - first)


def pointer_to(buffer: memoryview) -> Any:
    """A bare pointer: CPython 3.11 can crash when it collects a cycle in which a memoryview is still lent out."""
    return ffi.from_buffer(buffer) + 0


def address_of(buffer: mmap.mmap | memoryview) -> int:
    return int(ffi.cast("uintptr_t", ffi.from_buffer(buffer)))


def padding_before_huge_pages(address: int, size: int) -> int:
    return -address % _HUGE_PAGE_SIZE if size >= _HUGE_PAGE_SIZE else 0


def advise_huge_pages(address: int, size: int) -> None:
    """For dense memory that another library has mapped."""
    if size >= _HUGE_PAGE_SIZE and hasattr(mmap, "MADV_HUGEPAGE"):
        import ctypes

        whole_size = ctypes.c_size_t(size - size % _HUGE_PAGE_SIZE)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(address), whole_size, mmap.MADV_HUGEPAGE)
