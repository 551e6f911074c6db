from threadpoolctl import threadpool_info, threadpool_limits

from sklearn_bearing._utils.blas import one_blas_thread


def counts():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_limit_holds_until_the_last_of_overlapping_users_leaves():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = counts()
        second.__exit__(None, None, None)
        assert (during, counts()) == ({1}, {2})
