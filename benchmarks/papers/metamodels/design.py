"""The paper's functions, models and grids."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

from benchmarks.problems.classics import CLASSICS, Classic
from benchmarks.problems.problem import instance_generator
from samea import surrogates
from samea.support.arrays import Array
from samea.surrogates.correlations import CORRELATIONS


def sphere(x: Array) -> float:
    return float(x @ x)


def schwefel(x: Array) -> float:
    return float(418.9828872724 * len(x) - x @ np.sin(np.sqrt(np.abs(x))))


FUNCTIONS = {
    "step": CLASSICS["step"],
    "sphere": Classic(sphere, 5.12),
    "rosenbrock": CLASSICS["rosenbrock"],
    "ackley": CLASSICS["ackley"],
    "rastrigin": CLASSICS["rastrigin"],
    "schwefel": Classic(schwefel, 500, solution=420.9687),
}
DIMENSIONS = (2, 4, 6, 8, 10, 15, 20, 25, 50)
LOCAL_DIMENSIONS = (2, 15, 30)
HIGHEST_LOW_DIMENSION = 15
FAMILIES = ("PRS", "KRG", "RBF", "SVR")


class Case(NamedTuple):
    function: str
    dimension: int
    repeat: int

    def sample(self, size: int) -> tuple[Array, Array]:
        """A Latin hypercube and its values. Each size is an independent draw."""
        function, reach, _ = FUNCTIONS[self.function]
        generator = instance_generator(f"{self.function}-{self.dimension}-{size}", self.repeat)
        X = reach * (2 * qmc.LatinHypercube(self.dimension, rng=generator).random(size) - 1)
        return X, np.array([function(x) for x in X])


class Setting(NamedTuple):
    family: str
    label: str
    model: surrogates.Spec


def network(neurons: int) -> Setting:
    return Setting("RBF", f"{neurons} neurons", surrogates.RadialNetwork(neurons))


def machine(log_c: float, gamma: float, log_epsilon: float) -> Setting:
    model = surrogates.SupportVectorRegression(2.0**log_c, gamma, 2.0**log_epsilon)
    return Setting("SVR", f"C 2^{log_c:g}, gamma {gamma:.2g}, epsilon 2^{log_epsilon:g}", model)


POLYNOMIALS = [Setting("PRS", "traditional", "quadratic"), Setting("PRS", "stepwise", "stepwise")]
KRIGINGS = {name: Setting("KRG", name, surrogates.Kriging(name)) for name in CORRELATIONS}
# The best overall settings that the paper found, by each criterion.
PUBLISHED = {
    "r2": (POLYNOMIALS[1], KRIGINGS["exponential"], network(6), machine(10.5, 0.2, -2.5)),
    "rp": (POLYNOMIALS[1], KRIGINGS["exponential"], network(15), machine(12, 0.6, -5)),
}


def grid(levels: int) -> dict[str, Setting]:
    """Settings by label: the published ones, and the paper's ranges at `levels` values (3 times as many for RBF)."""
    networks = [network(round(neurons)) for neurons in np.geomspace(3, 100, 3 * levels)]
    axes = inner(-5, 15, levels), np.geomspace(0.1, 2, levels).tolist(), inner(-10, 0, levels)
    machines = [machine(*values) for values in product(*axes)]
    settings = [*POLYNOMIALS, *KRIGINGS.values(), *networks, *machines, *PUBLISHED["r2"], *PUBLISHED["rp"]]
    return {setting.label: setting for setting in settings}


def inner(low: float, high: float, levels: int) -> list[float]:
    """The middles of `levels` equal parts of a range."""
    return np.linspace(low, high, 2 * levels + 1)[1::2].round(1).tolist()


def regions() -> list[Setting]:
    """Section 8's ways to choose training data, round its RBF network."""
    model = network(15).model
    return [
        Setting("global", "all", surrogates.GlobalRegion(model)),
        *(Setting("k-nn", f"k={k}", surrogates.NearestRegions(model, k)) for k in (10, 25, 50)),
        *(Setting("k-means", f"k={k}", surrogates.ClusterRegions(model, k)) for k in (2, 4, 10)),
        *(Setting("BSP", f"k={k}", surrogates.TreeRegions(model, k)) for k in (10, 25, 50)),
    ]
