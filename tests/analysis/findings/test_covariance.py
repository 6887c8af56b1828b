import numpy as np
import pytest
from scipy.optimize import curve_fit

import samea


def by_scipy(calibration, result, observed=None, **options):
    observed = calibration.observed if observed is None else observed
    _, covariance = curve_fit(calibration.model, calibration.times, observed, list(result.x.values()), **options)
    errors = np.sqrt(covariance.diagonal())
    return errors, covariance / np.outer(errors, errors)


def test_errors_and_correlations_are_those_of_curve_fit(calibration, fitted):
    explanation = samea.explain(fitted())
    errors, correlation = by_scipy(calibration, fitted())
    assert explanation.stderr.to_numpy() == pytest.approx(errors, rel=0.03)
    assert explanation.correlation.to_numpy() == pytest.approx(correlation, abs=0.02)
    assert (explanation.undetermined, explanation.remarks) == ([], [])


@pytest.mark.parametrize("loss", ["linear", "soft_l1", "huber"])
def test_weights_gaps_and_robust_losses_count_as_in_curve_fit(calibration, run, loss):
    observed = calibration.observed.copy()
    observed[[3, 11]] = [np.nan, 2]
    sigma = np.linspace(0.05, 0.2, len(observed))
    result = run(calibration.simulate, calibration.bounds, 100, objective=samea.LeastSquares(observed, sigma, loss))
    errors, _ = by_scipy(calibration, result, observed, sigma=sigma, nan_policy="omit", method="trf", loss=loss)
    assert samea.explain(result).stderr.to_numpy() == pytest.approx(errors, rel=0.05)


def test_outputs_of_six_digits_give_the_same_errors(calibration, run):
    objective = samea.LeastSquares(calibration.observed)
    result = run(lambda x: calibration.simulate(x).round(6), calibration.bounds, 90, objective=objective)
    assert samea.explain(result).stderr.to_numpy() == pytest.approx(by_scipy(calibration, result)[0], rel=0.05)


@pytest.mark.parametrize("evaluations", [3, 8, 12, 16, 24])
def test_a_short_run_gives_a_right_error_or_a_reason(calibration, fitted, evaluations):
    result = fitted(evaluations)
    explanation = samea.explain(result)
    height, rate, _ = result.x.values()
    falling = np.exp(-rate * calibration.times)
    jacobian = np.column_stack([falling, -height * calibration.times * falling, np.ones(30)]) / 0.05
    exact = np.sqrt(np.linalg.inv(jacobian.T @ jacobian).diagonal() * result.fun / 27)
    given = explanation.stderr.notna().to_numpy()
    assert explanation.stderr[given].to_numpy() == pytest.approx(exact[given], rel=0.1)
    assert given.all() != ("stderr" in explanation.withheld)


def test_parameters_that_the_data_cannot_tell_apart_are_named_and_spoil_no_other(calibration, fitted, run):
    def simulate(x):
        return calibration.model(calibration.times, x["area"] * x["density"], x["rate"], x["level"])

    bounds = {"area": (0.5, 3), "density": (0.5, 3), "rate": (0, 3), "level": (-1, 1), "idle": (0, 1)}
    explanation = samea.explain(run(simulate, bounds, 160, objective=samea.LeastSquares(calibration.observed)))
    assert explanation.undetermined == [["area", "density"], ["idle"]]
    assert np.isinf(explanation.stderr[["area", "density", "idle"]]).all()
    errors = by_scipy(calibration, fitted())[0][1:] * np.sqrt(27 / 25)
    assert explanation.stderr[["rate", "level"]].to_numpy() == pytest.approx(errors, rel=0.1)
    assert "The data cannot tell area and density apart" in str(explanation)


def test_choices_and_fixed_variables_are_held(calibration, fitted, run):
    def simulate(x):
        return calibration.model(calibration.times ** x["power"], x["height"], x["rate"], x["level"]) * x["gain"]

    bounds = {"power": samea.Choice([1, 3]), "gain": (1, 1), **calibration.bounds}
    stderr = samea.explain(run(simulate, bounds, 160, objective=samea.LeastSquares(calibration.observed))).stderr
    assert stderr[:2].isna().all()
    assert stderr[2:].to_numpy() == pytest.approx(by_scipy(calibration, fitted())[0], rel=0.05)


def test_a_fit_that_a_bound_holds_says_so(calibration, run):
    bounds = calibration.bounds | {"height": (0, 1.5)}
    explanation = samea.explain(
        run(calibration.simulate, bounds, 90, objective=samea.LeastSquares(calibration.observed))
    )
    assert "more than one standard error from the best fit" in " ".join(str(explanation).split())


def test_as_many_parameters_as_observations_leave_no_errors(run):
    explanation = samea.explain(run(lambda x: x, [(0, 1)] * 2, 20, objective=samea.LeastSquares([0.2, 0.3])))
    assert explanation.stderr.isna().all()
    assert "no degree of freedom" in explanation.withheld["stderr"]
