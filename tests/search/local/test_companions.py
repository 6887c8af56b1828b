"""Discrete search and repeats, which go along with a descent, and the centre rule under noise."""

import numpy as np
import pytest

from samea import Choice, Integer

GRID = [[a, b] for a in np.linspace(0.1, 0.9, 7) for b in np.linspace(0.1, 0.9, 7)]


def bowl(x):
    return np.sum((x - 0.5) ** 2)


def companion(run, lineage):
    (only,) = run.parts.companions(lineage)
    return only


def lucky_bench(bench):
    """The third trial lies far up the bowl, and has drawn the lowest value."""
    rng = np.random.default_rng(0)
    points = [*GRID, *GRID]
    noises = iter([0, 0, -0.33, *rng.normal(0, 0.04, 200)])
    run = bench(lambda x: bowl(x) + next(noises), points, noisy=True)
    assert run.ledger.best is run.trials[2]
    return run


def test_discrete_search_changes_levels_and_options_until_none_is_better(bench):
    def cost(x):
        return (x["n"] - 6) ** 2 + {"oak": 2, "ash": 0, "elm": 1}[x["wood"]]

    bounds = {"n": Integer(0, 9), "wood": Choice(["oak", "ash", "elm"])}
    run = bench(cost, [[0.05, 1, 0, 0], [0.15, 1, 0, 0]], bounds=bounds)
    lineage = run.lineage()
    search = companion(run, lineage)
    for _ in range(100):
        if not search.done:
            run.run(search.step())
    assert lineage.best.x == {"n": 6, "wood": "ash"}
    assert search.done


def test_the_luckiest_trial_is_repeated_now_and_then(bench):
    run = bench(bowl, GRID, noisy=True)
    repeats = companion(run, run.lineage(run.trials[0]))
    assert not repeats.done
    run.run(repeats.step())
    assert run.archive.points[-1] == pytest.approx([0.5, 0.5])
    assert (len(run.archive), repeats.done) == (len(GRID) + 1, True)
    for point in np.random.default_rng(0).random((2 * len(GRID), 2)):
        run.evaluate(point)
    assert not repeats.done


def test_a_descent_steps_its_companions(bench):
    run = bench(bowl, GRID, noisy=True)
    run.run(run.parts.descent(run.lineage(), run.start()).step())
    assert "repeat" in [proposal.origin for proposal in run.proposals]


def test_under_noise_the_centre_is_the_models_choice_and_not_a_lucky_draw(bench):
    run = lucky_bench(bench)
    region = run.trust_region(spread=0.3)
    for _ in range(5):
        run.run(region.step())
    assert bowl(region.lineage.best.point) < 0.06 < bowl(run.trials[2].point)
    assert region.lineage.loss > run.trials[2].loss + 0.05


def test_under_noise_samples_stay_wide_enough_to_show_a_rise(bench):
    run = lucky_bench(bench)
    region = run.trust_region(run.trials[len(GRID) // 2], spread=0.1)
    for _ in range(40):
        run.run(region.step())
    assert region.spread > 0.1
