import itertools
import random
from functools import partial

import numpy as np
import pytest
from deap import base, tools

from samea.search.explore.genetic import OPERATORS, Breeder, operator

GENES = 10


def breeder(selection="rank", crossover="uniform", mutation="uniform", crossover_rate=0.0, rate=0.0, seed=1):
    operators = (
        operator("selection", selection),
        operator("crossover", crossover),
        operator("mutation", mutation, indpb=rate),
    )
    return Breeder(*operators, crossover_rate, seed)


def parents(*levels):
    return [np.full(GENES, float(level)) for level in levels]


def test_chances_are_in_proportion_to_rank():
    children = breeder().offspring(parents(0.1, 0.2, 0.3, 0.4), 4000)
    assert np.unique(children[:, 0], return_counts=True)[1] / 4000 == pytest.approx([0.4, 0.3, 0.2, 0.1], abs=0.025)


def test_uniform_crossover_swaps_genes_in_its_share_of_the_pairs():
    in_turn = lambda individuals, k: individuals * (k // 2)  # noqa: E731
    children = breeder(in_turn, crossover_rate=0.9).offspring(parents(0, 1), 2000)
    assert np.all(children[::2] + children[1::2] == 1)
    assert np.mean(np.ptp(children, axis=1)) == pytest.approx(0.9, abs=0.03)
    assert children[::2].mean() == pytest.approx(0.45, abs=0.03)


def test_the_mutation_rate_is_for_each_gene_and_a_mutant_gene_may_be_anywhere():
    genes = breeder(rate=0.05).offspring(parents(0.1), 2000).ravel()
    assert np.mean(genes != 0.1) == pytest.approx(0.05, abs=0.006)
    assert np.quantile(genes[genes != 0.1], [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.05)


@pytest.mark.parametrize("names", list(itertools.product(*OPERATORS.values())), ids="-".join)
def test_any_named_operators_stay_in_the_cube_and_leave_the_parents_alone(names):
    given = parents(0, 1, 0.999)
    children = breeder(*names, crossover_rate=1, rate=0.5).offspring(given, 51)
    assert children.shape == (51, GENES)
    assert children.dtype == float
    assert children.min() >= 0 and children.max() <= 1
    assert np.array_equal(given, parents(0, 1, 0.999))


def test_deaps_operators_follow_the_seed_and_leave_the_global_generator_alone():
    toolbox = base.Toolbox()
    toolbox.register("select", tools.selTournament, tournsize=3)  # It draws through selRandom.
    mutate = partial(tools.mutGaussian, mu=0, sigma=0.1, indpb=0.5)

    def children(seed):
        return breeder(toolbox.select, tools.cxTwoPoint, mutate, 1, seed=seed).offspring(parents(0.2, 0.8), 10).tolist()

    state = random.getstate()
    assert children(1) == children(1) != children(2)
    assert random.getstate() == state
