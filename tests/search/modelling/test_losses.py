"""The contract of every `LossModel`, in a metric that is neither round nor along the axes."""

import numpy as np
import pytest

from samea import LeastSquares
from samea.surrogates.metric import Metric

AXES = np.array([[1.3, 0.4, 0.0], [-0.2, 0.8, 0.3], [0.1, 0.0, 0.9]])
METRIC = Metric(AXES, np.linalg.inv(AXES))
CENTRE = np.array([0.5, 0.45, 0.55])
POINTS = [CENTRE, *(CENTRE + np.random.default_rng(0).uniform(-0.1, 0.1, (30, 3)))]
UNSEEN = CENTRE + np.random.default_rng(1).uniform(-0.04, 0.04, (8, 3))


def curve(count):
    times = np.linspace(0, 2, count)
    return lambda x: 30 * x[0] * np.exp(-x[1] * times) + 10 * np.sin(2 * x[2] * times)


def formula(y, x):
    return np.log(y @ y) + y[-1] * x[0] / 10


# More outputs than trials are compressed.
CASES = {
    "value": (lambda x: float(np.exp(3 * x[0] * x[1]) + x[2] ** 2), None),
    "squares": (curve(5), LeastSquares(np.arange(5), sigma=np.linspace(1, 3, 5))),
    "compressed squares": (curve(200), LeastSquares(np.full(200, 12))),
    "robust squares": (curve(5), LeastSquares(np.arange(5), loss="soft_l1")),
    "formula": (curve(5), formula),
    "compressed formula": (curve(200), formula),
}


def differences(function, point, step=1e-4):
    return np.array([function(point + move) - function(point - move) for move in step * np.eye(3)]).T / (2 * step)


def fitted(run):
    return run.fitted(run.parts.forecast(), CENTRE, METRIC).loss


@pytest.fixture(params=CASES)
def run(request, bench):
    function, objective = CASES[request.param]
    return bench(function, POINTS, objective=objective)


def test_it_predicts_losses_that_it_has_not_seen(run):
    model = fitted(run)
    losses = [run.evaluate(point).loss for point in UNSEEN]
    predicted = [model.warp.invert(mean) for mean in model.predict(UNSEEN)[0]]
    assert model.on_outputs == run.ledger.goal.modelled
    assert predicted == pytest.approx(losses, abs=0.05 * np.ptp(losses))


def test_the_three_ways_to_ask_for_a_mean_agree(run):
    model = fitted(run)
    means = model.predict(UNSEEN)[0]
    assert [model(point)[0] for point in UNSEEN] == pytest.approx(means, abs=1e-6)
    assert [model.value(point) for point in UNSEEN] == pytest.approx(means, abs=1e-6)


def test_the_gradient_matches_differences(run):
    model = fitted(run)
    for point in (CENTRE, *UNSEEN[:2]):
        expected = differences(model.value, point)
        assert model(point)[1] == pytest.approx(expected, abs=1e-3 * np.abs(expected).max())


def test_it_is_less_sure_far_from_the_data(run):
    at_datum, near, far = fitted(run).predict(np.array([CENTRE, UNSEEN[0], np.ones(3)]))[1]
    assert 0 <= at_datum < near < far


def test_its_other_answers_have_their_shapes(run):
    model = fitted(run)
    assert model.hessian().shape == model.evidence_gradient().shape == (3, 3)
    assert 0 <= model.noise() < 0.1


@pytest.mark.parametrize("case", ["value", "squares", "compressed squares"])
def test_the_hessian_matches_differences_where_the_residuals_vanish(bench, case):
    function, objective = CASES[case]
    run = bench(function, POINTS, objective=objective and LeastSquares(function(CENTRE)))
    forecast = run.fitted(run.parts.forecast(), CENTRE, METRIC)
    from_z = forecast.near.from_z
    expected = differences(lambda z: forecast.loss(CENTRE + from_z @ z)[1] @ from_z, np.zeros(3))
    assert forecast.loss.hessian() == pytest.approx(expected, abs=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("objective", [LeastSquares(), lambda y, x: np.abs(y).max()], ids=["squares", "formula"])
def test_compression_changes_no_prediction(bench, objective):
    """Copies of the outputs multiply a sum of squares and leave a maximum, and the model's scale hides both."""
    few = fitted(bench(curve(5), POINTS, objective=objective))
    many = fitted(bench(lambda x: np.tile(curve(5)(x), 40), POINTS, objective=objective))
    assert few.leader.basis is None
    assert len(many.leader.basis) <= 5
    assert many.predict(UNSEEN)[0] == pytest.approx(few.predict(UNSEEN)[0], abs=1e-5)


@pytest.mark.parametrize("objective", [LeastSquares(), formula], ids=["squares", "formula"])
def test_one_blow_up_does_not_spoil_a_model_of_outputs(bench, objective):
    wild = CENTRE + np.array([0.03, 0.03, 0.0])
    clean = fitted(bench(curve(5), POINTS, objective=objective))
    run = bench(lambda x: curve(5)(x) * (1e30 if np.allclose(x, wild) else 1), [*POINTS, wild], objective=objective)
    spoilt = fitted(run)
    expected = [clean.warp.invert(clean.value(point)) for point in UNSEEN]
    predicted = [spoilt.warp.invert(spoilt.value(point)) for point in UNSEEN]
    assert predicted == pytest.approx(expected, abs=0.1 * np.ptp(expected))
