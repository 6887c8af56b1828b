"""Instances of the problems that have records. Each trims the box, so that no solver can repeat one run."""

from dataclasses import replace

import numpy as np

from benchmarks.problems.campaigns import CAMPAIGNS
from benchmarks.problems.problem import Problem, instance_generator
from benchmarks.problems.records import SIMULATIONS, records, targets
from benchmarks.problems.variables import Settings, narrowed
from samea import Choice
from samea.support.arrays import Array

TRIM = 0.2  # The most that an instance cuts from the room between a bound and the best point.
ROUNDED_DIGITS = 6  # What a simulator prints with C's %g.
# Noise adds this share, of the distance from the record to a typical value, to the mean of a sum of squares.
NOISE_SHARE = 1e-3


def _cuts(place: Array, generator: np.random.Generator) -> Array:
    """The shares of the box to cut below and above the best point."""
    room = np.floor(10 * np.array([place, 1 - place])) / 10  # In tenths, so that polishing the point moves no box.
    return room * generator.uniform(0, TRIM, room.shape)


def simulated(name: str, instance: int) -> Problem:
    """A real problem or a least-squares one."""
    simulation = SIMULATIONS[name]
    lower, upper = np.array(simulation.bounds, dtype=float).T
    place = (records()[name].point - lower) / (upper - lower)
    below, above = (upper - lower) * _cuts(place, instance_generator(name, instance))
    outputs = {"simulate": simulation.simulate, "formula": simulation.formula}
    return Problem(name, simulation.function, lower + below, upper - above, targets(name), **outputs)


def rounded(value: float) -> float:
    return float(f"{value:.{ROUNDED_DIGITS}g}")


def with_rounded_outputs(name: str, instance: int) -> Problem:
    def observe(x: Array, _: np.random.Generator) -> Array:
        return np.array([rounded(output) for output in SIMULATIONS[name].simulate(x).tolist()])

    return replace(simulated(name, instance), name=f"{name}-rounded", observe=observe)


def with_noisy_outputs(name: str, instance: int) -> Problem:
    """Every residual gets Gaussian noise of one deviation."""
    record = records()[name]
    variance = NOISE_SHARE * (record.typical - record.best)

    def observe(x: Array, generator: np.random.Generator) -> Array:
        residuals = SIMULATIONS[name].simulate(x)
        return generator.normal(residuals, np.sqrt(variance / len(residuals)))

    return replace(simulated(name, instance), name=f"{name}-noisy", observe=observe, noisy=True)


def campaign(name: str, instance: int) -> Problem:
    """An instance also shuffles the options of each choice."""
    plan = CAMPAIGNS[name]
    generator = instance_generator(name, instance)
    cuts = _cuts(np.array(records()[name].point), generator)
    variables = {}
    for (label, variable), (below, above) in zip(plan.variables.items(), cuts.T):
        if isinstance(variable, Choice):
            variables[label] = Choice([variable.options[i] for i in generator.permutation(len(variable.options))])
        else:
            variables[label] = narrowed(variable, below, 1 - above)

    def observe(x: Settings, generator: np.random.Generator) -> float:
        return generator.normal(plan.function(x), plan.noise)

    problem = Problem.with_variables(
        name, plan.function, variables, targets(name), batch=plan.batch, budget=plan.budget
    )
    return replace(problem, observe=observe, noisy=True) if plan.noise else problem
