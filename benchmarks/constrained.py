"""Simulated constraints: the points needed to get near the optimum. `python -m benchmarks.constrained --help`."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import numpy as np
import typer
from scipy.optimize import NonlinearConstraint, minimize

import samea
from benchmarks.harness import Stop
from benchmarks.peers import REACH, Task
from benchmarks.report import markdown
from benchmarks.studies import coco, geometric_mean, kept
from benchmarks.suites import Part
from samea.support.arrays import Array

ALLOWED, UNSOLVED, CLOSE = 500, 1000, 1e-3
# The peers close in from outside, so they may break a constraint by this much. samea may not.
LENIENCE = 1e-6
# COBYQA's count swings twofold with its first radius, so it runs with SciPy's and with the best that was found.
PEERS: dict[str, tuple[str, dict[str, float]]] = {
    "slsqp": ("SLSQP", {"ftol": 1e-11, "maxiter": 10**6}),
    "cobyqa": ("COBYQA", {}),
    "cobyqa-wide": ("COBYQA", {"initial_tr_radius": 3}),
}
# Each suite's problems and its runs of each. COCO has nine objectives, here with 3 and 12 constraints on 5 variables.
SUITES = {
    "seven": (("g1", "g4", "g6", "g7", "g8", "g9", "g10"), 5),
    "unseen": (("g16", "g18", "g19", "g24", "cantilevered_beam"), 3),
    "coco": (tuple(f"f{6 * objective + kind}" for objective in range(9) for kind in (2, 4)), 1),
}


@dataclass(frozen=True)
class Problem:
    """`outputs` gives the value, then the constraints, which hold when <= 0."""

    outputs: Callable[[Array], Array]
    bounds: Array
    optimum: float


def build(name: str, instance: int) -> Problem:
    if name.startswith("f"):
        function, optimum = coco("bbob-constrained", int(name[1:]), 5, instance)
        bounds = np.column_stack([function.lower_bounds, function.upper_bounds])
        return Problem(lambda x: np.append(function(x), function.constraint(x)), bounds, optimum)
    from pymoo.problems import get_problem

    problem = get_problem(name)
    bounds = np.column_stack([problem.xl, problem.xu]).astype(float)
    return Problem(lambda x: np.concatenate(problem.evaluate(x)), bounds, float(np.min(problem.pareto_front())))


@dataclass
class Tally:
    """Counts distinct points, and stops the solver at the first that is good enough."""

    problem: Problem
    lenience: float
    needed: int = UNSOLVED
    seen: dict[bytes, Array] = field(default_factory=dict)

    def __call__(self, x: Array) -> Array:
        if (key := x.tobytes()) not in self.seen:
            outputs = self.seen[key] = self.problem.outputs(x)
            near = outputs[0] - self.problem.optimum <= CLOSE * abs(self.problem.optimum)
            if near and outputs[1:].max() <= self.lenience:
                self.needed = len(self.seen)
            if self.needed < UNSOLVED or len(self.seen) == ALLOWED:
                raise Stop
        return self.seen[key]


def _peer(name: str, tally: Tally, seed: int) -> None:
    (method, options), bounds = PEERS[name], tally.problem.bounds
    centre, scale = bounds.mean(axis=1), np.ptp(bounds, axis=1) / (2 * REACH)

    def outputs(x: Array) -> Array:
        return tally(np.clip(centre + scale * x, *bounds.T))

    task = Task(lambda x: outputs(x)[0], len(bounds), ALLOWED, seed)
    limits = NonlinearConstraint(lambda x: outputs(x)[1:], -np.inf, 0)
    for start in task.starts:
        with contextlib.suppress(np.linalg.LinAlgError):
            minimize(task.function, start, method=method, bounds=task.bounds, constraints=limits, options=options)


def _ours(strategy: str, tally: Tally, seed: int) -> None:
    def f(x: Array) -> samea.Outcome:
        value, *constraints = tally(x)
        return samea.Outcome(value, constraints)

    samea.optimize(f, tally.problem.bounds, strategy=strategy, max_evals=ALLOWED, seed=seed, progress=False)


def needed(solver: str, name: str, instance: int) -> int:
    tally = Tally(build(name, instance), LENIENCE if solver in PEERS else 0)
    with contextlib.suppress(Stop):
        (_peer if solver in PEERS else _ours)(solver, tally, instance)
    return tally.needed


def median(solver: str, name: str, instances: range) -> float:
    runs = {f"{name}-i{instance}": partial(needed, solver, name, instance) for instance in instances}
    return float(np.median([kept("constrained", solver, *run, ours=solver not in PEERS) for run in runs.items()]))


def main(
    suite: Annotated[list[str], typer.Option(help=f"Of {', '.join(SUITES)}.")] = list(SUITES),  # noqa: B006
    solver: Annotated[list[str], typer.Option(help="A strategy or a peer.")] = ["auto", *PEERS],  # noqa: B006
    part: Part = Part.REPORT,
) -> None:
    """Print the median number of points until a feasible one is within 0.1% of the optimum."""
    for names, runs in map(SUITES.__getitem__, suite):
        counts = np.array([[median(each, name, part.instances(runs)) for each in solver] for name in names])
        rows = {**dict(zip(names, counts)), "Geometric mean": map(geometric_mean, counts.T)}
        print(markdown(["Problem", *solver], [[name, *(f"{n:.0f}" for n in row)] for name, row in rows.items()]), "\n")


if __name__ == "__main__":
    typer.run(main)
