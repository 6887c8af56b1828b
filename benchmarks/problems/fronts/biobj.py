"""Pairs of BBOB functions, as in COCO's `bbob-biobj`. "f1-f8-d5" is the sphere and Rosenbrock's in five variables."""

from typing import Any

import ioh
import numpy as np

from benchmarks.problems.fronts.engineering import Design, Results
from samea.support.arrays import Array

TUNING = ("f1-f8-d3", "f2-f13-d3", "f6-f14-d5", "f1-f17-d5", "f8-f21-d4", "f14-f15-d3", "f13-f20-d5", "f1-f14-d10")
REPORT = ("f1-f2-d3", "f8-f14-d3", "f6-f21-d3", "f13-f17-d5", "f2-f8-d5", "f1-f15-d5", "f14-f20-d10", "f1-f13-d20")
# The instances of BBOB in instances 3 and 4 of `bbob-biobj`.
TUNING_INSTANCES = (7, 8)
REPORT_INSTANCES = (9, 10)


def functions(name: str) -> list[Any]:
    *numbers, dimension = (int(part[1:]) for part in name.split("-"))
    instances = TUNING_INSTANCES if name in TUNING else REPORT_INSTANCES
    return [ioh.get_problem(number, instance, dimension) for number, instance in zip(numbers, instances)]


def design(name: str) -> Design:
    pair = functions(name)

    def analyse(x: Array) -> Results:
        return [np.array(function(x.T.tolist())) for function in pair], []

    return Design(analyse, [(-5, 5)] * pair[0].meta_data.n_variables)
