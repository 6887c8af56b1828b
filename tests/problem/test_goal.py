import math
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares

import samea
from samea import LeastSquares

B = [(-1, 1)] * 2


def told(results, **options):
    optimizer = samea.Optimizer(B, strategy="ga", seed=0, **options)
    for result in results:
        optimizer.tell(*optimizer.ask(), result)
    return optimizer


def beam(x):
    return {"mass": 2 + x[0] + x[1], "stress": np.array([1 - x[0], 1 - x[1]]), "f1": 15 + x[0]}


@pytest.mark.parametrize(
    ("returned", "objective", "value"),
    [
        ({"mass": 2, "stress": [1, 3]}, "mass", 2),
        (pd.Series({"mass": 2, "f1": 3}), "f1", 3),
        ((4, 5, 6), 1, 5),
        (np.array([4, 5, 6]), -1, 6),
        ([1, 2], LeastSquares(), 5),
        (3, LeastSquares(1), 4),
        ([[1, 2], [3, 4]], LeastSquares([[0, 0], [math.nan, 0]], sigma=[1, 2]), 6),
        ([1, math.nan, 3], LeastSquares([0, math.nan, 1], sigma=[1, 0, 2]), 2),
        ({"a": [1, 2], "b": 3, "c": None}, LeastSquares({"a": [1, 0], "b": 0}, {"a": 2, "b": 3}), 2),
        ({"a": [1, 5], "b": math.nan}, lambda y, x: y["a"].max() + len(x), 7),
        (samea.Outcome([1, 2], info="kept"), lambda y, x: y[1:], 2),
    ],
)
def test_the_objective_makes_a_value_of_the_outputs(returned, objective, value):
    assert told([returned], objective=objective).result().fun == value


@pytest.mark.parametrize("loss", ["linear", "soft_l1", "huber", "cauchy", "arctan"])
def test_robust_losses_are_scipy_s(loss):
    y = np.array([-30, -0.5, 1e-3, 2])
    ledger = told([y], objective=LeastSquares(loss=loss)).ledger
    expected = 2 * least_squares(lambda x: y + 0 * x, [0.0], loss=loss, max_nfev=1).cost
    residuals = ledger.goal.residuals(ledger.archive.outputs)
    assert ledger.best.value == pytest.approx(expected) == np.sum(residuals**2)
    assert np.array_equal(np.sign(residuals[0]), np.sign(y))


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize(
    ("objective", "width"),
    [(LeastSquares({"stress": [1, math.nan], "f1": 15}), 2), (lambda y, x: y["stress"].max() * x[0], 4)],
)
def test_the_search_can_judge_rows_of_the_archive(objective, width, maximize):
    optimizer = told([None], objective=objective, maximize=maximize)
    for trial in optimizer.ask(5):
        optimizer.tell(trial, beam(trial.x))
    archive, goal = optimizer.ledger.archive, optimizer.ledger.goal
    assert (goal.modelled, archive.outputs.shape) == (True, (6, width))
    assert goal.is_least_squares == (width == 2 and not maximize)
    assert goal.losses(archive.outputs, archive.points) == pytest.approx(archive.losses)


def test_a_picked_output_is_not_modelled():
    ledger = told([beam([0, 0])], objective="mass").ledger
    assert (ledger.goal.modelled, ledger.archive.outputs.shape) == (False, (1, 0))


def test_a_formula_may_fail_on_predictions_and_write_to_its_arguments():
    def formula(y, x):
        y -= 1
        return math.sqrt(y[0])

    optimizer = told([[5, 0]], objective=formula)
    rows = np.array([[10.0, 0], [0, 0]])
    assert optimizer.ledger.goal.losses(rows, np.zeros((2, 2))).tolist() == [3, math.inf]
    assert (rows[0, 0], optimizer.result().outputs.tolist()) == (10, [5, 0])


def test_limits_become_named_constraints_after_the_outcome_s_own():
    outcome = samea.Outcome(beam([0.5, 0]), [-7])
    result = told([outcome], objective="mass", subject_to={"stress": (None, [2, 0.75]), "f1": (15, 20)}).result()
    assert result.best.constraints == (-7, -1.5, 0.25, -0.5, -4.5)
    assert result.goal.limits[2:4] == [("stress[1]", 0.75, "max"), ("f1", 15, "min")]
    assert "stress[1] = 1 is above its limit of 0.75" in result.message


@pytest.mark.parametrize("strategy", ["auto", "ga", "sama-rbf"])
def test_every_strategy_takes_outputs(strategy):
    limits = {"stress": (None, 1.5)}
    result = samea.optimize(beam, B, objective="mass", subject_to=limits, strategy=strategy, max_evals=40, seed=0)
    assert result.success
    assert result.fun == result.outputs["mass"] == beam(result.x)["mass"]
    assert 1 - 1e-9 <= result.fun < (1.001 if strategy == "auto" else 2)


@pytest.mark.parametrize(
    ("returned", "options", "error"),
    [
        ({"a": math.nan, "b": 1}, {"objective": "a"}, "the output a is nan"),
        ({"a": 1, "b": [1, None]}, {"objective": "a", "subject_to": {"b": (0, 2)}}, "the output b[1] is nan"),
        (np.ma.array([1, 2], mask=[0, 1]), {"objective": LeastSquares()}, "the output y[1] is nan"),
        ([1, math.nan], {"objective": lambda y, x: max(y)}, "the output y[1] is nan"),
        ([1, math.nan], {"objective": lambda y, x: np.nansum(y)}, "the output y[1] is nan"),
        ([1, math.inf], {"objective": lambda y, x: int(y[1])}, "the output y[1] is inf"),
        ([1, -1], {"objective": lambda y, x: np.log(y[1])}, "the objective is nan"),
        ([math.nan] * 2, {"objective": 0}, "no output is finite"),
        (np.ma.masked, {}, "the value is masked"),
        ([np.ma.masked], {}, "the value is [masked]"),
        (np.ma.array([1.0], mask=True), {}, "the value is masked"),
        (samea.Outcome(1, np.ma.array([1, 2], mask=[0, 1])), {}, "the constraints are [1.0, nan]"),
        (samea.Outcome(1, [np.ma.masked]), {}, "the constraints are [nan]"),
        (pd.NA, {}, "the value is <NA>"),
    ],
)
def test_a_missing_number_that_the_question_uses_fails_the_trial(returned, options, error):
    assert told([returned], **options).result().history[0].error == error


class Quantity:
    """As pint's: its array has lost the unit."""

    ndim = 0

    def __float__(self):
        return 0.5

    def __array__(self, dtype=None, copy=None):
        return np.array(50.0)


class Matrix:
    """As CasADi's."""

    def __float__(self):
        raise RuntimeError("not a scalar")

    def __array__(self, dtype=None, copy=None):
        return np.array([[0.5], [1.0]])


def test_what_float_takes_is_a_number():
    result = told([samea.Outcome(Quantity(), [Quantity(), Decimal(-1)])]).result()
    assert (result.fun, result.best.constraints) == (0.5, (0.5, -1))
    assert told([Matrix()], objective=LeastSquares()).result().fun == 1.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": []}, "empty list"),
        ({"objective": 1.5}, "objective must be"),
        ({"objective": LeastSquares}, "call it"),
        ({"subject_to": {"a": (0, 1)}}, "needs an objective"),
        ({"objective": "a", "subject_to": [(0, 1)]}, "subject_to must give"),
        ({"objective": "a", "subject_to": {"b": 1}}, r"subject_to\['b'\] must be \(low, high\)"),
        ({"objective": "a", "subject_to": {"b": (2, 1)}}, "no number lies between"),
        ({"objective": "a", "subject_to": {"b": (math.nan, 1)}}, "no number lies between"),
        ({"objective": "a", "subject_to": {"b": ("0", 1)}}, "expected real numbers"),
    ],
)
def test_a_bad_question_is_refused_at_the_door(options, message):
    with pytest.raises(ValueError, match=message):
        samea.Optimizer(B, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1, 0]), r"sigma must be positive and finite, but is 0 for y\[1\]"),
        ((0, -1), "sigma must be positive"),
        (([1, 2], [1, 2, 3]), r"sigma of y is an array of shape \(3,\)"),
        (({"a": 1, "b": 1}, {"a": 1}), "no entry for 'b'"),
        (({"drag": 1}, {"darg": 1}), "Did you mean 'drag'"),
        (([1, math.inf],), "infinity"),
        (([math.nan],), "only gaps"),
        ((0, None, "hubre"), "Did you mean 'huber'"),
    ],
)
def test_bad_observations_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        LeastSquares(*arguments)


@pytest.mark.parametrize(
    ("results", "options", "error", "message"),
    [
        ([[1, 2]], {}, samea.BadReturn, r"objective=samea.LeastSquares"),
        ([{"mass": 1}], {}, samea.BadReturn, "objective='mass'"),
        ([{"mass": 1}], {"objective": "mas"}, samea.BadQuestion, "Did you mean 'mass'"),
        ([{"a": 1}], {"objective": "a", "subject_to": {"b": (0, 1)}}, samea.BadQuestion, "Unknown output 'b'"),
        ([[1, 2]], {"objective": "mass"}, samea.BadQuestion, "not a dict"),
        ([[1, 2]], {"objective": 2}, samea.BadQuestion, "position 2"),
        ([{"a": [1, 2]}], {"objective": "a"}, samea.BadQuestion, "has 2 entries"),
        ([[1, 2]], {"objective": LeastSquares([1, 2, 3])}, samea.BadQuestion, r"\(2,\), but observed .* \(3,\)"),
        ([[1, 2]], {"objective": LeastSquares([[1], [2]])}, samea.BadQuestion, r"\(2, 1\)"),
        ([[1, 2]], {"objective": LeastSquares(sigma=[1, 2, 3])}, samea.BadQuestion, "but sigma is"),
        ([{"a": [1, 2]}], {"objective": LeastSquares([1, 2])}, samea.BadQuestion, "dict by name"),
        ([[1, 2]], {"objective": lambda y, x: y[2]}, samea.BadQuestion, "<lambda> raised IndexError"),
        ([[1, 2]], {"objective": lambda y, x: y}, samea.BadQuestion, "one number, not 2"),
        ([[1, 2], [1, 2, 3]], {"objective": 0}, samea.BadReturn, r"\(3,\), where earlier trials have .* \(2,\)"),
        ([{"a": 1, "b": 1}, {"a": 1}], {"objective": "a"}, samea.BadReturn, "'b' is missing"),
        ([{"a": 1}, {"a": [1, 2]}], {"objective": "a"}, samea.BadReturn, "'a' is an array"),
        ([{"a": 1, "state": "ok"}], {"objective": "a"}, samea.BadReturn, "output 'state'.*info="),
        ([np.array([1j, 2])], {"objective": 0}, samea.BadReturn, "real numbers"),
        ([np.zeros(100_001)], {"objective": 0}, samea.BadReturn, "at most 100,000: thin them"),
    ],
)
def test_outputs_that_do_not_fit_are_named(results, options, error, message):
    with pytest.raises(error, match=message):
        told(results, **options)


def test_outputs_are_copied_both_ways():
    buffer = np.array([1.0, 2.0])
    optimizer = told([buffer], objective=0)
    buffer[:] = 0
    optimizer.result().best.outputs[:] = 0
    assert optimizer.result().outputs.tolist() == [1, 2]


def test_an_outcome_s_first_field_has_two_names():
    assert samea.Outcome(value=3, constraints=[1]) == samea.Outcome(outputs=3, constraints=[1])
    assert samea.Outcome(3).value == 3


def test_names_appear_in_the_table_and_the_summary():
    outputs = {"mass": 2, "stress": [1, 3], "error": 0.1}
    result = told([None, outputs], objective="mass", subject_to={"stress": (None, 2)}).result()
    frame = result.to_frame()
    assert list(frame)[:9] == ["id", "x[0]", "x[1]", "value", "mass", "stress[0]", "stress[1]", "y.error", "feasible"]
    assert frame["stress[1]"].tolist() == pytest.approx([math.nan, 3], nan_ok=True)
    summary = str(samea.summarize(result))
    assert "Best mass" in summary
    assert "stress = 2 numbers from 1 to 3" in summary


def test_a_result_can_be_pickled_without_its_formula():
    result = told([[1, 2]], objective=lambda y, x: y.sum()).result()
    assert pickle.loads(pickle.dumps(result)).to_frame()["y[1]"].tolist() == [2]
