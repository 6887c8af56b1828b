import os
import signal
import time
from functools import partial

import pytest
from distributed import Client, LocalCluster, get_worker

import samea

run = partial(samea.optimize, bounds={"n": (0, 9)}, strategy="ga", seed=0)
LOCAL = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "silence_logs": 50}


def test_a_point_that_kills_its_worker_runs_once(tmp_path):
    def f(x):
        if x["n"] == 1:
            with (tmp_path / "kills").open("a") as kills:
                kills.write("x")
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.02)
        return 1 / 0 if x["n"] == 2 else samea.Outcome(x["n"], info=os.getpid())

    with LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster, Client(cluster) as client:
        with pytest.raises(ValueError, match="timeout cannot be enforced"):
            run(f, workers=client, timeout=1)
        result = run(f, x0=[{"n": n} for n in (3, 4, 1, 2)], workers=client, max_evals=20)
        assert client.submit(abs, -1).result() == 1
    trials = sorted(result.history, key=lambda trial: trial.id)
    assert [trial.value for trial in trials[:4]] == [3, 4, None, None]
    assert "worker died" in trials[2].error
    assert (result.nfev, sum(trial.failed for trial in trials)) == (20, 2)
    assert len({trial.info for trial in trials if not trial.failed}) >= 2
    assert (tmp_path / "kills").read_text() == "x"


def test_a_trial_that_shared_the_dead_worker_is_not_blamed(tmp_path):
    def f(x):
        (tmp_path / str(x["n"])).touch()
        while not (tmp_path / "killed").exists():
            if x["n"] == 1 and (tmp_path / "2.0").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(0.05)
        return x["n"]

    with LocalCluster(n_workers=1, threads_per_worker=2, **LOCAL) as cluster, Client(cluster) as client:
        result = run(f, x0=[{"n": 1}, {"n": 2}], workers=client, max_evals=2)
    assert {trial.value for trial in result.history} == {1, 2}


def test_the_restrictions_of_an_executor_are_honoured():
    def f(x):
        return samea.Outcome(1, info=get_worker().name)

    with (
        LocalCluster(n_workers=2, threads_per_worker=3, processes=False, **LOCAL) as cluster,
        Client(cluster) as client,
    ):
        cluster.sync(cluster.workers[1].set_resources, licence=2)
        for restriction, name, size in [({"resources": {"licence": 1}}, 1, 2), ({"workers": [0]}, 0, 3)]:
            others = []
            executor = client.get_executor(**restriction)
            result = run(
                f, workers=executor, max_evals=12, callback=lambda so_far, to=others: to.append(so_far.pending)
            )
            assert {trial.info for trial in result.history} == {name}
            assert len(others[0]) == size - 1


def test_a_worker_that_retires_in_mid_trial_fails_no_trial(tmp_path):
    def f(x):
        if not (tmp_path / "retired").exists():
            (tmp_path / "retired").touch()
            worker = get_worker()
            worker.loop.add_callback(worker.close_gracefully)  # As at the end of its lifetime.
            time.sleep(1)
        return samea.Outcome(1, info=get_worker().name)

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **LOCAL) as cluster,
        Client(cluster) as client,
    ):
        assert run(f, workers=client, max_evals=1).success
        assert len(client.nthreads()) == 1
