import ctypes
import faulthandler
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest

import samea

run = partial(samea.optimize, bounds=[(0, 9)], strategy="ga", seed=0)


def by_id(result):
    return sorted(result.history, key=lambda trial: trial.id)


def test_a_lambda_works_from_a_script_with_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os, sys, samea\n"
        "f = lambda x: samea.Outcome(x[0], info=(os.getpid(), 'scipy' in sys.modules))\n"
        "result = samea.optimize(f, [(0, 1)] * 10, workers=2, max_evals=37)\n"
        "pids, heavy = zip(*(trial.info for trial in result.history))\n"
        "print(result.nfev, len(set(pids) - {os.getpid()}), any(heavy))\n"
    )
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (finished.stdout, finished.stderr) == ("37 2 False\n", "")


@pytest.mark.parametrize("workers", [1, 2])
def test_a_segfault_and_a_hang_fail_alone_and_take_their_children(tmp_path, all_ended, workers):
    pids = tmp_path / "pids"

    def f(x):
        if x[0] in (1, 2):
            with pids.open("a") as listing:
                print(
                    os.getpid(), subprocess.Popen(["sleep", "600"], start_new_session=bool(x[0] == 2)).pid, file=listing
                )
            faulthandler.disable()
            time.sleep(600) if x[0] == 2 else ctypes.string_at(0)
        return x[0]

    result = run(f, x0=[[0], [1], [2]], workers=workers, timeout=1, max_evals=8)
    errors = [trial.error for trial in by_id(result)]
    assert errors == [
        None,
        "Crash: the worker's process died with SIGSEGV(-11)",
        "Timeout: no result within 1 s",
        *[None] * 5,
    ]
    all_ended(pids)


def test_what_cannot_be_pickled_costs_no_value(caplog):
    def f(x):
        class Awkward(Exception):
            def __init__(self, mesh, cell):
                super().__init__(f"{mesh} folds at {cell}")

        if x[0] == 1:
            raise Awkward("wing", 7)
        return threading.Lock() if x[0] == 3 else samea.Outcome(x[0], info={"n": 1, "lock": threading.Lock()})

    with pytest.raises(samea.BadReturn, match="lock") as caught:
        run(f, x0=[[0], [1], [3]], timeout=60)
    kept, failed = caught.value.result.history
    assert (kept.value, kept.info["n"], failed.error) == (0, 1, "Awkward: wing folds at 7")
    assert "in the worker" in caplog.text


def test_an_exception_comes_back_with_its_type_and_traceback():
    def deep_inside(x):
        raise KeyError("alloy")

    with pytest.raises(KeyError, match="alloy") as caught:
        run(deep_inside, timeout=60, on_error="raise")
    assert "in deep_inside" in "".join(traceback.format_exception(caught.value))
    with pytest.raises(SystemExit):
        run(lambda x: sys.exit(3), timeout=60)


def test_a_function_that_cannot_travel_is_refused_at_once():
    class Unloadable:
        def __call__(self, x):
            return 1

        def __reduce__(self):
            return __import__, ("no_such_module",)

    with pytest.raises(ValueError, match="must be picklable"):
        run(lambda x, lock: 1, args=(threading.Lock(),), workers=2)
    with pytest.raises(samea.WorkersLost, match="no_such_module") as caught:
        run(Unloadable(), workers=2)
    assert caught.value.result.nfev == 0


def test_a_slow_start_does_not_count_against_the_timeout():
    class Slow:
        def __reduce__(self):
            return time.sleep, (1.2,)

    assert run(lambda x, slow: 1, args=(Slow(),), timeout=1, max_evals=1).success


def test_workers_get_the_open_files_that_they_need_or_are_refused_at_once(spawn):
    def cramped():
        resource.setrlimit(resource.RLIMIT_NOFILE, (psutil.Process().num_fds() + 8, 200))
        assert run(sum, workers=2, max_evals=2).success
        with pytest.raises(ValueError, match="ulimit"):
            run(sum, workers=64)

    (process := spawn(cramped)).join()
    assert process.exitcode == 0


def test_a_worker_killed_at_rest_costs_no_trial():
    def kill_the_worker(result):
        if result.nfev == 1:
            os.kill(result.best.info, signal.SIGKILL)
            time.sleep(0.5)

    result = run(lambda x: samea.Outcome(1, info=os.getpid()), timeout=60, max_evals=2, callback=kill_the_worker)
    assert [trial.value for trial in result.history] == [1, 1]


def test_a_free_worker_does_not_wait_for_a_slow_one(tmp_path):
    def f(x):
        while x[0] == 0 and not (tmp_path / "go").exists():
            time.sleep(0.01)
        return x[0]

    def release(result):
        if result.nfev == 59:
            (tmp_path / "go").touch()

    assert run(f, x0=[0], workers=2, max_evals=60, callback=release, timeout=60).history[-1].value == 0


def test_a_stop_waits_for_the_trials_in_flight():
    with ThreadPoolExecutor(3) as threads:
        result = run(lambda x: time.sleep(x[0] / 50) or x[0], x0=[[0], [8], [9]], workers=threads, target=0)
    assert sorted(trial.value for trial in result.history) == [0, 8, 9]


@pytest.mark.parametrize("strategy", ["auto", {"name": "sama-rbf", "population": 6}])
def test_a_batch_run_repeats_on_any_workers(strategy):
    def f(x):
        time.sleep(np.random.default_rng().uniform(0, 0.005))
        return float(np.sum(np.abs(x - 3)))

    batched = partial(run, f, bounds=[(0, 9)] * 3, strategy=strategy, batch=4, max_evals=42)
    with ThreadPoolExecutor(4) as threads:
        stories = [[(t.id, t.value) for t in batched(workers=workers).history] for workers in (1, threads, 2)]
    assert stories[0] == stories[1] == stories[2]


def test_a_timeout_is_refused_where_it_cannot_be_enforced(tmp_path):
    with ThreadPoolExecutor(2) as threads:
        with pytest.raises(ValueError, match="timeout cannot be enforced"):
            run(sum, workers=threads, timeout=1)
        command = samea.Command(["sleep", "{x[0]}"], here=tmp_path)
        assert "timeout" in run(command, x0=[9], workers=threads, timeout=0.1, max_evals=1).history[0].error


def test_an_executor_that_is_closed_in_mid_run_ends_it_with_the_result():
    threads = ThreadPoolExecutor(1)
    with pytest.raises(samea.WorkersLost, match="closed") as caught:
        run(sum, workers=threads, callback=lambda result: threads.shutdown())
    assert caught.value.result.nfev == 1


def test_a_broken_executor_stops_the_run_until_the_point_is_given_up(tmp_path):
    def attempt():
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
            f = lambda x: os._exit(1) if x[0] == 1 else x[0]  # noqa: E731
            return run(f, x0=[[0], [1]], workers=pool, max_evals=4, journal=tmp_path / "run.jsonl")

    for _ in range(3):
        with pytest.raises(samea.WorkersLost, match="use workers=N") as caught:
            attempt()
        assert caught.value.result.nfev == 1
    assert [trial.failed for trial in attempt().history] == [False, True, False, False]


def test_a_dask_cluster_survives_a_killed_worker(tmp_path):
    from distributed import Client, LocalCluster

    def f(x):
        if x["n"] == 1 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.02)
        return 1 / 0 if x["n"] == 2 else samea.Outcome(x["n"], info=os.getpid())

    quiet = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster, Client(cluster) as client:
        with pytest.raises(ValueError, match="timeout cannot be enforced"):
            run(f, workers=client, timeout=1)
        result = run(f, bounds={"n": (0, 9)}, x0=[{"n": n} for n in (3, 4, 1, 2)], workers=client, max_evals=20)
        assert client.submit(abs, -1).result() == 1
    assert [trial.value for trial in by_id(result)[:4]] == [3, 4, 1, None]
    assert (result.nfev, sum(trial.failed for trial in result.history)) == (20, 1)
    assert len({trial.info for trial in result.history if not trial.failed}) >= 2
    assert (tmp_path / "killed").exists()
