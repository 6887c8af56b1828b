"""`OptunaSampler` in a study beside `optimize`: `python -m benchmarks.optuna_sampler --help`."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import typer
from threadpoolctl import threadpool_limits

import samea
from benchmarks.harness import measure
from benchmarks.meter import Meter
from benchmarks.problems.problem import Problem
from benchmarks.report import markdown
from benchmarks.scoring import Pairs, Scored
from benchmarks.solvers import Solver, samea_solver
from benchmarks.solvers.mixed import run_study
from benchmarks.suites import SUITES, Part, Suite

USUAL_SUITES = ["bbob-2", "first-ten-10d", "campaigns"]


def _in_a_study(meter: Meter, seed: int) -> None:
    run_study(meter, samea.OptunaSampler(seed, noisy=meter.problem.noisy))


def _by_name(problem: Problem) -> Problem:
    """A study knows only named parameters."""
    if problem.variables:
        return problem
    variables = {f"x{index:03}": samea.Real(*ends) for index, ends in enumerate(problem.bounds.tolist())}
    return replace(
        problem, variables=variables, simulate=None, function=lambda x: problem.function(np.array([*x.values()]))
    )


def _runs(solver: Solver, suite: Suite, instances: int) -> list[Scored]:
    runs = []
    for instance in Part.REPORT.instances(instances):
        for name in suite.problems(Part.REPORT):
            problem = _by_name(suite.build(name, instance))
            budget = problem.budget or suite.evaluations_per_variable * problem.dimension
            runs.append(Scored.of(measure(solver, problem, budget, instance), problem.targets))
    return runs


def _row(suite: Suite, instances: int) -> list[str]:
    solvers = Solver("OptunaSampler", "optuna-sampler", _in_a_study, "optuna"), samea_solver()
    both = [_runs(solver, suite, instances) for solver in solvers]
    speed_up, low, high = Pairs(*both).speed_up()
    scores = [f"{np.mean([run.curve[-1] for run in runs]):.1f}" for runs in both]
    return [suite.heading, str(len(both[0])), *scores, f"{1 / speed_up:.2f} ({1 / high:.2f} to {1 / low:.2f})"]


def main(
    suite: Annotated[list[str], typer.Option(help="A suite that is scored by targets; repeatable.")] = USUAL_SUITES,
    instances: Annotated[int, typer.Option(min=1, max=100, help="Runs of each problem.")] = 3,
) -> None:
    """Print the final scores, and the evaluations that the sampler needs for each of those of `optimize`."""
    with threadpool_limits(1):
        rows = [_row(SUITES[name], instances) for name in suite]
    typer.echo(markdown(["Suite", "Runs", "Sampler's score", "Score of optimize", "Evaluations, as a ratio"], rows))


if __name__ == "__main__":
    typer.run(main)
