import moocore
import numpy as np
import pytest
from scipy.optimize import approx_fprime

from samea.search.fronts.boxes import LOGISTIC, Boxes


def room_left_by(front):
    boxes = Boxes.everything(front.shape[1])
    for point in front:
        boxes = boxes.without(point)
    return Boxes(boxes.lower.clip(max=1), boxes.upper.clip(max=1))


def true_gain(front, point):
    reference = np.ones(len(point))
    return moocore.hypervolume(np.vstack([front, point]), ref=reference) - moocore.hypervolume(front, ref=reference)


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_a_point_gains_the_hypervolume_that_it_adds(objectives):
    rng = np.random.default_rng(0)
    front = rng.uniform(0.2, 1, (12, objectives)).round(1)
    boxes = room_left_by(front)
    for point in rng.uniform(-0.1, 0.7, (20, objectives)):
        assert boxes.volumes(point).sum() == pytest.approx(true_gain(front, point), abs=1e-12)


def test_the_expected_gain_and_its_slopes():
    rng = np.random.default_rng(0)
    boxes = room_left_by(rng.random((8, 3)))
    mean = np.array([0.3, 0.4, 0.2])
    deviation = np.array([0.1, 0.2, 0.05])
    draws = rng.logistic(mean, LOGISTIC * deviation, (4000, 3))
    gain, slopes = boxes.gain_and_slopes(mean, deviation)
    assert gain == pytest.approx(np.mean([boxes.volumes(draw).sum() for draw in draws]), rel=0.05)
    assert gain == pytest.approx(boxes.expected_gains(mean[None], deviation[None])[0])
    assert slopes == pytest.approx(approx_fprime(mean, lambda at: boxes.gain_and_slopes(at, deviation)[0]), rel=1e-4)
