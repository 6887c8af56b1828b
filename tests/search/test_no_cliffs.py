"""Small changes to a problem, or to how its run is started, leave `auto` the same algorithm."""

import itertools

import numpy as np
import pytest

import samea

BOUNDS = [(-5.12, 5.12)] * 10
SHIFTS = np.random.default_rng(0).uniform(-3, 3, (3, 10))
TARGET = 1e-6


def rastrigin(x, seed):
    offsets = np.asarray(x[:10], float) - SHIFTS[seed]
    return np.sum(offsets**2 + 10 * (1 - np.cos(2 * np.pi * offsets)))


def solve(seed, wrap=lambda value, x: value, bounds=BOUNDS, max_evals=700, other_seed=0, **options):
    def function(x):
        return wrap(rastrigin(x, seed), x)

    return samea.optimize(function, bounds, max_evals=max_evals, seed=seed + other_seed, target=TARGET, **options)


def resumed(seed, folder):
    journal = folder / f"{seed}.jsonl"
    solve(seed, max_evals=30, journal=journal)
    return solve(seed, other_seed=50, journal=journal)


CHANGES = {
    "a simulated constraint": lambda seed, _: solve(seed, lambda value, x: samea.Outcome(value, [x.sum() - 100])),
    "a cheap constraint": lambda seed, _: solve(seed, constraints={"type": "ineq", "fun": lambda x: 100 - x.sum()}),
    "an integer": lambda seed, _: solve(seed, lambda value, x: value + x[10], [*BOUNDS, samea.Integer(0, 1)]),
    "known points": lambda seed, _: solve(seed, other_seed=50, known=solve(seed, max_evals=30)),
    "many known points": lambda seed, _: solve(seed, other_seed=50, known=solve(seed, max_evals=200)),
    "a resume with another seed": resumed,
}


def evaluations(result):
    return len(result.history) if result.fun <= TARGET else np.inf


@pytest.fixture(scope="module")
def plain():
    return max(evaluations(solve(seed)) for seed in range(len(SHIFTS)))


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_costs_at_most_a_fifth_more_evaluations(plain, change, tmp_path):
    """Rounding sends other processors down other paths, so two of three runs are enough."""
    counts = (evaluations(CHANGES[change](seed, tmp_path)) for seed in range(len(SHIFTS)))
    quick = (count for count in counts if count <= 1.2 * plain < np.inf)
    assert len(list(itertools.islice(quick, 2))) == 2
