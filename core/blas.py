"""Keeping OpenBLAS to one thread while we compute.

Our matrices are small. On them its threads gain nothing, and when the cores are busy they spin
in wait for each other, which makes training ten times slower.
"""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from numpy.linalg import _umath_linalg

# As Linux distributions and conda name them, and as numpy's own wheels do.
SPELLINGS = ("openblas_{}_num_threads", "scipy_openblas_{}_num_threads64_")
_lock = threading.Lock()
_before: list[int] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so the last run to finish puts it back."""
    get_count, set_count = _controls()
    with _lock:
        _before.append(get_count())
        set_count(1)
    try:
        yield
    finally:
        with _lock:
            set_count(_before.pop())


@cache
def _controls() -> tuple[Callable[[], int], Callable[[int], object]]:
    """OpenBLAS's getter and setter. Any other library is left as it is."""
    library = ctypes.CDLL(str(_umath_linalg.__file__))
    for spelling in SPELLINGS:
        if hasattr(library, spelling.format("set")):
            return library[spelling.format("get")], library[spelling.format("set")]
    return lambda: 1, lambda count: None
