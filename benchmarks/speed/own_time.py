"""What `auto` costs beside the function, run in turns with lq-CMA-ES: `python -m benchmarks.speed.own_time`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import Run, measure
from benchmarks.problems.coco import BBOB, bbob, rounded_bbob
from benchmarks.report import markdown
from benchmarks.solvers import PEERS, samea_solver

INSTANCE = 101
# A valley, a rugged funnel and many peaks.
FEW = ("f8", "f15", "f21")


def milliseconds(runs: Sequence[Run], first: int | None = None) -> float:
    """Own time an evaluation, over the first so many of each run."""
    clocks = [run.own_seconds[:first] for run in runs]
    return 1000 * sum(clock[-1] for clock in clocks) / sum(map(len, clocks))


def rows() -> Iterator[tuple[str, float]]:
    auto = samea_solver()
    solvers = [auto, PEERS["lq-cma"]]
    for size, names in [(10, BBOB[::2]), (20, FEW)]:
        pairs = [
            [measure(solver, bbob(name, INSTANCE, dimension=size), 100 * size, INSTANCE) for solver in solvers]
            for name in names
        ]
        for solver, runs in zip(solvers, zip(*pairs)):
            yield f"{solver.name}: {len(names)} BBOB functions of {size} variables, 100 D", milliseconds(runs)
    endless = [replace(bbob(name, INSTANCE, dimension=10), stop_at=-np.inf) for name in FEW]
    runs = [measure(auto, problem, 10_000, INSTANCE) for problem in endless]
    for first in (1000, 10_000):
        yield f"{auto.name}: {len(FEW)} functions of 10 variables, {first:,} evaluations", milliseconds(runs, first)
    wide = rounded_bbob("f8", INSTANCE, dimension=200)  # Rounded, since differences need no model and cost little.
    yield f"{auto.name}: rounded f8 of 200 variables, 2,000 evaluations", milliseconds([measure(auto, wide, 2000, 1)])


if __name__ == "__main__":
    with threadpool_limits(1):
        print(markdown(["Run", "Own ms an evaluation"], [[label, f"{cost:.2f}"] for label, cost in rows()]))
