import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from samea.search.threads import OneThread


def blas_threads():
    import scipy.linalg  # noqa: F401

    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_runs_in_threads_each_have_the_limit_and_leave_it_as_it_was():
    def run(seconds):
        with OneThread():
            time.sleep(seconds)
            return blas_threads()

    assert blas_threads()
    with threadpool_limits(2), ThreadPoolExecutor(2) as threads:
        assert run(0) == {1}
        assert list(threads.map(run, [0.02, 0.1])) == [{1}, {1}]
        assert blas_threads() == {2}


def test_the_first_run_of_a_process_draws_no_global_random_number():
    script = """
import random
state = random.getstate()
import samea
samea.optimize(sum, [(0, 1)], strategy="sama-rbf", max_evals=2)
assert random.getstate() == state
"""
    subprocess.run([sys.executable, "-c", script], check=True)
