import os
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial

import pytest

import samea

run = partial(samea.optimize, bounds=[(0, 1)], strategy="ga", seed=0, max_evals=20)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("workers", [1, 2])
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
