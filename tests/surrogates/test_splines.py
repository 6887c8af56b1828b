"""The splines against universal kriging, with points really left out."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from samea.surrogates.metric import Metric
from samea.surrogates.model import Neighborhood
from samea.surrogates.splines import Blend, Splines

AXES = np.array([[1.3, 0.4], [-0.2, 0.8]])
BLENDS = (Blend(100, 50), Blend(0.5, 0.1), Blend(0.1, 0.2, 30))


def neighborhood(points, centre):
    metric = Metric(AXES, np.linalg.inv(AXES))
    return Neighborhood(points[metric.lengths(points - centre).argsort()], centre, metric)


def kriging(near, blend, Z, values, z):
    """The mean and the variance of a new draw at z."""
    both = np.vstack([Z, z])
    squares = (both @ near.to_variables.T) ** 2
    covariance = cdist(both, both) ** 3 + blend.squares * squares @ squares.T + blend.products * (both @ both.T) ** 2
    covariance += blend.noise * np.eye(len(both))
    plane = np.column_stack([np.ones(len(both)), both])
    system = np.block([[covariance[:-1, :-1], plane[:-1]], [plane[:-1].T, np.zeros((3, 3))]])
    cross = np.append(covariance[-1, :-1], plane[-1])
    weights = np.linalg.solve(system, cross)
    return weights[: len(Z)] @ values, covariance[-1, -1] - weights @ cross


def left_out(near, blend, values):
    """Each point's miss, and the variance expected of it."""
    Z = near.Z
    fits = [kriging(near, blend, np.delete(Z, row, 0), np.delete(values, row), Z[row]) for row in range(len(Z))]
    means, variances = np.array(fits).T
    return values - means, variances


def test_each_output_gets_the_blend_that_misses_least_and_deviations_that_match_its_misses():
    rng = np.random.default_rng(0)
    near = neighborhood(rng.random((25, 2)), np.full(2, 0.5))
    a, b = near.points.T
    outputs = np.column_stack([a * b + 0.01 * a**3, np.abs(a - 0.5), a + rng.normal(0, 0.3, 25)])
    model = Splines(BLENDS)
    model.fit(near, outputs)
    point = np.array([0.3, 0.8])
    means, deviations = model.predict(point[None])
    nearness = (1 + (near.Z**2).sum(axis=1)) ** -2

    assert len(set(model.chosen)) > 1
    for column, values in enumerate(outputs.T):
        blend = min(BLENDS, key=lambda blend, values=values: nearness @ np.abs(left_out(near, blend, values)[0]))
        misses, variances = left_out(near, blend, values)
        amplitude = np.average(misses**2 / variances, weights=nearness)
        mean, variance = kriging(near, blend, near.Z, values, near.offsets(point))
        assert means[0, column] == pytest.approx(mean, abs=1e-5)
        assert deviations[0, column] ** 2 == pytest.approx(amplitude * variance, rel=1e-3)
        assert model.noise()[column] ** 2 == pytest.approx(amplitude * blend.noise, rel=1e-3)


def test_the_hessian_of_a_quadratic_is_right_with_the_centre_on_a_datum():
    points = np.random.default_rng(1).random((25, 2))
    near = neighborhood(points, points[0])
    hessian = np.array([[2.0, -1.0], [-1.0, 4.0]])
    model = Splines()
    model.fit(near, np.vecdot(near.points @ hessian, near.points)[:, None] / 2)
    assert near.to_z.T @ model.hessian(np.ones(1)) @ near.to_z == pytest.approx(hessian, abs=1e-2)


def test_a_point_with_a_large_nugget_is_ignored():
    near = neighborhood(np.random.default_rng(2).random((15, 2)), np.full(2, 0.5))
    is_wild = np.arange(15) == 3
    near.nuggets = 1e9 * is_wild
    model = Splines()
    model.fit(near, (near.points[:, 0] + 10 * is_wild)[:, None])
    assert model.predict(near.points)[0][:, 0] == pytest.approx(near.points[:, 0], abs=1e-3)
