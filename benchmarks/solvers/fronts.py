"""The peers that take several objectives."""

from typing import TYPE_CHECKING, Any

import numpy as np

from benchmarks.meter import Meter
from samea.support.arrays import Array

if TYPE_CHECKING:
    import optuna

# pymoo's default of 100 would leave these budgets a generation or two.
POPULATION = 20


def _run_study(meter: Meter, sampler: "optuna.samplers.BaseSampler") -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    problem = meter.problem
    study = optuna.create_study(sampler=sampler, directions=["minimize"] * len(problem.objectives(problem.lower)[0]))
    while True:
        trial = study.ask()
        x = [trial.suggest_float(f"x{index}", *ends) for index, ends in enumerate(problem.bounds)]
        values, constraints = meter.objectives(np.array(x))
        for index, constraint in enumerate(constraints):
            trial.set_constraint(f"c{index}", float(constraint))
        study.tell(trial, values.tolist())


def tpe(meter: Meter, seed: int) -> None:
    from optuna.samplers import TPESampler

    _run_study(meter, TPESampler(seed=seed, multivariate=True))


def gp_sampler(meter: Meter, seed: int) -> None:
    from optuna.samplers import GPSampler

    _run_study(meter, GPSampler(seed=seed, deterministic_objective=True))


def nsga2(meter: Meter, seed: int) -> None:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.optimize import minimize

    class Metered(ElementwiseProblem):
        def _evaluate(self, x: Array, out: dict[str, Any]) -> None:
            out["F"], out["G"] = meter.objectives(x)

    problem = meter.problem
    values, constraints = problem.objectives(problem.lower)
    sizes = {"n_var": problem.dimension, "n_obj": len(values), "n_ieq_constr": len(constraints)}
    posed = Metered(xl=problem.lower, xu=problem.upper, **sizes)
    minimize(posed, NSGA2(POPULATION), ("n_eval", 2 * meter.budget), seed=seed)
