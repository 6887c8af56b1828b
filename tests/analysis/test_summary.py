import numpy as np
import pytest

import samea
from samea import Outcome


def test_it_counts_the_trials_and_shows_the_best(told):
    outcomes = [5, OSError("no licence"), Outcome(1, []), 3]
    summary = samea.summarize(told(outcomes, {"span": (0, 9)}, x0=[{"span": span} for span in (1, 2, 3, 4)]))
    assert (summary.value, summary.trial, summary.x) == (1, 2, {"span": 3})
    assert (summary.evaluations, summary.failed, summary.gains) == (4, 1, {"x0": 2})
    assert "OSError: no licence" in str(summary)
    assert "0:04:00 in the function" in str(summary)


def test_it_names_the_variables_at_a_bound(told):
    places = {
        "low": ((0, 1), 1e-6),
        "high": (samea.Integer(4, 20), 20),
        "last_step": (samea.Real(0, 1, step=0.3), 0.9),
        "inside_on_a_log_scale": (samea.Real(1e-9, 1, log=True), 1e-6),
        "fixed": ((2, 2), 2),
        "switch": (samea.Integer(0, 1), 1),
        "choice": (samea.Choice(["a", "b", "c"]), "a"),
    }
    bounds, x0 = ({name: place[part] for name, place in places.items()} for part in (0, 1))
    assert samea.summarize(told([1], bounds, x0=x0)).at_bounds == {
        "low": "lower",
        "high": "upper",
        "last_step": "upper",
    }


@pytest.mark.parametrize(
    ("values", "improving"),
    [
        ([0.5**n for n in range(40)], True),
        ([1e6 - n for n in range(40)], True),
        ([1 + 0.5**n for n in range(40)], False),
        ([0] * 40, False),
        ([None] * 39 + [1], True),
        ([1, 2, 3], None),
        ([1], None),
        ([None] * 12, None),
        ([], None),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_it_tells_whether_the_run_was_still_improving(told, values, improving, sign):
    summary = samea.summarize(told([value and sign * value for value in values], maximize=sign < 0))
    assert summary.improving is improving
    assert ("Still improving" in str(summary)) == (improving is True)


def test_an_infeasible_answer_is_marked(told):
    summary = samea.summarize(told([Outcome(1, [3]), Outcome(2, [0.5])]))
    assert summary.infeasible == 2
    assert "INFEASIBLE by 0.5" in str(summary)


def test_under_noise_a_lucky_draw_is_no_sign_of_progress(told):
    summary = samea.summarize(told([1, 2, 1.5, 0.5], noisy=True))
    assert summary.improving is None
    assert f"+/- {summary.stderr:.2g}" in str(summary)


@pytest.mark.parametrize("offset", [0, 7])
@pytest.mark.parametrize("evaluations", [45, 60, 80])
def test_a_run_that_has_converged_is_not_told_to_go_on(run, offset, evaluations):
    result = run(lambda x: offset + np.expm1(x - 0.3) @ np.expm1(x - 0.3), [(-1, 1)] * 2, evaluations)
    assert result.fun - offset < 1e-9
    assert "likely to help" not in str(samea.summarize(result))


@pytest.mark.parametrize(("offset", "last", "converged"), [(0, 40, True), (7, 40, True), (0, 6, False), (7, 6, False)])
def test_a_descent_that_converges_at_the_very_end_counts(told, offset, last, converged):
    points = [*np.linspace(0.9, 1, 100), *(0.5**n for n in range(2, last, 2))]
    summary = samea.summarize(told([offset + x**2 for x in points], x0=[[x] for x in points]))
    assert (summary.converged, summary.improving) == (converged, not converged)


def test_a_space_that_was_tried_in_full_has_no_more_to_give(told):
    assert samea.summarize(told([3, 2, 1], [samea.Integer(1, 3)])).improving is False


def test_it_names_the_limits_that_hold_the_answer_or_that_it_breaks(beam, told):
    assert samea.summarize(beam).limits == ["stress is at its limit of 3"]
    assert samea.summarize(told([Outcome(1, [-1, 2])])).limits == ["constraints[1] = 2 is above its limit of 0"]


def test_known_and_added_trials_are_counted_apart():
    optimizer = samea.Optimizer([(0, 1)], known=[([0.1], 1), ([0.2], 2)])
    optimizer.add([0.3], 3)
    assert "0 and 2 known and 1 added" in str(samea.summarize(optimizer.result()))
