"""Working with Linux's allocator, which is slow for a stream of large arrays and then hoards."""

from __future__ import annotations

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

# Just under the largest block that glibc will learn to reuse.
LARGEST_REUSED = 2**25 - 2**17


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Freed memory is reused within the block, and given back to the system before and after.

    glibc reuses blocks up to the size of the largest that it has seen freed. Others come as fresh
    pages each time, which is a third of the time of a linear map. What it reuses it keeps for
    each thread, so one stage's memory would come on top of the last one's.
    """
    np.empty(LARGEST_REUSED, np.uint8)
    _give_back()
    try:
        yield
    finally:
        _give_back()


def _give_back() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
