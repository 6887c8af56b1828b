import numpy as np
import pytest

from samea.surrogates.metric import MAX_ELONGATION, Metric, MetricTuning

ROTATION = np.linalg.qr(np.random.default_rng(0).standard_normal((3, 3)))[0]
NOTHING = np.zeros((3, 3))


def test_it_learns_to_make_a_rotated_valley_round_and_keeps_its_volume():
    hessian = ROTATION @ np.diag([1, 30, 1e4]) @ ROTATION.T
    metric = Metric.euclidean(3)
    for _ in range(200):
        metric = metric.adapted(metric.axes.T @ hessian @ metric.axes, NOTHING, MetricTuning())
    assert np.linalg.cond(metric.axes.T @ hessian @ metric.axes) < 1.5
    assert np.linalg.det(metric.axes) == pytest.approx(1)
    assert metric.lengths(metric.axes.T) == pytest.approx(np.ones(3))


def test_it_lengthens_z_where_that_makes_the_data_likelier():
    gradient = ROTATION @ np.diag([-0.1, 0, 0.1]) @ ROTATION.T
    metric = Metric.euclidean(3).adapted(np.eye(3), gradient, MetricTuning())
    against, neutral, along = metric.lengths(ROTATION.T)
    assert against < 0.999 < neutral < 1.001 < along


def test_a_flat_direction_does_not_grow_for_ever():
    metric = Metric.euclidean(3)
    for _ in range(500):
        metric = metric.adapted(np.diag([0.0, 1, 1]), NOTHING, MetricTuning())
    assert 100 < np.linalg.cond(metric.axes) < 3 * MAX_ELONGATION
