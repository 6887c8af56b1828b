import asyncio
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


def test_a_worker_killed_while_idle_costs_no_trial():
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


def test_a_worker_that_caches_a_large_mesh_stays():
    meshes = []

    def f(x):
        if not meshes:
            meshes.append(b"x" * 360_000_000)
            time.sleep(1.1)  # loky looks at the memory once a second.
        return samea.Outcome(1, info=os.getpid())

    assert len({trial.info for trial in run(f, timeout=60, max_evals=3).history}) == 1


def test_the_cached_helpers_of_a_script_work_in_a_worker(tmp_path):
    (script := tmp_path / "script.py").write_text("""
import functools, samea

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

class Mesh:
    @functools.lru_cache(maxsize=2)
    def cells(self):
        return 1000

f = lambda x: samea.Outcome(fibonacci(50) + Mesh().cells(), info=fibonacci.cache_info().misses)
print({(trial.value, trial.info) for trial in samea.optimize(f, [(0, 1)], workers=2, max_evals=4).history})
""")
    assert subprocess.check_output([sys.executable, script], text=True) == "{(12586270025.0, 51)}\n"


@pytest.mark.parametrize("workers", [1, 2, ThreadPoolExecutor(2)])
def test_an_async_function_works_even_under_a_running_event_loop(workers):
    async def f(x):
        await asyncio.sleep(0.001)
        return 1 / int(x[0])

    async def notebook():
        return run(f, x0=[[2], [0], [4]], workers=workers, max_evals=3)

    assert [trial.value for trial in by_id(asyncio.run(notebook()))] == [0.5, None, 0.25]


def test_an_async_function_keeps_its_event_loop_and_may_exit():
    async def f(x):
        return samea.Outcome(1, info=asyncio.get_running_loop()) if x[0] else sys.exit(3)

    with pytest.raises(SystemExit):
        run(f, x0=[0])
    assert len({trial.info for trial in run(f, x0=[[1], [2]], max_evals=2).history}) == 1


def test_an_error_keeps_what_the_other_threads_finish():
    def f(x):
        time.sleep(x[0] / 20)
        return 1 / int(x[0])

    with ThreadPoolExecutor(2) as threads, pytest.raises(ZeroDivisionError) as caught:
        run(f, x0=[[4], [0]], workers=threads, on_error="raise")
    assert caught.value.result.fun == 0.25


@pytest.mark.parametrize("detached", ["(sleep 40 & echo $! >> $0)", "(setsid sleep 40 & echo $! >> $0)"])
@pytest.mark.parametrize("as_command", [True, False])
def test_a_timeout_kills_the_children_that_left_their_parent(tmp_path, all_ended, detached, as_command):
    command = ["sh", "-c", f"{detached}; sleep 40", str(tmp_path / "pids"), "{x[0]}"]
    f = samea.Command(command, here=tmp_path) if as_command else lambda x: subprocess.call(command)
    assert run(f, timeout=0.3, max_evals=1).history[0].failed
    all_ended(tmp_path / "pids")


@pytest.mark.parametrize("kind", ["program", "bare environment", "threads", "worker", "worker that holds the GIL"])
def test_sigkill_of_the_run_ends_all_that_it_started(tmp_path, spawn, eventually, all_ended, kind):
    pids = tmp_path / "pids"
    detach = "" if kind == "bare environment" else "(setsid sleep 40 & echo $! >> $0);"
    command = ["sh", "-c", f"{detach} sleep 40 & echo $! $$ >> $0; touch $0.ready; wait", str(pids), "{x[0]}"]

    def hang(x):
        pids.write_text(f"{os.getpid()} ")
        subprocess.Popen(command)
        ctypes.PyDLL(None).sleep(40)

    def life():
        f = samea.Command(["env", "-i", *command] if kind == "bare environment" else command, here=tmp_path)
        workers = {"threads": ThreadPoolExecutor(1), "worker": 2}.get(kind, 1)
        run(hang if "GIL" in kind else f, workers=workers, timeout=60, max_evals=1)

    process = spawn(life)
    eventually((tmp_path / "pids.ready").exists)
    process.kill()
    all_ended(pids)


def test_a_run_leaves_no_process_of_its_own(tmp_path):
    before = set(psutil.Process().children())
    with ThreadPoolExecutor(2) as threads:
        for workers in (1, 2, threads):
            assert run(samea.Command(["echo", "{x[0]}"], here=tmp_path), workers=workers, max_evals=3).success
    left = [" ".join(child.cmdline()) for child in set(psutil.Process().children()) - before]
    assert [line for line in left if "resource_tracker" not in line] == []
