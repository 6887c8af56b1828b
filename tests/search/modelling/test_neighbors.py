import numpy as np

import samea
from samea.search.modelling.neighbors import PROBE, usable
from samea.trials.trial import KNOWN


def valley(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def test_finite_differences_are_no_data_even_when_they_come_back_as_known_points(bench):
    history = samea.optimize(valley, [(0, 1)] * 20, max_evals=150, seed=1).history
    is_probe = np.array([trial.origin == PROBE for trial in history])
    assert is_probe.sum() > 40

    run = bench(valley, [trial.x for trial in history])
    for trial, original in zip(run.trials, history):
        trial.origin = original.origin
    assert usable(run.archive).tolist() == np.flatnonzero(~is_probe).tolist()

    for trial in run.trials:
        trial.origin = KNOWN
    kept = np.isin(np.arange(len(history)), usable(run.archive))
    assert kept[is_probe].mean() < 0.15
    assert kept[~is_probe].mean() > 0.95
