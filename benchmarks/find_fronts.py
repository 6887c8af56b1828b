"""Find the best fronts known, by a long evolution that keeps all it finds: `python -m benchmarks.find_fronts`."""

import json

import moocore
import numpy as np
from scipy.optimize import minimize

from benchmarks.problems import fronts
from benchmarks.problems.fronts import biobj, engineering
from samea.support.arrays import Array

LEAST_GENERATIONS = 250
# More variables need more: so many for the square of their number.
GENERATIONS = 9
CHILDREN = 600
# Designs with so many variables also start from the optima of so many weighted sums.
MANY_VARIABLES = 10
WEIGHTS = 100
# The archive keeps one point in each cell of a grid with so many cells along an objective, by their number.
CELLS = {2: 4000, 3: 100, 4: 22}


def children(parents: Array, values: Array, rng: np.random.Generator) -> Array:
    """Differential mutation at all scales, in some of the genes. A third start from the ends of the front."""
    bases, first, second = parents[rng.integers(len(parents), size=(3, CHILDREN))]
    bases[::3] = parents[rng.choice(values.argmin(axis=0), len(bases[::3]))]
    steps = first - second + rng.standard_normal(bases.shape) * 10 ** rng.uniform(-2, 0, (CHILDREN, 1))
    moved = rng.random(bases.shape) < rng.uniform(0, 1.5, (CHILDREN, 1))
    return (bases + moved * steps * 10 ** rng.uniform(-2.5, 0, (CHILDREN, 1))).clip(0, 1)


def survivors(values: Array) -> Array:
    rows = np.flatnonzero(moocore.is_nondominated(values))
    scaled = (values[rows] - values[rows].min(axis=0)) / (np.ptp(values[rows], axis=0) + 1e-300)
    cells = CELLS[values.shape[1]]
    order = scaled.sum(axis=1).argsort()
    keys = (scaled[order] * cells).astype(int) @ (cells + 1) ** np.arange(values.shape[1])
    return rows[np.union1d(order[np.unique(keys, return_index=True)[1]], scaled.argmin(axis=0))]


def by_slsqp(design: engineering.Design, weight: float) -> Array:
    """The minimum of a weighted sum of two objectives' logs. Evolution alone stalls among many active constraints."""
    lower, upper = np.array(design.bounds, dtype=float).T

    def analyse(point: Array) -> engineering.Results:
        return design.analyse(lower + point * (upper - lower))

    units = np.abs(analyse(np.full(len(lower), 0.5))[1])
    return minimize(
        lambda point: np.dot([weight, 1 - weight], np.log(analyse(point)[0])),
        np.full(len(lower), 0.5),
        method="SLSQP",
        bounds=[(0, 1)] * len(lower),
        constraints={"type": "ineq", "fun": lambda point: -np.divide(analyse(point)[1], units) - 1e-6},
    ).x


def best_front(name: str) -> dict:
    analyse, bounds = fronts.design(name)
    lower, upper = np.array(bounds, dtype=float).T
    rng = np.random.default_rng(0)
    new = rng.random((20 * CHILDREN, len(lower)))
    if name in (*biobj.TUNING, *biobj.REPORT):
        optima = [function.optimum.x for function in biobj.functions(name)]
        new[:CHILDREN] = (np.linspace(*optima, CHILDREN) - lower) / (upper - lower)
    elif len(lower) >= MANY_VARIABLES:
        new[:WEIGHTS] = [by_slsqp(fronts.design(name), weight) for weight in np.linspace(0.001, 0.999, WEIGHTS)]
    points = np.empty((0, len(lower)))
    values = np.empty((0, len(analyse(lower)[0])))
    for _ in range(max(LEAST_GENERATIONS, GENERATIONS * len(lower) ** 2)):
        objectives, constraints = analyse((lower + new * (upper - lower)).T)
        feasible = (np.reshape(constraints, (-1, len(new))) <= 0).all(axis=0)
        points = np.vstack([points, new[feasible]])
        values = np.vstack([values, np.transpose(objectives)[feasible]])
        kept = survivors(values)
        points = points[kept]
        values = values[kept]
        new = children(points, values, rng)
    extent = fronts.Extent(values.min(axis=0).tolist(), values.max(axis=0).tolist())
    return vars(extent) | {"hypervolume": extent.hypervolume(values)}


def main() -> None:
    names = [*engineering.TUNING, *engineering.REPORT, *biobj.TUNING, *biobj.REPORT]
    lines = [f'  "{name}": {json.dumps(best_front(name))}' for name in names]
    fronts.BEST_KNOWN.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
