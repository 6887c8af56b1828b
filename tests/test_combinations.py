"""Both kinds of constraint, mixed variables, failures and noise at once, through each way to run."""

import zlib

import numpy as np
import pytest
from scipy.optimize import LinearConstraint

import samea

BOUNDS = {"a": (0, 1), "b": (0, 1), "c": (0, 1), "layers": samea.Integer(1, 9), "resin": samea.Choice(["x", "y", "z"])}
# The best design has a = 0.4, b = c = 0.3, 7 layers and resin z.
OPTIMUM = 0.06 * 10


def true_cost(x):
    shares = (x["a"] - 0.6) ** 2 + (x["b"] - 0.2) ** 2 + (x["c"] - 0.2) ** 2
    return 10 * shares + (x["layers"] - 7) ** 2 / 4 + {"x": 2, "y": 1, "z": 0}[x["resin"]]


def laminate(x, noise):
    """The noise is a hash of x, so that it is the same in any process."""
    if x["b"] > 0.55:
        raise RuntimeError("it delaminated")
    draw = np.random.default_rng(zlib.crc32(repr(x).encode())).standard_normal()
    return samea.Outcome(true_cost(x) + noise * draw, [1e6 * (x["a"] - 0.4)])


@pytest.fixture(params=[0, 0.05], ids=["exact", "noisy"])
def noise(request):
    return request.param


@pytest.fixture
def options(noise):
    shares = LinearConstraint([1, 1, 1, 0, 0], 1, 1)
    return {"constraints": shares, "noisy": noise > 0, "seed": 0, "x0": dict(zip(BOUNDS, [0.2, 0.7, 0.1, 2, "x"]))}


def check(result, noise):
    assert result.nfev == len(result.history) == 100
    assert max(abs(trial.x["a"] + trial.x["b"] + trial.x["c"] - 1) for trial in result.history) < 1e-8
    assert 0 < sum(trial.failed for trial in result.history) < 25
    assert result.feasible
    assert (result.x["layers"], result.x["resin"]) == (7, "z")
    assert true_cost(result.x) < OPTIMUM + 0.02 + 4 * noise
    assert (result.stderr is not None) == (noise > 0)


def test_a_run_that_is_resumed_from_its_journal_equals_an_unbroken_one(options, noise, tmp_path):
    whole = samea.optimize(laminate, BOUNDS, args=(noise,), max_evals=100, **options)
    for budget in (45, 100):
        resumed = samea.optimize(laminate, BOUNDS, args=(noise,), max_evals=budget, journal=tmp_path / "j", **options)
    check(resumed, noise)
    assert [trial.x for trial in resumed.history] == [trial.x for trial in whole.history]
    loaded = samea.load(tmp_path / "j")
    assert (loaded.x, loaded.fun, loaded.stderr) == (whole.x, whole.fun, whole.stderr)


def test_batches_told_in_reverse(options, noise):
    optimizer = samea.Optimizer(BOUNDS, max_evals=100, **options)
    while trials := optimizer.ask(4):
        for trial in reversed(trials):
            optimizer.tell(trial, None if trial.x["b"] > 0.55 else laminate(trial.x, noise))
    check(optimizer.result(), noise)


def test_worker_processes(options, noise):
    """The order of their answers varies, so this checks only what holds in any order."""
    result = samea.optimize(laminate, BOUNDS, args=(noise,), max_evals=40, workers=2, **options)
    assert result.nfev == 40
    assert result.feasible
    for trial in result.history:
        assert trial.x["a"] + trial.x["b"] + trial.x["c"] == pytest.approx(1, abs=1e-8)
        assert trial.failed == (trial.x["b"] > 0.55)
        assert trial.failed or trial.value == laminate(trial.x, noise).value
