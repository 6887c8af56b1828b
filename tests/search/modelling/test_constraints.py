import numpy as np
import pytest

from samea import Outcome
from samea.surrogates.metric import Metric

AXES = np.array([[1.3, 0.4], [-0.2, 0.8]])
CENTRE = np.array([0.5, 0.45])
POINTS = CENTRE + np.random.default_rng(0).uniform(-0.2, 0.2, (30, 2))
UNSEEN = np.array([0.55, 0.4])
CHEAP = {"type": "eq", "fun": lambda x: x[0] * x[1] - 0.2}


def limits(x):
    """In very different units."""
    return np.array([1e6 * (x @ x - 0.4), 1e-4 * (np.sin(3 * x[0]) * x[1] - 0.5)])


def differences(function, point, step=1e-4):
    return np.array([function(point + move) - function(point - move) for move in step * np.eye(2)]).T / (2 * step)


@pytest.fixture
def run(bench):
    return bench(lambda x: Outcome(x[0], limits(x)), POINTS, constraints=CHEAP)


@pytest.fixture
def forecast(run):
    return run.fitted(run.parts.forecast(), CENTRE, Metric(AXES, np.linalg.inv(AXES)))


def test_the_simulated_constraints_come_first_and_in_their_own_units(forecast):
    values, _ = forecast.constraints(UNSEEN)
    assert values[:2] == pytest.approx(limits(UNSEEN), rel=1e-2)
    assert forecast.constraints.equal.tolist() == [False, False, True]


def test_the_jacobian_matches_differences(forecast):
    expected = differences(lambda x: forecast.constraints(x)[0], UNSEEN)
    assert forecast.constraints(UNSEEN)[1] == pytest.approx(expected, rel=1e-3)


def test_the_hessian_matches_differences(forecast):
    multipliers = np.array([2e-6, 3e4, 0])
    from_z = forecast.near.from_z
    expected = differences(lambda z: multipliers @ forecast.constraints(CENTRE + from_z @ z)[1] @ from_z, np.zeros(2))
    assert forecast.constraints.hessian(multipliers) == pytest.approx(expected, abs=1e-3 * np.abs(expected).max())


def test_expected_violations_are_on_the_archives_scale(run, forecast):
    expected = [run.archive.violation(trial) for trial in run.trials]
    assert 0 == min(expected) < max(expected)
    assert forecast.constraints.violations(POINTS) == pytest.approx(expected, abs=1e-3)


def test_margins_grow_away_from_the_data_and_a_cheap_constraint_has_none(forecast):
    near = forecast.constraints.margins(POINTS[0])
    far = forecast.constraints.margins(np.ones(2))
    assert 0 < near[1] < far[1] / 10
    assert near[2] == far[2] == 0


def test_screening_prefers_a_feasible_candidate_to_a_lower_one(bench):
    run = bench(lambda x: Outcome(x[0], [0.5 - x[0]]), POINTS)
    candidates = np.array([[0.4, 0.5], [0.6, 0.5], [0.55, 0.5]])
    proposal = run.fitted(run.parts.forecast(), CENTRE).screen(candidates, 0, "test")
    assert proposal.point.tolist() == [0.55, 0.5]
    assert proposal.predicted == pytest.approx(0.55, abs=1e-2)
