"""`explain` against the truth, on the problems that are kept for reporting: `python -m benchmarks.explanations`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np
import typer
from scipy import optimize, stats
from threadpoolctl import threadpool_limits

import samea
from benchmarks.problems.problem import Problem
from benchmarks.report import markdown
from benchmarks.suites import SUITES, Part
from samea.analysis.explanation import Explanation
from samea.analysis.findings.covariance import UNDETERMINED
from samea.analysis.findings.importance import NEAR
from samea.support.arrays import Array

# Fits whose residuals samea sees, values alone, and simulated constraints.
SUITE_NAMES = ("least-squares", "calibrations", "first-ten-50d", "constrained-seven")
MOST_EVALUATIONS = 400
SOBOL_DRAWS = 512
STEP = 1e-6
MOVES = np.geomspace(1e-6, 1, 200)
# The error up to which each figure counts as right, and what that error is.
LIMITS = {
    "Standard errors": (0.1, "relative"),
    "Shares over the box": (0.1, "a run's worst"),
    "Shares near the answer": (0.1, "a run's worst"),
    "Ends of tolerances": (0.25, "of the distance"),
    "Prices": (0.1, "relative"),
    "Alternatives": (0.1, "distance to a minimum in the unit cube"),
}

# A figure's name and its errors, which are NaN where it was withheld.
Errors = Iterator[tuple[str, Array]]


def explained(problem: Problem, budget: int, sees_outputs: bool, seed: int) -> Explanation:
    def with_constraints(x: Array) -> samea.Outcome:
        return samea.Outcome(problem.function(x), problem.constraints(x) if problem.constraints else ())

    function = problem.simulate if sees_outputs else with_constraints
    objective = samea.LeastSquares() if sees_outputs else None
    options = {"objective": objective, "max_evals": min(budget, MOST_EVALUATIONS), "seed": seed, "progress": False}
    return samea.explain(samea.optimize(function, problem.bounds, **options))


def _jacobian(function: Callable[[Array], Any], problem: Problem, x: Array) -> Array:
    steps = STEP * (problem.upper - problem.lower)
    return (optimize.approx_fprime(x, function, steps) + optimize.approx_fprime(x, function, -steps)) / 2


def standard_errors(problem: Problem, explanation: Explanation) -> Errors:
    """A parameter that it calls undetermined is right if the exact Jacobian leaves it so, and else wholly wrong."""
    result = explanation.result
    widths = problem.upper - problem.lower
    jacobian = _jacobian(problem.simulate, problem, result.x) * widths
    freedom = len(jacobian) - problem.dimension
    if freedom > 0 and result.fun > 0 and np.isfinite(jacobian).all():
        deviation = np.sqrt(result.fun / freedom)
        full, reduced = (deviation * np.linalg.norm(np.linalg.pinv(jacobian, rtol=cut), axis=1) for cut in (0, 1e-8))
        named = explanation.stderr.index.isin([name for group in explanation.undetermined for name in group])
        errors = np.abs(explanation.stderr.to_numpy() / (widths * reduced) - 1)
        yield "Standard errors", np.where(named, full <= UNDETERMINED, errors)


def shares(problem: Problem, explanation: Explanation) -> Errors:
    x = explanation.result.x
    reach = NEAR * (problem.upper - problem.lower)
    near = np.maximum(x - reach, problem.lower), np.minimum(x + reach, problem.upper)
    for name, given, box in [
        ("Shares over the box", explanation.importance, (problem.lower, problem.upper)),
        ("Shares near the answer", explanation.local_importance, near),
    ]:
        exact = np.nan if given.isna().all() else _exact_shares(problem, *box)
        yield name, np.abs(given.to_numpy() - exact).max(keepdims=True)


def _exact_shares(problem: Problem, low: Array, high: Array) -> Array:
    ranges = [stats.uniform(*own) for own in zip(low, high - low)]
    indices = stats.sobol_indices(
        func=lambda X: np.array([[problem.function(x) for x in X.T]]), n=SOBOL_DRAWS, dists=ranges, rng=1
    )
    return indices.total_order / indices.total_order.sum()


def tolerances(problem: Problem, explanation: Explanation) -> Errors:
    """An error counts against a thousandth of the range at least."""
    for index, ends in enumerate(explanation.tolerance.to_numpy()):
        start = explanation.result.x[index]
        exact = np.array([_exact_end(problem, explanation, index, bound) for bound in problem.bounds[index]])
        scale = np.maximum(np.abs(exact - start), 1e-3 * np.ptp(problem.bounds[index]))
        yield "Ends of tolerances", np.abs(ends - exact) / scale


def _exact_end(problem: Problem, explanation: Explanation, index: int, bound: float) -> float:
    result = explanation.result
    x = result.x.copy()
    for move in MOVES:
        x[index] = result.x[index] + move * (bound - result.x[index])
        broken = problem.constraints and problem.constraints(x).max() > 0
        if broken or problem.function(x) - result.fun > explanation.gain / 100:
            break
    return x[index]


def prices(problem: Problem, explanation: Explanation) -> Errors:
    """A price counts against a twentieth of the largest at least, each times the length of its gradient."""
    x = explanation.result.x
    widths = problem.upper - problem.lower
    active = explanation.constraints["active"].to_numpy()
    free = np.minimum(x - problem.lower, problem.upper - x) > 1e-3 * widths
    if active.any() and free.any():
        normals = np.atleast_2d(_jacobian(problem.constraints, problem, x) * widths)[active][:, free]
        exact, _ = optimize.nnls(normals.T, -(_jacobian(problem.function, problem, x) * widths)[free])
        lengths = np.linalg.norm(normals, axis=1)
        errors = np.abs(explanation.constraints["price"].to_numpy()[active] - exact) * lengths
        yield "Prices", errors / np.maximum(exact * lengths, (exact * lengths).max() / 20)


def alternatives(problem: Problem, explanation: Explanation) -> Errors:
    widths = problem.upper - problem.lower
    for start in (explanation.alternatives.to_numpy()[:, 1:] - problem.lower) / widths:
        simplex = start + np.vstack([0 * start, np.diag(np.where(start < 0.5, 1e-3, -1e-3))])
        end = optimize.minimize(
            lambda point: problem.function(problem.lower + point * widths),
            start,
            method="Nelder-Mead",
            bounds=[(0, 1)] * len(start),
            options={"initial_simplex": simplex},
        )
        yield "Alternatives", np.linalg.norm(end.x - start, keepdims=True)


def errors_of(problem: Problem, explanation: Explanation) -> Errors:
    if explanation.result.goal.is_least_squares:
        yield from standard_errors(problem, explanation)
    yield from shares(problem, explanation)
    yield from tolerances(problem, explanation)
    yield from (prices if problem.constraints else alternatives)(problem, explanation)


def _row(name: str, errors: Array) -> list[str]:
    limit, meaning = LIMITS[name]
    given = errors[~np.isnan(errors)]
    right = f"{np.sum(given <= limit)} within {limit:g} ({meaning})"
    return [name, str(len(errors)), str(len(given)), right, f"{np.median(given):.3f}", f"{given.max():.2f}"]


def main(variables: Annotated[int, typer.Option(min=2, help="The most that a problem may have.")] = 10) -> None:
    """Make one run of each problem, and print how often each figure was given and how right it was."""
    (instance,) = Part.REPORT.instances(1)
    errors = defaultdict(list)
    for suite in map(SUITES.get, SUITE_NAMES):
        problems = (suite.build(name, instance) for name in suite.problems(Part.REPORT))
        for problem in (own for own in problems if own.dimension <= variables):
            budget = problem.budget or suite.evaluations_per_variable * problem.dimension
            with threadpool_limits(1), np.errstate(all="ignore"):
                for name, own in errors_of(problem, explained(problem, budget, suite.outputs, instance)):
                    errors[name].extend(own)
    rows = [_row(name, np.array(errors[name])) for name in LIMITS if np.isfinite(errors[name]).any()]
    typer.echo(markdown(["Figure", "Asked", "Given", "Right", "Median error", "Worst error"], rows))


if __name__ == "__main__":
    typer.run(main)
