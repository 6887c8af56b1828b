import numpy as np
import pytest

from benchmarks.problem import GAPS
from benchmarks.report import summary_table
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
    table = summary_table({"peer": rising_to(40), "us": rising_to(80, 20)}, ours="us")
    assert table.splitlines()[2:] == [
        "| us | 5.0 | 12.5 | 25.0 | 50.0 |  |  | 2.00 | 2 |",
        "| peer | 4.0 | 10.0 | 20.0 | 40.0 | 2.00 | +4.0 | 2.00 | 1 |",
    ]
