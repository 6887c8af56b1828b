"""What sets each model apart."""

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from sklearn.svm import SVR

from samea.surrogates import (
    ExtremeLearningMachine,
    GaussianProcess,
    Kriging,
    RadialBasis,
    RadialNetwork,
    StepwiseRegression,
    SupportVectorRegression,
    build,
)
from samea.surrogates.correlations import CORRELATIONS
from samea.surrogates.rbf import KERNELS, width

RANDOM = np.random.default_rng(0)
X = np.vstack([RANDOM.uniform(-1, 1, (58, 3)), -np.ones(3), np.ones(3)])
FRESH = RANDOM.uniform(-1, 1, (30, 3))
NOISE = RANDOM.normal(size=len(X))


def wave(points):
    return np.sin(3 * points[:, 0]) + points[:, 1] ** 2


def saddle(points):
    return 5 + points[:, 0] * points[:, 1] + 2 * points[:, 2]


@pytest.mark.parametrize("kernel", KERNELS)
def test_radial_basis_is_scipys_interpolant(kernel):
    name = kernel.replace("thin_plate", "thin_plate_spline")
    theirs = RBFInterpolator(
        X, wave(X), kernel=name, epsilon=1 / width(*X.shape), degree=int(KERNELS[kernel].needs_plane)
    )
    assert RadialBasis(kernel).fit(X, wave(X)).predict(FRESH) == pytest.approx(theirs(FRESH), abs=0.01)


def test_svr_is_scikit_learns():
    t = (wave(X) - wave(X).mean()) / wave(X).std()
    settings = {"C": 3, "gamma": 0.7, "epsilon": 0.1}
    ours = SupportVectorRegression(**settings).fit(X, t)
    assert ours.predict(FRESH) == pytest.approx(SVR(**settings).fit(X, t).predict(FRESH), abs=0.01)


def test_only_the_full_quadratic_has_cross_terms():
    assert build("quadratic").fit(X, saddle(X)).predict(FRESH) == pytest.approx(saddle(FRESH))
    assert np.count_nonzero(build("pr").fit(X, saddle(X)).curvature_) == 3


def test_stepwise_finds_two_terms_among_more_candidates_than_points():
    points = np.vstack([RANDOM.uniform(-1, 1, (40, 15)), -np.ones(15), np.ones(15)])
    model = StepwiseRegression().fit(points, saddle(points))
    assert np.flatnonzero(model.slope_).tolist() == [2]
    assert np.argwhere(model.curvature_).tolist() == [[0, 1], [1, 0]]


def test_stepwise_drops_a_term_that_later_ones_explain():
    points = np.column_stack([X[:, :2], X[:, 0] + X[:, 1] + 0.2 * NOISE])
    model = StepwiseRegression(cross_terms=False).fit(points, X[:, 0] + X[:, 1])
    assert np.flatnonzero(model.slope_).tolist() == [0, 1]


def test_a_neurons_width_is_its_mean_distance_to_the_two_nearest():
    model = RadialNetwork(neurons=4).fit([[-1], [-0.5], [0], [1]], [0, 1, 0, 1])
    assert (2 * model.sharpness_) ** -0.5 == pytest.approx([0.75, 0.5, 0.75, 1.25])


def test_the_gp_finds_the_variables_that_matter():
    model = GaussianProcess().fit(X, wave(X))
    assert model.theta_[0] > model.theta_[1] > 100 * model.theta_[2]
    assert model.score(FRESH, wave(FRESH)) > 0.9999


def test_the_gp_smooths_noise():
    fitted = GaussianProcess().fit(X, wave(X) + 0.2 * NOISE).predict(X)
    assert np.std(fitted - wave(X)) < 0.15


def test_a_warm_gp_catches_up_with_a_cold_one_after_pure_noise():
    model = GaussianProcess().learn(X, NOISE)
    for _ in range(8):
        model.learn(X, wave(X))
    assert model.score(FRESH, wave(FRESH)) > 0.999


@pytest.mark.parametrize("name", CORRELATIONS)
def test_kriging_passes_through_the_data(name):
    values = wave(X) + np.abs(X[:, 2])
    assert Kriging(name).fit(X, values).predict(X) == pytest.approx(values, abs=0.005)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (RadialBasis("cubik"), "Did you mean 'cubic'"),
        (Kriging("splines"), "Did you mean 'spline'"),
        (ExtremeLearningMachine(neurons=0), "neurons == 0"),
        (RadialNetwork(neurons=-1), "neurons == -1"),
        (StepwiseRegression(significance=5), "significance == 5"),
    ],
)
def test_bad_settings(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, wave(X))


@pytest.mark.parametrize("name", ["gp", "kriging", "rbf"])
def test_too_many_points_are_refused(name):
    line = np.arange(10_001.0)
    with pytest.raises(ValueError, match="at most 10,000"):
        build(name).fit(line[:, None], line)


@pytest.mark.parametrize("name", ["gp", "kriging"])
def test_a_cold_fit_finds_ripples_instead_of_calling_them_noise(name):
    points, fresh = np.random.default_rng(2).uniform(-1, 1, (2, 100, 1))
    assert build(name).fit(points, np.sin(30 * points[:, 0])).score(fresh, np.sin(30 * fresh[:, 0])) > 0.99
