from threadpoolctl import threadpool_info, threadpool_limits

from hyperpursuit.core.blas import one_blas_thread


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
