"""The rules of the race, on descents that follow a script. A point's genes are its loss and its constraint."""

from types import SimpleNamespace

import numpy as np
import pytest

from samea import Outcome
from samea.search.protocol import Proposal
from samea.search.race import Race, RaceTuning

TURN = 10
LEADER = [0.1, 0.05]


def scripted(lineage, start):
    return SimpleNamespace(lineage=lineage, done=False, turn_length=TURN, is_stepwise=True)


@pytest.fixture
def run(bench):
    return bench(lambda x: Outcome(x[0], [x[1] - 0.5]), [LEADER])


@pytest.fixture
def race(run):
    race = Race(run.context, scripted, run.parts.niches, RaceTuning())
    race.begin(run.start())
    return race


def follow(run, descent, points):
    for point in points:
        run.run(descent.lineage.evaluate(Proposal(point, "test")))


def is_over(run, race, first, last, proposals=TURN + 2):
    start = run.start(run.evaluate(np.array(first)), spread=0.5)
    challenger = race.enter(start)
    follow(run, challenger, np.linspace(first, last, proposals + 1)[1:])
    return race.is_over(challenger, start)


@pytest.mark.parametrize(
    ("first", "last", "given_up"),
    [
        ([0.9, 0.4], [0.899, 0.4], True),
        ([0.9, 0.4], [0.4, 0.4], False),
        ([0.2, 1.0], [0.2, 0.999], True),
        ([0.2, 1.0], [0.9, 0.65], False),
        ([0.2, 0.6], [0.9, 0.49], False),
        ([0.9, 0.4], [0.1001, 0.05], True),
    ],
    ids=["crawling", "gaining", "stuck outside", "gaining feasibility", "newly feasible", "in the leader's basin"],
)
def test_a_challenger_is_given_up_only_if_it_cannot_win(run, race, first, last, given_up):
    leader = race.leader
    assert is_over(run, race, first, last) == given_up
    assert race.leader is leader
    assert (race.niches.clearance(np.array([last])) < 1) == given_up


def test_a_challenger_is_not_judged_before_it_has_had_a_turn(run, race):
    assert not is_over(run, race, [0.9, 0.4], [0.899, 0.4], proposals=2)


def test_a_better_challenger_takes_the_lead(run, race):
    assert is_over(run, race, [0.9, 0.4], [0.05, 0.4])
    assert race.leader.lineage.loss == pytest.approx(0.05)


def test_the_leader_stalls_when_it_stops_gaining_and_its_niche_is_closed(run, race):
    follow(run, race.leader, np.linspace(LEADER, [0.01, 0.05], 3 * TURN)[1:])
    assert not race.standing().stalled
    assert not len(race.niches.centres)
    follow(run, race.leader, np.linspace([0.02, 0.05], LEADER, 3 * TURN))
    assert race.standing().stalled
    assert race.niches.centres == pytest.approx(np.array([[0.01, 0.05]]))
