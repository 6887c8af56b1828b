"""The genetic algorithm's operators, on DEAP. Individuals are lists of genes in the unit cube."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from deap import algorithms, base, cma, tools

from samea.support.arrays import Array
from samea.support.spelling import unknown
from samea.trials.order import Order
from samea.trials.pareto import layers, losses_of, scaled
from samea.trials.trial import Trial

Operator = Callable[..., Any]

# The distribution index of DEAP's bounded operators: the usual 20 keeps children near their parents.
CROWDING = 20.0
# CMA-ES's step size stays under this multiple of its first.
LONGEST_STEP = 1.5


class Rank(base.Fitness):
    """Operators see ranks, higher for better, so scale, sign, constraints and failures are not their concern."""

    weights = (1.0,)


class Individual(list[float]):
    def __init__(self, genes: Sequence[float], rank: float | None = None) -> None:
        super().__init__(genes)
        self.fitness = Rank(() if rank is None else (rank,))


def select_by_rank(individuals: Sequence[Individual], k: int) -> list[Individual]:
    """Chances in proportion to rank. DEAP's `selRoulette` makes the same draws, but walks the wheel for each."""
    return random.choices(individuals, [individual.fitness.values[0] for individual in individuals], k=k)


class Contestant:
    """A trial as DEAP's crowding distance sees it."""

    def __init__(self, trial: Trial, losses: Array) -> None:
        self.trial = trial
        self.fitness = SimpleNamespace(values=losses.tolist())


def by_dominance(trials: Sequence[Trial], order: Order, count: int) -> list[Trial]:
    """NSGA-II's best so many, best first: feasible trials by layer and crowding distance, then others by violation."""
    feasible = [trial for trial in trials if trial.feasible]
    ranked = sorted((trial for trial in trials if not trial.failed and not trial.feasible), key=order)
    return [*_crowded_layers(feasible, count), *ranked][:count]


def _crowded_layers(trials: Sequence[Trial], count: int) -> list[Trial]:
    """DEAP's own sorting into layers takes the square of the trials, in Python."""
    if not trials:
        return []
    losses = losses_of(trials)
    depths = layers(losses)
    losses = scaled(losses, losses)
    chosen: list[Trial] = []
    for depth in np.unique(np.sort(depths)[:count]):
        layer = [Contestant(trials[row], losses[row]) for row in np.flatnonzero(depths == depth).tolist()]
        tools.emo.assignCrowdingDist(layer)
        chosen += [own.trial for own in sorted(layer, key=lambda own: -own.fitness.crowding_dist)]
    return chosen


def mutate_uniformly(individual: Individual, indpb: float) -> tuple[Individual]:
    """Redraw each gene with probability `indpb`. DEAP has this for integers only."""
    individual[:] = [random.random() if random.random() < indpb else gene for gene in individual]
    return (individual,)


OPERATORS: dict[str, dict[str, Operator]] = {
    "selection": {"rank": select_by_rank, "tournament": partial(tools.selTournament, tournsize=2)},
    "crossover": {
        "uniform": partial(tools.cxUniform, indpb=0.5),
        "blend": partial(tools.cxBlend, alpha=0.5),
        "simulated-binary": partial(tools.cxSimulatedBinaryBounded, eta=CROWDING, low=0.0, up=1.0),
    },
    "mutation": {
        "uniform": mutate_uniformly,
        "gaussian": partial(tools.mutGaussian, mu=0.0, sigma=0.1),
        "polynomial": partial(tools.mutPolynomialBounded, eta=CROWDING, low=0.0, up=1.0),
    },
}


def operator(kind: str, given: str | Operator, **options: Any) -> Operator:
    """The operator of this name, with the options set; or the user's own, as it is."""
    if callable(given):
        return given
    if given not in OPERATORS[kind]:
        raise unknown(kind, given, OPERATORS[kind])
    return partial(OPERATORS[kind][given], **options)


class Breeder:
    """Selection, crossover and mutation, drawing on random numbers of their own."""

    def __init__(self, select: Operator, mate: Operator, mutate: Operator, crossover_rate: float, seed: int) -> None:
        source = random.Random(seed)
        self._select, self._mutate = _drawing_from(source, select), _drawing_from(source, mutate)
        toolbox = base.Toolbox()
        toolbox.register("clone", Individual)
        toolbox.register("mate", _clipping(_drawing_from(source, mate)))
        toolbox.register("mutate", self._mutate)
        self._vary = partial(_drawing_from(source, algorithms.varAnd), toolbox=toolbox, cxpb=crossover_rate, mutpb=1)

    def offspring(self, parents: Sequence[Array], count: int) -> Array:
        """`count` children of parents that are given best first."""
        ranked = [Individual(point.tolist(), len(parents) - place) for place, point in enumerate(parents)]
        return np.array(self._vary(self._select(ranked, count + count % 2)))[:count].clip(0, 1)

    def mutant(self, point: Array) -> Array:
        return np.array(self._mutate(Individual(point.tolist()))[0]).clip(0, 1)


class Distribution:
    """CMA-ES's normal distribution. DEAP adapts it; its own sampling would draw from NumPy's global generator."""

    def __init__(self, mean: Array, step: float, offspring: int) -> None:
        self._strategy = cma.Strategy(mean, step, lambda_=offspring)
        self._longest_step = LONGEST_STEP * step
        self._read()

    def sample(self, rng: np.random.Generator) -> Array:
        """A generation, mirrored into the cube."""
        points = self.mean + self.step * rng.standard_normal((self._strategy.lambda_, len(self.mean))) @ self.axes.T
        return (1 - np.abs(1 - np.abs(points))).clip(0, 1)

    def update(self, ranked: Array, decay: float) -> None:
        """Learn from a generation that is given best first."""
        self._strategy.update([Individual(point, -place) for place, point in enumerate(ranked.tolist())])
        self._read()
        self._strategy.sigma *= min(decay, self._longest_step / self.step)
        self._read()

    def _read(self) -> None:
        size = np.exp(np.log(self._strategy.diagD).mean())
        self.mean: Array = self._strategy.centroid
        self.axes: Array = self._strategy.BD / size
        """Of determinant 1."""
        self.step: float = self._strategy.sigma * size


def _clipping(mate: Operator) -> Operator:
    """DEAP's bounded mutation goes complex on a gene that crossover left outside."""
    return lambda *pair: [_clipped(child) for child in mate(*pair)]


def _clipped(child: Sequence[float]) -> Individual:
    if isinstance(child, Individual) and min(child) >= 0 and max(child) <= 1:
        return child
    return Individual([min(max(gene, 0.0), 1.0) for gene in child])


def _drawing_from(source: random.Random, function: Operator) -> Operator:
    """Rebuild an operator, and the functions beside it that it may call, with `source` in place of `random`.

    DEAP draws from the global `random` module. Seeding that would disturb the user, and the user's function or
    another thread could disturb us.
    """
    if isinstance(function, partial):
        return partial(_drawing_from(source, function.func), *function.args, **function.keywords)
    if not isinstance(function, FunctionType) or function.__globals__.get("random") is not random:
        return function
    scope = function.__globals__ | {"random": source}

    def rebuilt(old: FunctionType) -> FunctionType:
        new = FunctionType(old.__code__, scope, old.__name__, old.__defaults__, old.__closure__)
        new.__kwdefaults__ = old.__kwdefaults__
        return new

    for name, value in function.__globals__.items():
        if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
            scope[name] = rebuilt(value)
    return rebuilt(function)
