import faulthandler
import multiprocessing
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest

import samea

run = partial(samea.optimize, bounds=[(0, 1)], strategy="ga", seed=0, max_evals=20)


@pytest.mark.parametrize(
    ("number", "workers"),
    [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGTERM, 2), (signal.SIGHUP, 2)],
)
def test_a_signal_stops_the_run_and_all_its_processes(tmp_path, spawn, eventually, all_ended, number, workers):
    path, pids = tmp_path / "run.jsonl", tmp_path / "pids"

    def f(x):
        if x[0] not in (0, 1):
            subprocess.run(["sh", "-c", 'echo $$ $PPID >> "$0"; exec sleep 600', pids], check=True)
        return x[0]

    def life():
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits SIG_IGN.
        with pytest.raises(samea.Interrupted) as caught:
            run(f, x0=[[0], [1]], workers=workers, journal=path)
        assert (caught.value.signal, caught.value.result.nfev) == (number, 2)
        assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL

    pids.touch()
    process = spawn(life)
    eventually(lambda: len(pids.read_text().splitlines()) == workers)
    os.killpg(process.pid, number)  # As a terminal does: to the whole group.
    process.join(30)
    assert process.exitcode == 0
    all_ended(pids)
    result = samea.load(path)
    assert (result.nfev, len(result.pending), result.message) == (2, workers, "The run was interrupted.")


def test_a_signal_during_the_write_waits_for_it(tmp_path):
    class Signalling:
        def __repr__(self):
            signal.raise_signal(signal.SIGTERM)
            return "written"

    with pytest.raises(samea.Interrupted) as caught:
        run(lambda x: samea.Outcome(1, info=Signalling()), journal=tmp_path / "run.jsonl")
    assert caught.value.result.nfev == samea.load(tmp_path / "run.jsonl").nfev == 1


def test_a_value_from_a_function_that_swallowed_the_interrupt_is_not_believed():
    def training(x):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
            time.sleep(5)
        return 0.0

    with pytest.raises(samea.Interrupted) as caught:
        run(training)
    assert caught.value.result.nfev == 0


def test_the_program_s_own_handler_stays():
    received = []
    before = signal.signal(signal.SIGTERM, lambda number, frame: received.append(number))
    try:
        assert run(lambda x: signal.raise_signal(signal.SIGTERM) or 1).nfev == len(received) == 20
    finally:
        signal.signal(signal.SIGTERM, before)


@pytest.mark.parametrize("name", ["SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGXCPU"])
def test_no_number_of_hangups_or_warnings_is_held_against_a_point(tmp_path, spawn, name):
    def life():
        signal.signal(number := signal.Signals[name], signal.SIG_DFL)
        for _ in range(4):
            with pytest.raises(samea.Interrupted, match=name):
                run(lambda x: signal.raise_signal(number), journal=tmp_path / "run.jsonl")

    (process := spawn(life)).join()
    assert process.exitcode == 0
    assert not any(trial.failed for trial in run(sum, journal=tmp_path / "run.jsonl", keep_trials=True).history)


def test_nohup_and_a_handler_set_from_c_are_respected(tmp_path, spawn):
    def life():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        faulthandler.register(signal.SIGUSR1, (tmp_path / "stacks").open("w"))
        assert run(lambda x: signal.raise_signal(signal.SIGHUP) or signal.raise_signal(signal.SIGUSR1) or 1).nfev == 20

    (process := spawn(life)).join()
    assert process.exitcode == 0


def test_a_process_that_the_function_forks_can_be_terminated():
    def f(x):
        (child := multiprocessing.get_context("fork").Process(target=time.sleep, args=[40])).start()
        time.sleep(0.1)
        child.terminate()
        child.join()
        return child.exitcode

    assert run(f, max_evals=1).fun == -signal.SIGTERM


@pytest.fixture
def interrupted(tmp_path, spawn, eventually):
    """Runs a shell script at `count` points, signals the run by `send` once all have started, and loads the journal."""

    def interrupted(script, send, workers, count=1, as_command=True):
        pids = tmp_path / "pids"
        command = ["sh", "-c", script.replace("READY", "echo $$ >> $0"), str(pids), "{x[0]}"]

        def function(x):
            return float(subprocess.check_output(command))

        def life():
            os.setsid()
            f = samea.Command(command, here=tmp_path) if as_command else function
            pool = ThreadPoolExecutor(count) if workers == "threads" else workers
            with pytest.raises(samea.Interrupted):
                run(f, workers=pool, max_evals=count, journal=tmp_path / "run.jsonl")

        pids.touch()
        process = spawn(life)
        eventually(lambda: len(pids.read_text().split()) == count)
        send(process.pid, [int(pid) for pid in pids.read_text().split()])
        process.join(30)
        assert process.exitcode == 0
        return samea.load(tmp_path / "run.jsonl")

    return interrupted


def programs_first(run, programs):
    for program in programs:
        os.kill(program, signal.SIGTERM)
    time.sleep(0.3)
    os.kill(run, signal.SIGTERM)


def whole_group(run, programs):
    os.killpg(run, signal.SIGTERM)


def run_alone(run, programs):
    os.kill(run, signal.SIGTERM)


UNCONVERGED = "trap 'echo -999; exit 0' TERM; READY; while :; do sleep 0.02; done"
KILLED = "READY; exec sleep 40"


@pytest.mark.parametrize(
    ("script", "send", "workers", "as_command"),
    [
        (UNCONVERGED, programs_first, 1, True),
        (UNCONVERGED, programs_first, 2, True),
        (UNCONVERGED, programs_first, "threads", True),
        (UNCONVERGED, whole_group, "threads", True),
        (UNCONVERGED, whole_group, "threads", False),
        (KILLED, programs_first, 1, True),
        (KILLED, programs_first, 1, False),
    ],
)
def test_a_program_that_the_signal_cut_short_stays_open(interrupted, script, send, workers, as_command):
    result = interrupted(script, send, workers, as_command=as_command)
    assert (result.nfev, len(result.pending)) == (0, 1)


def test_a_worker_that_gets_the_signal_first_has_not_crashed(interrupted):
    result = interrupted("echo $PPID >> $0; exec sleep 40", programs_first, workers=2)
    assert (result.nfev, len(result.pending)) == (0, 1)


@pytest.mark.parametrize("as_command", [True, False])
def test_what_four_threads_finish_after_the_signal_is_kept(interrupted, as_command):
    result = interrupted("READY; sleep 0.5; echo 7", run_alone, "threads", count=4, as_command=as_command)
    assert [trial.value for trial in result.history] == [7] * 4


def test_python_code_in_threads_is_kept_after_ctrl_c_until_a_second_one(spawn):
    def f(x):
        time.sleep(0.2)
        os.killpg(0, signal.SIGINT) if x[0] == 0 else time.sleep(0.4 * x[0] + 0.2)
        if x[0] == 1:
            os.killpg(0, signal.SIGINT)
            time.sleep(1)
        return x[0]

    def life():
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(samea.Interrupted) as caught:
            run(f, x0=[[0.1], [1], [0]], workers=ThreadPoolExecutor(3), max_evals=3)
        assert sorted(trial.value for trial in caught.value.result.history) == [0, 0.1]

    (process := spawn(life)).join()
    assert process.exitcode == 0
