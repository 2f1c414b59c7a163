from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from cantelli.model.threads import one_blas_thread


def blas_threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]


def test_jobs_that_overlap_leave_blas_as_they_found_it():
    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(1) as other:
        before = blas_threads()
        with one_blas_thread():
            assert blas_threads().count(2) < before.count(2)
            job = other.submit(one_blas_thread).result()
            other.submit(job.__enter__).result()
        other.submit(job.__exit__, None, None, None).result()
        assert blas_threads() == before
