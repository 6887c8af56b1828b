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
