"""The peers that take integers, steps and choices."""

from typing import TYPE_CHECKING, Any

import numpy as np

from benchmarks.meter import Meter
from benchmarks.problems.variables import settings_at
from benchmarks.solvers.task import RESTARTS
from samea import Choice, Integer, Real
from samea.support.arrays import Array

if TYPE_CHECKING:
    import optuna


def random_sampling(meter: Meter, seed: int) -> None:
    generator = np.random.default_rng(seed)
    while True:
        meter.value(settings_at(meter.problem.variables, generator.random(meter.problem.dimension)))


def _suggest(trial: "optuna.Trial", name: str, variable: Real | Choice) -> Any:
    if isinstance(variable, Choice):
        return trial.suggest_categorical(name, variable.options)
    if isinstance(variable, Integer):
        return trial.suggest_int(name, int(variable.low), int(variable.high), log=variable.log)
    return trial.suggest_float(name, variable.low, variable.high, log=variable.log, step=variable.step)


def run_study(meter: Meter, sampler: "optuna.samplers.BaseSampler") -> None:
    """A whole batch is chosen before any of it is measured."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=sampler)
    while True:
        batch = []
        for _ in range(meter.problem.batch):
            trial = study.ask()
            settings = {name: _suggest(trial, name, variable) for name, variable in meter.problem.variables.items()}
            batch.append((trial, settings))
        for trial, settings in batch:
            study.tell(trial, meter.value(settings))


def tpe(meter: Meter, seed: int) -> None:
    from optuna.samplers import TPESampler

    run_study(meter, TPESampler(seed=seed, multivariate=True, constant_liar=meter.problem.batch > 1))


def gp_sampler(meter: Meter, seed: int) -> None:
    from optuna.samplers import GPSampler

    run_study(meter, GPSampler(seed=seed, deterministic_objective=not meter.problem.noisy))


def _levels(variable: Real | Choice) -> int:
    """How many values a variable has, if pycma is to take it as an integer; otherwise 0."""
    if isinstance(variable, Choice):
        return len(variable.options)
    return round((variable.high - variable.low) / variable.step) + 1 if variable.step and not variable.log else 0


def integer_cma(meter: Meter, seed: int) -> None:
    """A choice is an integer to it, and a variable on a log scale a real number that is rounded if need be."""
    import cma

    variables = meter.problem.variables
    levels = np.array([_levels(variable) for variable in variables.values()])
    upper = np.where(levels, levels - 1, 1.0)
    spans = np.maximum(levels, 1)

    def function(x: Array) -> float:
        return meter.value(settings_at(variables, np.where(levels, (np.round(x) + 0.5) / spans, x).clip(0, 1)))

    whole = np.flatnonzero(levels).tolist()
    options = {"bounds": [0 * upper, upper], "integer_variables": whole, "CMA_stds": spans, "seed": seed, "verbose": -9}
    cma.fmin2(function, upper / 2, 0.2, options, restarts=RESTARTS)
