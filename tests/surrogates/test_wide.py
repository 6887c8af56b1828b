import numpy as np
import pytest

from samea.surrogates.metric import Metric
from samea.surrogates.model import Neighborhood
from samea.surrogates.wide import WideProcess

POINTS = np.random.default_rng(0).random((30, 2))
VALUES = np.sin(5 * POINTS[:, :1]) + 0.05 * np.random.default_rng(1).standard_normal((30, 1))
UNSEEN = np.random.default_rng(2).random((5, 2))


@pytest.fixture
def model():
    model = WideProcess(np.full(2, 2.0), doubt=1.0, noise=0.01)
    model.fit(Neighborhood(POINTS, POINTS[0], Metric.euclidean(2)), VALUES)
    return model


def posterior(model, sites):
    """The weights of the sites' values at the unseen points, and the covariance there."""

    def prior(left, right):
        return model.process.amplitude * model.correlation.between(left, right, model.theta)

    weights = prior(UNSEEN, sites) @ np.linalg.inv(prior(sites, sites) + model.noise() ** 2 * np.eye(len(sites)))
    return weights, prior(UNSEEN, UNSEEN) - weights @ prior(sites, UNSEEN)


def test_means_deviations_and_covariances_are_the_posteriors(model):
    weights, covariance = posterior(model, POINTS)
    means, deviations = model.predict(UNSEEN)
    assert means == pytest.approx(model.process.mean + weights @ (VALUES - model.process.mean), abs=1e-6)
    assert model.covariance(UNSEEN) == pytest.approx(covariance, abs=1e-7)
    assert deviations[:, 0] ** 2 == pytest.approx(covariance.diagonal(), abs=1e-7)


def test_points_in_flight_lower_the_deviations_and_leave_the_means(model):
    before = model.predict(UNSEEN)[0]
    model.expect(UNSEEN[:2])
    means, deviations = model.predict(UNSEEN)
    covariance = posterior(model, np.vstack([POINTS, UNSEEN[:2]]))[1]
    assert means == pytest.approx(before)
    assert deviations[:, 0] ** 2 == pytest.approx(covariance.diagonal(), abs=1e-7)


def test_it_learns_the_noise_and_which_variable_matters(model):
    assert model.noise() == pytest.approx(0.05, abs=0.03)
    assert model.theta[0] > 3 * model.theta[1]
