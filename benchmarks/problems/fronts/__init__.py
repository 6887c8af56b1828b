"""Problems with several objectives. A run's value is minus the hypervolume of its feasible points so far."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import moocore
import numpy as np

from benchmarks.problems.fronts import biobj, engineering
from benchmarks.problems.fronts.engineering import Design
from benchmarks.problems.problem import Problem
from samea.support.arrays import Array

BEST_KNOWN = Path(__file__).with_name("best_known.json")
# Targets, as shares of the best front's hypervolume that are still missing.
GAPS = np.logspace(0, -3, 31)
# The reference point, where the best front spans 0 to 1 in each objective.
REFERENCE = 1.1


@dataclass(frozen=True)
class Extent:
    """The best and the worst of each objective on the best front known."""

    ideal: list[float]
    nadir: list[float]

    def scaled(self, values: Array) -> Array:
        return (values - self.ideal) / np.subtract(self.nadir, self.ideal)

    def hypervolume(self, values: Array) -> float:
        return moocore.hypervolume(self.scaled(values), ref=np.full(len(self.ideal), REFERENCE))


def design(name: str) -> Design:
    return (engineering.TUNING | engineering.REPORT).get(name) or biobj.design(name)


@cache
def best_known() -> dict[str, dict]:
    return json.loads(BEST_KNOWN.read_text())


def front_problem(name: str, instance: int) -> Problem:
    """Instances differ only in the solver's seed."""
    analyse, bounds = design(name)
    known = best_known()[name]
    extent = Extent(known["ideal"], known["nadir"])

    def objectives(x: Array) -> tuple[Array, Array]:
        values, constraints = analyse(np.asarray(x, dtype=float))
        return np.array(values), np.array(constraints)

    return Problem(
        name,
        lambda x: float(extent.scaled(objectives(x)[0]).sum()),  # For the fingerprint, which must follow the extent.
        *np.array(bounds, dtype=float).T,
        targets=known["hypervolume"] * (GAPS - 1),
        objectives=objectives,
        hypervolume=extent.hypervolume,
    )
