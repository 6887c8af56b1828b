from decimal import Decimal

import numpy as np
import pytest

import samea
from samea.problem.space import Space
from samea.trials.ledger import Ledger
from samea.trials.trial import KNOWN, Report


def filled(outcomes, maximize=False):
    ledger = Ledger(Space([(0, 100)]), maximize)
    for place, outcome in enumerate(outcomes):
        ledger.close(ledger.open((float(place),), "test"), Report.of(outcome))
    return ledger


def test_the_best_is_feasible_before_it_is_low_and_never_a_failure():
    outcomes = [None, samea.Outcome(0, [2]), samea.Outcome(5, [1]), samea.Outcome(9, [0]), samea.Outcome(1, [0.1])]
    bests = [filled(outcomes[:count]).best for count in range(1, 6)]
    assert [best and best.value for best in bests] == [None, 0, 5, 9, 9]


def test_maximising_keeps_the_user_s_sign():
    ledger = filled([1, 3, 2], maximize=True)
    assert (ledger.best.value, ledger.best.loss, ledger.improvements) == (3, -3, 2)
    assert ledger.open((50.0,), "model", predicted_loss=-4).predicted == 4


def test_points_that_give_the_function_equal_values_are_one_trial():
    ledger = Ledger(Space([samea.Integer(0, 3), (0.3, 0.9)]), False)
    trial = ledger.open((1, 0.9), "test")
    assert ledger.find(trial.point) is ledger.find(np.array([0.3, 1.5])) is trial
    assert ledger.find(np.array([0.6, 1.0])) is None


def test_what_is_charged_and_what_the_search_sees():
    ledger = filled([1, None])
    ledger.close(ledger.open((7.0,), KNOWN), Report(0.5))
    ledger.close(ledger.open_outside(np.array([200.0]), "test"), Report(0.0))
    ledger.open((8.0,), "test")
    assert (ledger.spent, ledger.asked, ledger.failures, len(ledger.history), len(ledger.archive)) == (3, 4, 1, 4, 3)
    assert ledger.best.value == 0.5


def test_the_number_of_constraints_is_fixed():
    with pytest.raises(samea.BadReturn, match="got 0 constraints, where earlier trials have 1"):
        filled([samea.Outcome(1, [0]), None, 1])


@pytest.mark.parametrize("returned", [2, np.float32(2), np.array([[2.0]]), (2,), [np.int8(2)], Decimal(2)])
def test_one_number_in_any_wrapping_is_a_plain_float(returned):
    value = filled([returned]).best.value
    assert (value, type(value)) == (2, float)


def test_a_whole_number_beyond_floating_point_is_a_failure():
    assert filled([10**400]).history[0].failed


def test_with_nothing_feasible_the_search_and_the_result_share_one_ordering():
    optimizer = samea.Optimizer([(0, 1)], strategy="ga")
    for constraints in [[1000, 0.001], [900, 0.5], [1100, 0.002], [1200, 0.001]]:
        optimizer.tell(*optimizer.ask(), samea.Outcome(1, constraints))
    archive, result = optimizer.ledger.archive, optimizer.result()
    assert result.ranked() == sorted(archive.trials, key=archive.rank)
    assert result.best is result.ranked()[0] is archive.trials[0]
