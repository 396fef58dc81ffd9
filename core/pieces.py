"""Arithmetic on many pixels, in pieces that suit the processor."""

from collections.abc import Iterator

import numpy as np

VALUES_IN_CACHE = 2**18
# OpenBLAS starts threads of its own for larger products, and they would fight ours.
SINGLE_THREAD_PRODUCT = 2**18


def pieces(n_rows: int, row_length: int) -> Iterator[slice]:
    """Cut rows into runs whose values stay in the cache between one step and the next."""
    step = 2 ** max(int(np.log2(VALUES_IN_CACHE / row_length)), 0)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def product(rows: np.ndarray, matrix: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`rows @ matrix` on the calling thread alone, as a stack of small products."""
    if out is None:
        out = np.empty((len(rows), matrix.shape[1]), rows.dtype)
    step = 2 ** max(int(np.log2(SINGLE_THREAD_PRODUCT / matrix.size)), 4)
    whole = len(rows) // step * step
    np.matmul(
        rows[:whole].reshape(-1, step, matrix.shape[0]),
        matrix,
        out=out[:whole].reshape(-1, step, matrix.shape[1]),
    )
    np.matmul(rows[whole:], matrix, out=out[whole:])
    return out
