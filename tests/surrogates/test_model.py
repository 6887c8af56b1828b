"""The contract of every `Model`, in a metric that is neither round nor along the axes."""

from functools import partial

import numpy as np
import pytest

from samea.surrogates import build
from samea.surrogates.adapters import Regressors
from samea.surrogates.metric import Metric
from samea.surrogates.model import Model, Neighborhood
from samea.surrogates.splines import SMOOTHING, Splines
from samea.surrogates.trend import TrendProcess, TrendTuning
from samea.surrogates.wide import WideProcess

MODELS = {
    "trend": lambda: TrendProcess(TrendTuning()),
    "splines": Splines,
    "smoothing splines": lambda: Splines(SMOOTHING),
    "wide": lambda: WideProcess(np.full(3, 2.0), doubt=1.0, noise=0.01),
    "regressors": lambda: Regressors(partial(build, "rbf_cubic"), "rbf", set()),
}
AXES = np.array([[1.3, 0.4, 0.0], [-0.2, 0.8, 0.3], [0.1, 0.0, 0.9]])
CENTRE = np.array([0.5, 0.45, 0.55])
POINTS = CENTRE + np.random.default_rng(0).uniform(-0.3, 0.3, (50, 3))
UNSEEN = CENTRE + np.random.default_rng(1).uniform(-0.15, 0.15, (10, 3))


def truth(points, outputs):
    a, b, c = points.T
    return np.column_stack([np.sin(4 * a) + 3 * b * c, np.exp(2 * b - c), a - b, 5 * (a - c) ** 2])[:, :outputs]


def neighborhood(points):
    metric = Metric(AXES, np.linalg.inv(AXES))
    return Neighborhood(points[metric.lengths(points - CENTRE).argsort()], CENTRE, metric)


def differences(function, point, step=1e-4):
    return np.array([function(point + move) - function(point - move) for move in step * np.eye(3)]).T / (2 * step)


@pytest.fixture(params=[1, 4], ids=["one output", "four outputs"])
def outputs(request):
    return request.param


@pytest.fixture(params=MODELS)
def model(request, outputs):
    model = MODELS[request.param]()
    near = neighborhood(POINTS)
    for _ in range(2):  # The second fit has tuned weights.
        model.fit(near, truth(near.points, outputs))
    return model


def test_every_model_is_under_contract():
    assert {type(make()) for make in MODELS.values()} >= set(Model.__subclasses__())


def test_it_predicts_points_that_it_has_not_seen(model, outputs):
    means, deviations = model.predict(UNSEEN)
    assert means == pytest.approx(truth(UNSEEN, outputs), abs=0.05)
    assert deviations.shape == means.shape
    assert (deviations >= 0).all()


def test_one_point_has_the_values_that_it_has_among_many(model):
    values = np.array([model.linearize(point)[0] for point in UNSEEN])
    assert values == pytest.approx(model.predict(UNSEEN)[0], abs=1e-6)


@pytest.mark.parametrize("point", [UNSEEN[0], POINTS[0]], ids=["between the data", "on a datum"])
def test_the_jacobian_matches_differences(model, point):
    expected = differences(lambda x: model.linearize(x)[0], point)
    assert model.linearize(point)[1] == pytest.approx(expected, abs=1e-4)


def test_the_hessian_matches_differences(model, outputs):
    weights = np.array([0.7, -1.2, 2.0, 0.4])[:outputs]
    from_z = model.near.from_z
    expected = differences(lambda z: weights @ model.linearize(CENTRE + from_z @ z)[1] @ from_z, np.zeros(3))
    is_coarse = type(model).hessian is Model.hessian
    tolerance = (0.1 if is_coarse else 1e-5) * np.abs(expected).max()
    assert model.hessian(weights) == pytest.approx(expected, abs=tolerance)


def test_it_is_less_sure_far_from_the_data(model):
    at_datum, far = model.predict(np.array([model.near.points[0], CENTRE + 1]))[1][:, 0]
    assert far > 5 * at_datum


def test_its_other_answers_have_their_shapes(model, outputs):
    assert model.noise().shape == (outputs,)
    assert model.variances(truth(model.near.points, outputs)).shape == (outputs,)
    assert model.evidence_gradient() == pytest.approx(model.evidence_gradient().T, abs=1e-6)
    assert model.evidence_gradient().shape == (3, 3)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "points",
    [POINTS[:1], POINTS[:2], np.repeat(POINTS[:5], 3, axis=0), CENTRE + np.outer(np.linspace(0, 0.3, 9), [1, 1, 0])],
    ids=["one point", "two points", "repeats", "a line"],
)
def test_degenerate_points_give_finite_answers(name, points):
    model = MODELS[name]()
    near = neighborhood(points)
    model.fit(near, truth(near.points, 2))
    answers = [*model.predict(UNSEEN), *model.linearize(CENTRE), model.hessian(np.ones(2)), model.evidence_gradient()]
    assert all(np.isfinite(answer).all() for answer in answers)


def test_z_is_the_metric_with_the_inner_points_in_the_unit_ball():
    near = neighborhood(POINTS)
    assert np.linalg.norm(near.Z[near.inner - 1]) == pytest.approx(1)
    assert pytest.approx(near.points) == CENTRE + near.Z @ near.from_z.T
