"""What every model promises, whatever its kind."""

import pickle
import random

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score
from sklearn.utils.estimator_checks import check_estimator

from samea import surrogates
from samea.surrogates import NAMES, Ensemble, Surrogate, build

SPECS = {name: name for name in NAMES} | {
    "foreign": KernelRidge(kernel="rbf", alpha=1e-4),
    "by_error": Ensemble(["rbf", "pr"], weighting="error"),
    "global": surrogates.GlobalRegion("pr"),
    "nearest": surrogates.NearestRegions("rbf_cubic"),
    "clusters": surrogates.ClusterRegions("pr"),
    "tree": surrogates.TreeRegions(["pr", "rbf"]),
}
EXPORTS = [getattr(surrogates, name) for name in surrogates.__all__]
CLASSES = [kind for kind in EXPORTS if isinstance(kind, type) and issubclass(kind, Surrogate) and kind is not Surrogate]

X, FRESH = np.random.default_rng(0).uniform(-1, 1, (2, 60, 3))
INSIDE = 0.8 * FRESH


def bowl(points):
    return ((points - 0.3) ** 2) @ [1.0, 2.0, 0.5] + 0.2 * np.sin(2 * points[:, 0])


@pytest.fixture(params=SPECS)
def model(request):
    return build(SPECS[request.param], seed=1)


def assert_sound(model, points, values):
    """Predictions at the data stay near the range of the values, and gradients there are finite."""
    margin = np.ptp(values) + 1e-9 * np.abs(values).max()
    assert np.abs(model.predict(points) - values).max() <= margin
    assert all(np.isfinite(model.value_and_gradient(x)[1]).all() for x in points[:3])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", CLASSES)
def test_is_a_scikit_learn_regressor(kind):
    check_estimator(kind())


def test_predicts_a_smooth_function(model):
    assert model.fit(X, bowl(X)).score(INSIDE, bowl(INSIDE)) > 0.8


def test_gradient_matches_differences(model):
    model.learn(X * [1, 10, 0.1], bowl(X))
    for x in INSIDE[:3] * [1, 10, 0.1]:
        value, gradient = model.value_and_gradient(x)
        ahead, behind = (approx_fprime(x, lambda x: model.estimate(x[None])[0], step) for step in (1e-5, -1e-5))
        assert value == pytest.approx(model.predict([x])[0], abs=1e-6)
        assert gradient == pytest.approx((ahead + behind) / 2, rel=1e-2, abs=1e-2)


@pytest.mark.parametrize(
    ("width", "height"), [(1e-9, 1e-12), (1e9, 1e12), ([1e-9, 1, 1e9], 1), (1, 1e300), (1, 1e-300)]
)
def test_units_do_not_matter(model, width, height):
    plain = model.fit(X, bowl(X)).predict(INSIDE)
    scaled = model.fit(0.5 + X * width, height * bowl(X)).predict(0.5 + INSIDE * width)
    assert scaled / height == pytest.approx(plain, abs=0.02)


def test_repeated_points_with_different_values(model):
    model.fit(np.vstack([X, X[:10]]), np.append(bowl(X), bowl(X[:10]) + 0.01))
    assert model.score(INSIDE, bowl(INSIDE)) > 0.8


def test_a_constant_column_has_no_effect(model):
    model.fit(np.insert(X, 1, 0.7, axis=1), bowl(X))
    assert model.score(np.insert(INSIDE, 1, 5.0, axis=1), bowl(INSIDE)) > 0.8
    assert model.value_and_gradient(np.full(4, 0.7))[1][1] == 0


@pytest.mark.parametrize("constant", [0.0, 0.1, -1e12])
def test_constant_values(model, constant):
    model.fit(X, np.full(len(X), constant))
    assert model.predict(FRESH) == pytest.approx(constant)
    assert not model.value_and_gradient(FRESH[0])[1].any()


@pytest.mark.parametrize(
    "points",
    [X[:1], X[:2], X[:4], X[[0] * 8], X[[0, 1] * 8], X[:, [0, 0, 0]], np.sign(X), np.vstack([1e-9 * X, X[:2]])],
    ids=["one", "two", "four", "all_equal", "two_distinct", "on_a_line", "corners", "tight_cluster"],
)
def test_degenerate_points(model, points):
    assert_sound(model.fit(points, bowl(points)), points, bowl(points))


def test_one_instance_follows_a_run(model):
    model.learn(X, np.random.default_rng(1).normal(size=len(X)))
    model.learn(X, np.zeros(len(X)))
    model.learn(X[:5, :2], X[:5, 0])
    for width in (1, 1e-3, 1e-6, 1e-9):
        model.learn(0.5 + width * X, width**2 * bowl(X))
    assert r2_score(bowl(INSIDE), model.estimate(0.5 + width * INSIDE) / width**2) > 0.8


def test_fit_forgets_earlier_data(model):
    first = model.fit(X, bowl(X)).predict(FRESH)
    model.learn(FRESH, np.sin(9 * FRESH[:, 0]))
    assert np.array_equal(model.fit(X, bowl(X)).predict(FRESH), first)


def test_shares_nothing_with_its_caller(model):
    before = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    points, values = X.copy(), bowl(X)
    expected = model.learn(points, values).estimate(FRESH)
    assert np.array_equal(points, X) and np.array_equal(values, bowl(X))
    points[:], values[:] = 0, 0
    assert np.array_equal(pickle.loads(pickle.dumps(model)).estimate(FRESH), expected)
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before  # noqa: NPY002
