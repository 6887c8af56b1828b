from functools import cache

import numpy as np
import pytest

import samea

TIMES = np.linspace(0, 5, 30)
DECAY_BOUNDS = {"height": (0, 5), "rate": samea.Real(0.01, 10, log=True), "level": (-1, 1)}


def decay(times, height, rate, level):
    return height * np.exp(-rate * times) + level


class Decay:
    """A calibration whose exact Jacobian SciPy can take."""

    times = TIMES
    bounds = DECAY_BOUNDS
    model = staticmethod(decay)
    observed = decay(TIMES, 2, 0.7, 0.1) + np.random.default_rng(0).normal(0, 0.05, len(TIMES))

    @staticmethod
    def simulate(x):
        return decay(TIMES, **x)


@pytest.fixture(scope="session")
def calibration():
    return Decay


@pytest.fixture(scope="session")
def run():
    def run(function, bounds, max_evals, **options):
        return samea.optimize(function, bounds, max_evals=max_evals, progress=False, **{"seed": 1} | options)

    return run


@pytest.fixture(scope="session")
def fitted(run):
    @cache
    def fitted(max_evals=90):
        return run(Decay.simulate, DECAY_BOUNDS, max_evals, objective=samea.LeastSquares(Decay.observed, sigma=0.05))

    return fitted


@pytest.fixture(scope="session")
def beam(run):
    """The least mass is 2 sqrt(12 / limit), at a depth of twice the width."""

    def simulate(x):
        return {"mass": 2 * x["width"] + x["depth"], "stress": 6 / (x["width"] * x["depth"]), "height": x["depth"]}

    limits = {"stress": (None, 3), "height": (0.5, None)}
    return run(simulate, {"width": (0.3, 3), "depth": (0.3, 4)}, 70, objective="mass", subject_to=limits)
