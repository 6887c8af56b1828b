import numpy as np
import pytest

from samea.surrogates.smoothing import smoothed


def test_the_deviations_match_the_errors_of_the_means():
    rng = np.random.default_rng(0)
    scores = []
    for _ in range(12):
        X = rng.random((50, 2))
        truth = 100 * np.sin(3 * X[:, 0]) + 50 * X[:, 1]
        means, deviations = smoothed(X, truth + rng.normal(0, 10, 50))
        assert np.std(means - truth) < 7
        scores.append((means - truth) / deviations)
    assert np.std(scores) == pytest.approx(1, abs=0.3)


def test_repeats_of_one_point_get_their_mean_and_its_standard_error():
    draws = np.random.default_rng(1).normal(5, 2, 30)
    means, deviations = smoothed(np.ones((30, 2)), draws)
    assert means == pytest.approx(draws.mean())
    assert deviations == pytest.approx(draws.std(ddof=1) / np.sqrt(30), rel=0.15)
