from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from hyperpursuit.core.numerics.blas import has_blas, in_planes, one_blas_thread, pieces, product


def fewest_threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_overlapping_runs_use_one_thread_and_the_last_puts_the_setting_back():
    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert fewest_threads() == 1
        second.__exit__(None, None, None)
        assert fewest_threads() == 2


@pytest.mark.parametrize("n_rows", [0, 1, 1024, 5000])
@pytest.mark.parametrize("row_length", [1, 200, 10**7])
def test_pieces_hold_every_row_once_in_order(n_rows, row_length):
    rows = range(n_rows)
    assert [row for piece in pieces(n_rows, row_length) for row in rows[piece]] == list(rows)


@pytest.mark.parametrize("n_rows", [0, 1, 64, 1001])
@pytest.mark.parametrize("order", ["C", "F"])
def test_product_is_the_matrix_product(n_rows, order):
    rng = np.random.default_rng(0)
    rows, matrix = rng.normal(size=(n_rows, 200)).copy(order), rng.normal(size=(200, 20))
    for threads in (nullcontext(), one_blas_thread()):
        with threads:
            found = product(rows, matrix, in_planes(n_rows, 20, float))
        np.testing.assert_allclose(found, rows @ matrix, atol=1e-10)


def test_this_numpy_has_a_blas():
    assert has_blas()


@pytest.mark.parametrize(
    "build",
    [
        {"blas_opt_info": {}},
        {"blas_opt_info": {"define_macros": [("NO_ATLAS_INFO", 1)]}},
        {"CONFIG": {"Build Dependencies": {"blas": {"name": "none"}}}},
    ],
)
def test_a_numpy_without_blas_is_noticed(monkeypatch, build):
    monkeypatch.setattr(np, "__config__", SimpleNamespace(**build))
    assert not has_blas()
