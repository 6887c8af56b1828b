import random
from functools import partial

import numpy as np
import pytest
from deap import tools
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import samea
from samea import Memetic
from samea.search.protocol import Proposal

BOUNDS = [(-1, 1)] * 3
SMALL = {"name": "ga", "population": 8, "warmup": 0}


def bowl(x):
    return float(np.sum((x - 0.3) ** 2))


def optimize(max_evals=40, f=bowl, **settings):
    return samea.optimize(f, BOUNDS, strategy=SMALL | settings, max_evals=max_evals, seed=1)


def origins(result):
    return [trial.origin for trial in result.history]


def shift(by, starts=None):
    """A local search that takes one fixed step."""

    def search(individual):
        if starts is not None:
            starts.append(individual.value)
        return (yield Proposal(individual.point + by, "shift"))

    return search


def learn(run, population, *searches):
    algorithm = Memetic().start(run.context)
    algorithm.local_searches = searches
    return [trial.value for trial in run.run(algorithm.learn(population))]


def test_the_defaults_are_the_papers():
    settings = Memetic()
    assert (settings.population, settings.crossover_rate, settings.mutation_rate) == (50, 0.9, 0.01)
    assert (settings.trust_steps, settings.warmup, settings.selection) == (3, 500, "rank")


def test_an_individual_gives_way_to_the_best_of_its_local_searches_if_that_is_better(bench):
    run = bench(lambda x: x[0], [[0.75], [0.5]])
    assert learn(run, run.trials, shift(0.125), shift(-0.25), shift(-0.125)) == [0.5, 0.25]
    assert learn(run, run.trials, shift(0.125)) == [0.75, 0.5]


@pytest.mark.parametrize("noisy", [False, True])
def test_duplicates_and_failures_get_no_local_search_and_the_best_goes_first(bench, noisy):
    run, starts = bench(lambda x: x[0] or None, [[0.75], [0.5], [0], [0.75]], noisy), []
    assert learn(run, run.trials, shift(-0.125, starts)) == [0.625, 0.375, None, 0.75]
    assert starts == [0.5, 0.75]


def test_learning_is_lamarckian_so_children_inherit_what_was_learnt(bench):
    run = bench(lambda x: x[0], [[0.75], [0.5]])
    algorithm = Memetic(population=2, warmup=0, mutation_rate=0).start(run.context)
    algorithm.local_searches = [shift(-0.125)]
    search = algorithm.run()
    learnt = run.run(search.send(run.run(next(search))))
    elite, child = search.send(learnt)
    assert elite.point == 0.375
    assert child.point in (0.375, 0.625)


def test_the_elites_pass_unchanged(bench):
    run = bench(lambda x: x[0], [[0.9], [0.2], [0.5], [0.1]])
    generation = Memetic(population=4, elites=2, mutation_rate=1).start(run.context).breed(run.trials)
    assert [proposal.point[0] for proposal in generation[:2]] == [0.1, 0.2]
    assert len(generation) == 4
    assert not any(run.ledger.find(proposal.point) for proposal in generation[2:])


def test_a_converged_population_still_breeds_something_new(bench):
    run = bench(bowl, [[0.5, 0.5]] * 2)
    algorithm = Memetic(population=2).start(run.context)
    assert not any(run.ledger.find(algorithm.breed(run.trials)[-1].point) for _ in range(20))


@pytest.mark.parametrize(("warmup", "max_evals", "plain"), [(30, 200, 30), (500, 80, 20)])
def test_the_warm_up_is_the_plain_ga_for_at_most_a_quarter_of_the_budget(warmup, max_evals, plain):
    result, ga = optimize(max_evals, surrogates="pr", warmup=warmup), optimize(plain)
    assert plain <= origins(result).index("pr") < plain + 2 * SMALL["population"]
    assert [trial.value for trial in result.history[:plain]] == [trial.value for trial in ga.history]


def test_each_model_takes_its_steps_in_turn():
    def rough(x):
        return bowl(x) + np.sin(40 * x).sum()

    result = optimize(10, rough, population=6, surrogates=[["gp", "pr"], "elm"], trust_steps=2)
    assert origins(result) == ["initial"] * 6 + ["gppr"] * 2 + ["elm"] * 2


@pytest.mark.parametrize(("neighbors", "most"), [(None, 30), (12, 12)])
def test_a_model_sees_ten_neighbours_a_variable_unless_told_otherwise(neighbors, most):
    sizes = []

    class Counting(samea.surrogates.RadialBasis):
        def learn(self, X, y):
            sizes.append(len(X))
            return super().learn(X, y)

    optimize(surrogates=Counting(), neighbors=neighbors)
    assert max(sizes) == most


def test_a_users_regressor_guides_the_search_and_is_left_unfitted():
    model = make_pipeline(PolynomialFeatures(), Ridge(1e-9))
    result = optimize(20, surrogates=model)
    assert result.fun < 1e-6
    assert result.best.origin == "Pipeline"
    assert not hasattr(model[-1], "coef_")


class Faulty(RegressorMixin, BaseEstimator):
    def __init__(self, fault):
        self.fault = fault

    def fit(self, X, y):
        if self.fault == "fit":
            raise np.linalg.LinAlgError
        return self

    def predict(self, X):
        return np.full(len(X), np.nan) if self.fault == "nan" else 1 / 0


@pytest.mark.parametrize(("fault", "warnings"), [("fit", 1), ("predict", 1), ("nan", 0)])
def test_a_faulty_model_does_not_end_the_run_or_hinder_another(fault, warnings, caplog):
    result = optimize(25, surrogates=[Faulty(fault), "pr"])
    assert result.nfev == 25
    assert result.fun < 1e-6
    assert "Faulty" not in origins(result)
    assert caplog.text.count("The surrogate Faulty failed") == warnings


def test_a_users_operators_breed_every_child(caplog):
    def towards_the_corner(individual):
        individual[:] = [gene / 2 for gene in individual]
        return (individual,)

    result = optimize(
        15, selection=lambda pool, k: pool[:1] * k, crossover=tools.cxTwoPoint, mutation=towards_the_corner
    )
    best = min(result.history[:8], key=lambda trial: trial.value)
    assert result.history[8].point == pytest.approx(best.point / 2)
    assert not caplog.text


@pytest.mark.parametrize(
    "settings",
    [
        {"selection": tools.selTournament},
        {"mutation": lambda individual: individual},
        {"selection": lambda pool, k: []},
    ],
    ids=["an argument missing", "no tuple", "nobody chosen"],
)
def test_an_operator_that_cannot_work_is_refused_before_the_first_call(settings):
    with pytest.raises(ValueError, match="the operators fail on individuals of length 3"):
        optimize(f=pytest.fail, **settings)


def test_an_operator_beyond_the_seeds_reach_is_pointed_out(caplog):
    optimize(1, selection=partial(tools.selTournament, tournsize=3))
    assert not caplog.text
    optimize(1, selection=lambda pool, k: tools.selTournament(pool, k, 3))
    assert "cannot be repeated" in caplog.text


@pytest.mark.parametrize("name", ["ga", "ma", "sama-pr", "msama-gppr+pr"])
@pytest.mark.parametrize("in_flight", [3, 20])
def test_several_points_in_flight_may_end_in_any_order(name, in_flight):
    optimizer, order = samea.Optimizer(BOUNDS, strategy=SMALL | {"name": name}, seed=1), random.Random(0)
    waiting = []
    for _ in range(80):
        waiting += optimizer.ask(in_flight - len(waiting))
        assert len(waiting) == in_flight
        trial = waiting.pop(order.randrange(in_flight))
        optimizer.tell(trial, bowl(trial.x))
    result = optimizer.result()
    assert len({tuple(trial.x) for trial in result.history + waiting}) == 79 + in_flight
    assert result.fun < (1e-6 if "sama" in name else min(trial.value for trial in result.history[:8]))


def test_known_points_found_the_first_generation():
    points = np.random.default_rng(0).uniform(-1, 1, (20, 3))
    known = (points, [bowl(point) for point in points])
    result = samea.optimize(bowl, BOUNDS, strategy={"surrogates": "pr", **SMALL}, known=known, max_evals=1, seed=1)
    assert result.fun < 1e-6
