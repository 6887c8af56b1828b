"""The trend process against the textbook's formulas, with its covariance written out pair by pair."""

import numpy as np
import pytest
from scipy.linalg import expm

from samea.surrogates.metric import Metric
from samea.surrogates.model import Neighborhood
from samea.surrogates.trend import TrendProcess, TrendTuning

AXES = np.array([[1.3, 0.4], [-0.2, 0.8]])
POINTS = np.random.default_rng(0).random((20, 2))
# No damping, bound or floor, so that a step shows the gradient that it follows.
PLAIN = TrendTuning(
    first_weights=(1.0, 0.3, 0.5, 0.2, 0.7),
    first_noise=0.01,
    least_weights=(0,) * 6,
    weight_rate=1.0,
    weight_factors=(0, np.inf),
    evidence_power=0,
)


def neighborhood(points=POINTS):
    metric = Metric(AXES, np.linalg.inv(AXES))
    return Neighborhood(points[metric.lengths(points - 0.5).argsort()], np.full(2, 0.5), metric)


def wavy(points):
    return np.column_stack([np.sin(5 * points[:, 0]) + points[:, 1], 0.3 * np.cos(4 * points.sum(axis=1))])


def covariance(model, left, right, weights, stretch=None):
    """`stretch` acts on the kernel alone."""

    def between(a, b):
        u, v = (model.near.to_variables @ a) ** 2, (model.near.to_variables @ b) ** 2
        apart = a - b if stretch is None else stretch @ (a - b)
        kernel = (1 + apart @ apart / model.width**2) ** -0.5
        return model.level + weights[:5] @ [a @ b, (a @ a) * (b @ b), u @ v, (a @ b) ** 2, kernel]

    return np.array([[between(a, b) for b in right] for a in left])


def of_data(model, weights, stretch=None):
    Z = model.near.Z
    return covariance(model, Z, Z, weights, stretch) + np.diag(weights[5] + model.near.nuggets + np.zeros(len(Z)))


def evidence_terms(model, outputs, weights, stretch=None):
    """The misfit and the complexity, whose sum is minus the log of the likelihood at the best common amplitude."""
    matrix = of_data(model, weights, stretch)
    misfit = len(outputs) * np.log(np.trace(outputs.T @ np.linalg.solve(matrix, outputs)))
    return np.array([misfit, np.linalg.slogdet(matrix)[1]]) / 2


@pytest.fixture(params=[1, 2], ids=["one output", "two outputs"])
def fit(request):
    near = neighborhood()
    near.nuggets = np.linspace(0, 0.05, len(POINTS))
    outputs = wavy(near.points)[:, : request.param]
    model = TrendProcess(PLAIN)
    model.fit(near, outputs)
    return model, outputs


def test_means_and_deviations_are_the_posteriors(fit):
    model, outputs = fit
    points = np.random.default_rng(1).uniform(-0.5, 1.5, (6, 2))
    at = model.near.offsets(points)
    inverse = np.linalg.inv(of_data(model, model.weights))
    cross = covariance(model, at, model.near.Z, model.weights)
    variances = np.diag(covariance(model, at, at, model.weights) - cross @ inverse @ cross.T)
    amplitudes = np.diag(outputs.T @ inverse @ outputs) / len(outputs)

    means, deviations = model.predict(points)
    assert means == pytest.approx(cross @ inverse @ outputs, abs=1e-7)
    assert deviations**2 == pytest.approx(np.outer(variances, amplitudes), rel=1e-5)
    assert model.variances(outputs) == pytest.approx(amplitudes)
    assert model.noise() ** 2 == pytest.approx(amplitudes * PLAIN.first_noise)


def test_the_evidence_gradient_matches_differences(fit):
    model, outputs = fit
    for direction in np.array([[[1, 0], [0, 0]], [[0, 0], [0, 1]], [[0, 1], [1, 0]]]):
        ahead, behind = (evidence_terms(model, outputs, model.weights, expm(h * direction)) for h in (1e-4, -1e-4))
        expected = (behind - ahead).sum() / 2e-4
        assert np.sum(model.evidence_gradient() * direction) == pytest.approx(expected, abs=1e-4)


def test_each_weight_grows_by_the_ratio_of_its_pull_on_misfit_and_on_complexity(fit):
    model, outputs = fit
    factors = []
    for move in 1e-3 * np.eye(6):
        ahead, behind = (evidence_terms(model, outputs, model.weights * (1 + h)) for h in (move, -move))
        misfit, complexity = ahead - behind
        factors.append(-misfit / complexity)
    expected = model.weights * factors
    assert model.next_weights == pytest.approx(expected / expected[:5].sum(), rel=1e-3)


def test_the_kernel_narrows_if_stretching_z_makes_the_data_likelier(fit):
    model, _ = fit
    assert np.sign(model.next_width - model.width) == -np.sign(model.evidence_gradient().trace())


@pytest.mark.parametrize("noise", [0, 0.1])
def test_repeated_fits_find_the_noise(noise):
    rng = np.random.default_rng(2)
    near = neighborhood(rng.random((120, 2)))
    outputs = wavy(near.points)[:, :1] + noise * rng.standard_normal((120, 1))
    model = TrendProcess(TrendTuning(first_noise=0.03))
    for _ in range(20):
        model.fit(near, outputs)
    assert model.noise() == pytest.approx(noise, abs=0.03)
