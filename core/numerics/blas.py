"""Matrix arithmetic that suits the processor: in pieces that fit its cache, on one thread each.

Our matrices are small. On them BLAS's threads gain nothing, and when the cores are busy they spin
in wait for each other, which makes training ten times slower.
"""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from numpy.linalg import _umath_linalg
from numpy.typing import DTypeLike

# As Linux distributions and conda name them, and as the wheels of numpy 1 and numpy 2 do.
SPELLINGS = (
    "openblas_{}_num_threads",
    "openblas_{}_num_threads64_",
    "scipy_openblas_{}_num_threads64_",
)
VALUES_IN_CACHE = 2**18
# OpenBLAS starts threads of its own for larger products, and they would fight ours.
SINGLE_THREAD_PRODUCT = 2**18
_NO_CONTROLS: tuple[Callable[[], int], Callable[[int], object]] = (lambda: 1, lambda count: None)
_lock = threading.Lock()
_before: list[int] = []


def has_blas() -> bool:
    """Whether numpy was built with a BLAS. Without one it multiplies matrices in plain loops."""
    build = vars(np.__config__)
    if "CONFIG" in build:  # from numpy 1.26
        return bool(build["CONFIG"]["Build Dependencies"].get("blas", {}).get("found"))
    libraries = (build.get(name, {}) for name in ("blas_opt_info", "blas_ilp64_opt_info"))
    return any(("HAVE_CBLAS", None) in each.get("define_macros", ()) for each in libraries)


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
    return _NO_CONTROLS


def pieces(n_rows: int, row_length: int) -> Iterator[slice]:
    """Cut rows into runs whose values stay in the cache between one step and the next."""
    step = 2 ** max(int(np.log2(VALUES_IN_CACHE / row_length)), 0)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def in_planes(n_rows: int, n_columns: int, dtype: DTypeLike) -> np.ndarray:
    """An empty (rows, columns) array whose columns are each in one piece.

    Pixels are kept so, because numpy is many times faster along one long axis than along many
    short ones.
    """
    return np.empty((n_rows, n_columns), dtype, order="F")


def as_planes(pixels: np.ndarray) -> np.ndarray:
    """The same (..., channels) values, each channel in one piece as `in_planes` keeps them."""
    rows = pixels.reshape(-1, pixels.shape[-1])
    if rows.flags.f_contiguous:
        return rows.reshape(pixels.shape)
    planes = in_planes(len(rows), rows.shape[1], rows.dtype)
    for piece in pieces(len(rows), 16 * rows.shape[1]):  # which stays in the cache
        planes[piece] = rows[piece]
    return planes.reshape(pixels.shape)


def padded(matrix: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """With columns of zeros up to a multiple of four, which BLAS makes sooner than fewer."""
    wide = np.zeros((len(matrix), -(-matrix.shape[1] // 4) * 4), dtype)
    wide[:, : matrix.shape[1]] = matrix
    return wide


def product(rows: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`rows @ matrix` on the calling thread alone.

    Unless BLAS is being held to one thread, that takes a stack of small products.
    """
    whole = 0
    if not (_before and _controls() is not _NO_CONTROLS):
        step = 2 ** max(int(np.log2(SINGLE_THREAD_PRODUCT / matrix.size)), 4)
        whole = len(rows) // step * step
        stacked = out[:whole].reshape(-1, step, matrix.shape[1])
        np.matmul(rows[:whole].reshape(-1, step, matrix.shape[0]), matrix, out=stacked)
    np.matmul(rows[whole:], matrix, out=out[whole:])
    return out
