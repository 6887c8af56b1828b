"""Integers and choices: the share of targets reached. `python -m benchmarks.mixed --help`."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np
import typer

import samea
from benchmarks.harness import Stop
from benchmarks.peers import RESTARTS
from benchmarks.problem import GAPS
from benchmarks.report import SHOWN_SHARES, markdown
from benchmarks.scoring import score_at, score_curve, speed_up
from benchmarks.studies import coco, kept
from benchmarks.suites import BBOB, Part
from benchmarks.tuning import MODELS, Tuning
from samea.problem.variables import Variable
from samea.support.arrays import Array

Function = Callable[[dict[str, Any]], float]

# Each suite's budget and its runs of each problem.
SUITES = {"mixint-5": (250, 2), "mixint-10": (300, 1), "models": (80, 10)}
MODEL_NAMES = {Part.TUNE: ["svr"], Part.REPORT: ["digits", "boosting"]}
# A model's targets: shares of the way from the best value of any run up to the median after a tenth of the budget.
MODEL_SHARES = np.logspace(0, -2, 21)


def build(suite: str, name: str, instance: int) -> Tuning:
    """COCO's problems give the excess over their optimum."""
    if suite == "models":
        return MODELS[name]
    problem, optimum = coco("bbob-mixint", int(name[1:]), int(suite.removeprefix("mixint-")), instance)
    variables: dict[str, Variable] = {
        f"x{index}": (samea.Integer if index < problem.number_of_integer_variables else samea.Real)(*ends)
        for index, ends in enumerate(zip(problem.lower_bounds, problem.upper_bounds))
    }
    return Tuning(lambda x: problem(list(x.values())) - optimum, variables)


def tpe(function: Function, variables: dict[str, Variable], seed: int) -> None:
    import optuna

    def suggest(trial: optuna.Trial, name: str, variable: Variable) -> Any:
        if isinstance(variable, samea.Choice):
            return trial.suggest_categorical(name, variable.options)
        if isinstance(variable, samea.Integer):
            return trial.suggest_int(name, int(variable.low), int(variable.high), log=variable.log)
        return trial.suggest_float(name, variable.low, variable.high, log=variable.log)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, multivariate=True))
    study.optimize(lambda trial: function({name: suggest(trial, name, v) for name, v in variables.items()}))


def pycma(function: Function, variables: dict[str, Variable], seed: int) -> None:
    """A choice is an integer to it, and a variable on a log scale a real number that is rounded if need be."""
    import cma

    kinds = list(variables.values())
    whole = [i for i, v in enumerate(kinds) if v.size < np.inf and not getattr(v, "log", False)]
    upper = np.array([v.size - 1 if i in whole else 1 for i, v in enumerate(kinds)], dtype=float)

    def decoded(x: Array) -> dict[str, Any]:
        levels = [v.levels()[round(x[i])] if i in whole else v.decode([float(x[i])]) for i, v in enumerate(kinds)]
        return {name: v.value(level) for (name, v), level in zip(variables.items(), levels)}

    spans = upper + np.isin(range(len(kinds)), whole)
    options = {"bounds": [0 * upper, upper], "integer_variables": whole, "CMA_stds": spans, "seed": seed, "verbose": -9}
    cma.fmin2(lambda x: function(decoded(np.clip(x, 0, upper))), upper / 2, 0.2, options, restarts=RESTARTS)


PEERS = {"tpe": tpe, "pycma": pycma}


def best_so_far(solver: str, suite: str, name: str, instance: int) -> Array:
    """A design that a solver asks for again is free."""
    (function, variables), (budget, _) = build(suite, name, instance), SUITES[suite]
    values: dict[tuple[Any, ...], float] = {}
    calls = iter(range(3 * budget))  # A peer that has converged may ask for nothing new.

    def f(x: dict[str, Any]) -> float:
        if (key := tuple(x.values())) not in values:
            values[key] = function(x)
        if len(values) == budget or values[key] <= GAPS[-1] or next(calls, None) is None:
            raise Stop
        return values[key]

    with contextlib.suppress(Stop):
        if solver in PEERS:
            PEERS[solver](f, variables, instance)
        else:
            samea.optimize(f, variables, strategy=solver, max_evals=budget, seed=instance, progress=False)
    return np.pad(np.fmin.accumulate(list(values.values())), (0, budget - len(values)), mode="edge")


def curves(suite: str, name: str, solvers: list[str], part: Part) -> Array:
    """Each solver's mean score on one problem, as the budget is spent."""

    def run(solver: str, instance: int) -> Array:
        make = partial(best_so_far, solver, suite, name, instance)
        return kept("mixed", solver, f"{suite}-{name}-i{instance}", make, ours=solver not in PEERS)

    runs = np.array([[run(solver, instance) for instance in part.instances(SUITES[suite][1])] for solver in solvers])
    early = np.median(runs[:, :, runs.shape[2] // 10])
    targets = runs.min() + (early - runs.min()) * MODEL_SHARES if suite == "models" else GAPS
    return np.array([np.mean([score_curve(best, targets) for best in own], axis=0) for own in runs])


def main(
    suite: Annotated[list[str], typer.Option(help=f"Of {', '.join(SUITES)}.")] = list(SUITES),  # noqa: B006
    solver: Annotated[list[str], typer.Option(help="A strategy or a peer.")] = ["auto", *PEERS],  # noqa: B006
    part: Part = Part.REPORT,
) -> None:
    """Print each solver's score at shares of the budget, and the first solver's speed-up over it."""
    for each in suite:
        names = MODEL_NAMES[part] if each == "models" else BBOB
        means = np.mean([curves(each, name, solver, part) for name in names], axis=0)
        rows = [
            [name, *(f"{score_at(curve, share):.1f}" for share in SHOWN_SHARES), f"{speed_up(means[0], curve):.2f}"]
            for name, curve in zip(solver, means)
        ]
        print(markdown([each, *(f"{share:.0%}" for share in SHOWN_SHARES), "Speed-up over it"], rows), "\n")


if __name__ == "__main__":
    typer.run(main)
