import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

from samea.surrogates.correlations import CORRELATIONS, Matern
from samea.surrogates.evidence import Evidence, cholesky
from samea.surrogates.gp import cold, prior

Z = np.random.default_rng(0).uniform(-1, 1, (40, 3))
T = np.sin(3 * Z[:, 0]) + Z[:, 1] ** 2 + 0.05 * np.random.default_rng(1).normal(size=40)
ALL = CORRELATIONS | {"matern": Matern()}


def evidence(name):
    return Evidence(Z, T, ALL[name], prior(3, ALL[name].highest_theta, 10.0))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gaussian", np.exp([-0.01, -0.25, -4])),
        ("exponential", np.exp([-0.1, -0.5, -2])),
        ("linear", [0.9, 0.5, 0]),
        ("spherical", [0.8505, 0.3125, 0]),
        ("cubic", [0.972, 0.5, 0]),
        ("spline", [0.88, 0.15625, 0]),
    ],
)
def test_correlations_are_those_of_dace(name, expected):
    lags = np.array([[0.1], [-0.5], [2]])
    assert CORRELATIONS[name].between(np.zeros((1, 1)), lags, np.ones(1))[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", ALL)
def test_the_gradient_of_the_loss_matches_differences(name):
    problem, logs = evidence(name), np.log([0.45, 0.3, 0.1, 0.01]) + (name != "cubic")
    gradient, information = problem.gradient_and_information(problem.condition(logs))
    assert gradient == pytest.approx(approx_fprime(logs, lambda x: problem.condition(x).loss, 1e-6), abs=1e-3)
    assert np.linalg.eigvalsh(information).min() > 0


@pytest.mark.parametrize("name", ALL)
def test_a_weighted_sum_and_its_gradient_match_the_correlations(name):
    def expected(z):
        return ALL[name].between(z[None], Z, theta)[0] @ T

    theta, z = np.array([0.45, 0.3, 0.1]), np.array([0.2, -0.1, 0.4])
    value, gradient = ALL[name].weighted_sum(z - Z, theta, T)
    assert [value, *gradient] == pytest.approx([expected(z), *approx_fprime(z, expected)], abs=1e-5)


def test_the_search_ends_where_scipy_can_gain_no_more():
    problem = evidence("gaussian")
    found = cold(problem)
    assert minimize(lambda logs: problem.condition(logs).loss, found.logs).fun > found.loss - 0.1


def test_an_indefinite_matrix_gets_more_noise():
    correlations = np.array([[1, 1 + 1e-7], [1 + 1e-7, 1]])
    factor = cholesky(correlations, 1e-10)
    assert factor @ factor.T == pytest.approx(correlations, abs=1e-5)
