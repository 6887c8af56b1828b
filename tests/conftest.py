import multiprocessing
import pickle
import time

import cloudpickle
import psutil
import pytest

import samea


@pytest.fixture
def scripted(monkeypatch):
    """For values that follow a script whatever the point, which a repeat would rightly take for noise."""
    monkeypatch.setattr("samea.engine.looks_lucky", lambda archive, best: False)


@pytest.fixture
def told(scripted):
    """Makes the result of a run whose trials gave these outcomes, at the points `x0` if there are any."""

    def told(outcomes, bounds=((0, 1),), **options):
        optimizer = samea.Optimizer(bounds, strategy="ga", seed=0, **options)
        for outcome in outcomes:
            optimizer.tell(*optimizer.ask(), outcome, seconds=60)
        return optimizer.result()

    return told


@pytest.fixture
def spawn():
    """Starts a function in a real process, forked from one that has imported samea already."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [
            "samea.run.optimize",
            "samea.search.strategies",
            "samea.search.scheduler",
            "samea.surrogates",
            "samea.evaluation.processes",
            "pytest",
        ]
    )
    processes = []

    def spawn(work):
        names = {"loads": pickle.loads, "packed": cloudpickle.dumps(work)}
        processes.append(context.Process(target=exec, args=("loads(packed)()", names)))
        processes[-1].start()
        return processes[-1]

    yield spawn
    for process in processes:
        process.kill()
        process.join()


@pytest.fixture
def eventually():
    """Waits until a condition holds, and fails if it never does."""

    def eventually(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.005)

    return eventually


@pytest.fixture
def all_ended(eventually):
    """Checks that the processes listed in a file have ended, or soon do."""

    def ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def all_ended(listing):
        pids = [int(word) for word in listing.read_text().split()]
        assert pids
        eventually(lambda: all(map(ended, pids)), seconds=10)

    return all_ended
