import numpy as np
import pytest

from benchmarks.problems.problem import GAPS
from benchmarks.report import evaluations_table, regret_table, summary_table
from benchmarks.scoring import SHARES, Scored, Scores, score_at, score_curve, speed_up


def rising_to(*finals):
    """Scores on one problem, whose curve on instance i rises evenly to finals[i]."""
    return Scores({instance: {"f": Scored(final * SHARES, 0.2, 100)} for instance, final in enumerate(finals)})


def test_a_target_counts_once_its_evaluation_is_paid_for():
    curve = score_curve(np.array([1e3, 1.1, 1.1, 0.0]), GAPS)
    scores = [score_at(curve, share) for share in (0.1, 0.499, 0.5, 0.999, 1)]
    assert scores == pytest.approx([0, 0, 100 * 10 / 51, 100 * 10 / 51, 100])


@pytest.mark.parametrize(("ours", "theirs", "expected"), [(80, 40, 2), (40, 40, 1), (10, 40, 0.25)])
def test_speed_up(ours, theirs, expected):
    assert speed_up(ours * SHARES, theirs * SHARES) == pytest.approx(expected)


def test_a_peer_with_fewer_instances_is_compared_on_the_shared_ones():
    table = summary_table({"peer": rising_to(40, 20), "us": rising_to(80, 40, 30)}, ours="us")
    assert table.splitlines()[2:] == [
        "| us | 5.0 | 12.5 | 25.0 | 50.0 |  |  |  |  |  | 2.00 | 3 |",
        "| peer | 3.0 | 7.5 | 15.0 | 30.0 | 2.00 (2.00 to 2.00) |"
        " +3.0 ± 1.0 | +7.5 ± 2.5 | +15.0 ± 5.0 | +30.0 ± 10.0 | 2.00 | 2 |",
    ]


def test_what_two_solvers_share_in_a_pair_adds_nothing_to_the_standard_error():
    assert rising_to(15, 55, 95).against(rising_to(10, 50, 90)).lead(1) == pytest.approx((5, 0))


def test_the_range_of_a_speed_up_widens_when_the_pairs_disagree():
    middle, low, high = rising_to(80, 20, 70, 30).against(rising_to(25, 25, 25, 25)).speed_up()
    assert low < middle == pytest.approx(2)
    assert high > middle


def test_a_run_that_misses_the_last_target_counts_a_thousand_evaluations():
    results = {"us": rising_to(100), "peer": rising_to(99)}
    rows = evaluations_table(results, "us", ["f"]).splitlines()
    assert rows[2] == "| f | 100 | 1000 |"
    assert rows[4].startswith("| Over ours, run by run |  | 10.00 ")


def test_regrets_are_compared_by_their_geometric_means():
    def ending_at(*regrets):
        return Scores({index: {"f": Scored(SHARES, 0, 1, regret)} for index, regret in enumerate(regrets)})

    rows = regret_table({"us": ending_at(0, 10), "peer": ending_at(0.002, 20)}, "us").splitlines()
    assert rows[2:] == ["| us | 0.1 | 5 |  | 2 |", "| peer | 0.2 | 10 | 2.00 (2.00 to 2.00) | 2 |"]
