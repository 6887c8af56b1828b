from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, cross_validate

from samea.surrogates import SCORERS, RadialNetwork, build, correlation, r2, ranking_preservation, rmse


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=2, max_size=25))
def test_ranking_preservation_is_equation_5(rows):
    kept = [np.sign(a[0] - b[0]) == np.sign(a[1] - b[1]) for a, b in combinations(rows, 2)]
    assert ranking_preservation(*zip(*rows)) == sum(kept) / len(kept)


def test_ranking_preservation_is_exact_on_more_pairs_than_memory_holds():
    true = np.arange(200_000.0)
    swapped = true.reshape(-1, 2)[:, ::-1].ravel()
    pairs = 200_000 * 199_999 // 2
    assert ranking_preservation(true, swapped) == (pairs - 100_000) / pairs


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_metrics_on_a_worked_example(scale):
    true, predicted = scale * np.array([[1.0, 2, 3, 4], [1, 3, 2, 4]])
    assert ranking_preservation(true, predicted) == 5 / 6
    assert r2(true, predicted) == pytest.approx(0.6)
    assert rmse(true, predicted) / scale == pytest.approx(0.5**0.5)
    assert correlation(true, predicted) == pytest.approx(0.8)


def test_a_constant_has_no_correlation():
    assert correlation([1, 2, 3], [0.1, 0.1, 0.1]) == 0


@pytest.mark.parametrize("metric", [ranking_preservation, r2, rmse, correlation])
@pytest.mark.parametrize(
    ("true", "predicted", "message"),
    [([1, 2], [1, 2, 3], "inconsistent"), ([1, 2], [1, np.nan], "y_pred contains NaN"), ([], [], "0 sample")],
)
def test_bad_input(metric, true, predicted, message):
    with pytest.raises(ValueError, match=message):
        metric(true, predicted)


def test_scorers_drive_scikit_learn():
    X = np.random.default_rng(0).uniform(size=(60, 2))
    y = ((X - 0.3) ** 2).sum(axis=1)
    for scorer in SCORERS.values():
        search = GridSearchCV(RadialNetwork(random_state=0), {"neurons": [2, 20]}, scoring=scorer, cv=3)
        assert search.fit(X, y).best_params_ == {"neurons": 20}
    assert cross_validate(build("pr"), X, y, scoring=SCORERS)["test_ranking_preservation"].min() == 1
