from threadpoolctl import threadpool_info, threadpool_limits

from cantelli.model.threads import one_blas_thread


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_jobs_that_overlap_leave_blas_as_they_found_it():
    with threadpool_limits(2, user_api="blas"):
        first, second = one_blas_thread(5), one_blas_thread(5)
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
