"""Each explorer does better than chance at its own job."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import norm

from samea.search.explore.evolution import EvolutionStrategy
from samea.search.explore.explorer import Standing
from samea.search.explore.hopping import BasinHopping
from samea.search.explore.population import Population
from samea.search.explore.sampling import GlobalSampling

STALLED = Standing(struggling=True, stalled=True)
GAINING = Standing(struggling=False, stalled=False)
BOTTOM = np.array([0.7, 0.3, 0.6, 0.35])


def scattered(count, dimension=4):
    return np.random.default_rng(1).random((count, dimension))


def bowl(x):
    return np.sum((x - BOTTOM) ** 2)


def explorer(run, kind):
    return next(each for each in run.parts.explorers() if isinstance(each, kind))


def proposed(run):
    return np.array([proposal.point for proposal in run.proposals])


@pytest.mark.parametrize("kind", [GlobalSampling, EvolutionStrategy, Population, BasinHopping])
def test_an_explorer_claims_evaluations_when_the_leader_stalls(bench, kind):
    found = explorer(bench(bowl, scattered(9)), kind)
    assert found.share(STALLED) > found.share(GAINING)


def test_the_populations_children_mix_the_genes_of_good_trials(bench):
    run = bench(lambda x: x.sum(), scattered(30, 8))
    parents = run.archive.points.copy()
    start = run.run(explorer(run, Population).step(run.lineage()))
    inherited = proposed(run)[:, None] == parents
    assert inherited.any(axis=1).mean() > 0.3
    assert inherited.any(axis=2).sum(axis=1).max() > 1
    assert start.individual.loss == run.archive.losses[30:].min()


def test_the_populations_children_are_screened_by_a_model(bench):
    losses = {}
    for screened in (1, 40):
        run = bench(lambda x: x.sum(), scattered(30, 8))
        population = explorer(run, Population)
        population.tuning = replace(population.tuning, screened=screened, brood=2)
        run.run(population.step(run.lineage()))
        losses[screened] = run.archive.losses[30:].mean()
    assert losses[40] < losses[1] - 0.7


def test_the_population_keeps_out_of_a_closed_niche(bench):
    run = bench(lambda x: np.sum((x - 0.5) ** 2), scattered(20, 2))
    niches = run.parts.niches
    niches.close(np.full(2, 0.5))
    population = explorer(run, Population)
    starts = [run.run(population.step(run.lineage())) for _ in range(5)]
    assert np.linalg.norm(proposed(run) - 0.5, axis=1).min() >= niches.radius
    assert np.linalg.norm(run.archive.points[starts[-1].rows] - 0.5, axis=1).min() >= niches.radius


def test_the_evolution_strategy_follows_a_rippled_funnel_and_hands_over(bench):
    def funnel(x):
        return bowl(x) + 0.005 * np.sum(1 - np.cos(40 * np.pi * (x - BOTTOM)))

    run = bench(funnel, 0.3 * scattered(9))
    strategy, leader = explorer(run, EvolutionStrategy), run.lineage()
    start = next(filter(None, (run.run(strategy.step(leader)) for _ in range(1000))))
    assert np.linalg.norm(leader.best.point - BOTTOM) > 0.5
    assert np.linalg.norm(start.individual.point - BOTTOM) < 0.2
    assert np.linalg.norm(proposed(run)[-8:] - BOTTOM, axis=1).mean() < 0.2


def test_basin_hopping_starts_near_the_leader_at_many_scales_and_hides_finer_detail(bench):
    crowd = BOTTOM + 1e-6 * scattered(10)
    run = bench(bowl, [*crowd, *scattered(10)])
    hopping, leader = explorer(run, BasinHopping), run.lineage()
    starts = [run.run(hopping.step(leader)) for _ in range(30)]
    distances = np.linalg.norm(proposed(run) - leader.best.point, axis=1)
    assert 0 < 3 * distances.min() < distances.max() < 0.6
    assert np.median(distances / [start.spread for start in starts]) == pytest.approx(1)
    assert all(pdist(run.archive.points[start.rows]).min(initial=1) > 1e-4 for start in starts)


@pytest.mark.parametrize("noisy", [False, True])
def test_global_sampling_finds_lower_ground_than_chance(bench, noisy):
    rng = np.random.default_rng(2)
    run = bench(lambda x: bowl(x) + noisy * rng.normal(0, 0.02), scattered(25), noisy)
    chance = np.median(run.archive.losses)
    sampling, leader = explorer(run, GlobalSampling), run.lineage()
    for _ in range(20):
        run.run(sampling.step(leader))
    assert np.median([bowl(point) for point in proposed(run)]) < chance / 2
    assert noisy or leader.best is run.ledger.best


def test_the_knowledge_gradient_matches_simulated_draws(bench):
    rng = np.random.default_rng(3)
    run = bench(lambda x: bowl(x) + rng.normal(0, 0.05), scattered(20), noisy=True)
    sampling = explorer(run, GlobalSampling)
    run.run(sampling.step(run.lineage()))
    points = BOTTOM + rng.uniform(-0.3, 0.3, (30, 4))
    means = sampling.forecast.loss.predict(points)[0]
    covariance = sampling.model.covariance(points)
    variances = covariance.diagonal() + sampling.forecast.loss.noise() ** 2

    surprises = norm.ppf(np.linspace(0.0005, 0.9995, 1000))[:, None]
    lowest = [(means + surprises * row / np.sqrt(each)).min(axis=1).mean() for row, each in zip(covariance, variances)]
    gains = means.min() - np.array(lowest)
    chosen = (points == sampling._most_informative(points)).all(axis=1)
    assert gains[chosen] > 0.9 * gains.max() > np.median(gains)
