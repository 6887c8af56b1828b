import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

from samea.surrogates import compare_surrogates

X = np.random.default_rng(0).uniform(-1, 1, (40, 2))
Y = (X[:, 0] - X[:, 1]) ** 2


def test_the_true_form_ranks_first():
    table = compare_surrogates(pd.DataFrame(X, columns=["span", "sweep"]), pd.Series(Y))
    assert list(table) == ["ranking_preservation", "r2", "rmse", "correlation", "fit_seconds", "predict_seconds"]
    assert table.ranking_preservation.is_monotonic_decreasing
    assert table.loc["quadratic", "ranking_preservation"] == table.iloc[0, 0] == 1
    assert table.loc["pr", "r2"] < 0.5


def test_labels():
    assert set(compare_surrogates(X, Y, ["pr", ["pr", "rbf"], DummyRegressor()]).index) == {
        "pr",
        "['pr', 'rbf']",
        "DummyRegressor()",
    }
    assert list(compare_surrogates(X, Y, {"flat": DummyRegressor(), "full": "quadratic"}).index) == ["full", "flat"]


def test_repeated_points_do_not_leak_between_folds():
    noise = np.random.default_rng(1).normal(size=len(X))
    assert compare_surrogates(np.tile(X, (3, 1)), np.tile(noise, 3), ["rbf"]).r2.item() < 0.2


def test_a_large_table_is_sampled_repeatably():
    first, second = (compare_surrogates(X, Y, ["elm"], max_points=20) for _ in range(2))
    assert first.attrs["points"] == 20
    assert first.rmse.item() == second.rmse.item()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X[:3], Y[:3]), r"distinct points \(3\)"),
        ((X, np.ones(40)), "Every y is 1.0"),
        ((X, np.append(Y[1:], np.nan)), "y contains NaN"),
        ((X, Y[1:]), "inconsistent"),
        ((X, Y, "gp"), "list or a mapping"),
        ((X, Y, ["krigin"]), "Did you mean 'kriging'"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        compare_surrogates(*arguments)
