"""Standard errors and correlations of a least-squares fit, from a modelled Jacobian J.

The covariance is s² (JᵀJ)⁻¹, where s² is the misfit for each degree of freedom, as in SciPy's `curve_fit`. The trials
allow many Jacobians, and a figure is given only if these agree on it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from samea.analysis.findings import Unsupported
from samea.analysis.models.expansion import Expansion
from samea.analysis.models.landscape import Landscape
from samea.analysis.models.sample import Mask
from samea.problem.variables import Real
from samea.support.arrays import Array

DRAWS = 40
# The typical relative difference between the draws' standard errors, up to which one is given.
MOST_DOUBT = 0.025
# The limit where other parameters miss that one, which shows that the model is strained.
STRICT_DOUBT = 0.01
# A variable with fewer values than this is held at the answer, as a choice is.
FITTED_SIZE = 20
# A parameter is undetermined if its standard error exceeds this share of its range.
UNDETERMINED = 0.5
# A direction may be null if its singular value is this share of the largest, and in this much doubt.
WEAK = 3e-3
UNRESOLVED = 0.15
SIGNIFICANT = 30
# A step this short in the unit cube is rounding, however small the errors of an exact fit.
CONVERGED = 1e-6
# Undetermined parameters belong together if their correlation exceeds this.
TOGETHER = 0.3
# Singular values below this share of the largest are rounding.
ROUNDING = 1e-10
OFF_THE_BEST_FIT = (
    "The answer is more than one standard error from the best fit, because the run has not converged or a bound or a "
    "constraint holds it. The errors are those of this point."
)


class Uncertainty(NamedTuple):
    """NaN where a figure is withheld, for the `reason`."""

    stderr: pd.Series
    correlation: pd.DataFrame
    undetermined: list[list[str]]
    reason: str | None
    remarks: list[str]


class Estimate(NamedTuple):
    """What one neighbourhood says. `errors` are in the unit cube, and `doubts` are relative to them."""

    errors: Array
    doubts: Array
    correlation: Array
    undetermined: Mask
    off: bool
    """Whether the best fit of the linearised model is more than a standard error away."""


def uncertainty(landscape: Landscape) -> Uncertainty:
    sample = landscape.sample
    if not sample.result.goal.is_least_squares:
        raise Unsupported("Standard errors need objective=LeastSquares. The tolerance says how far each can move.")
    ordered = {name: own for name, own in sample.result.variables.items() if isinstance(own, Real) and own.width}
    fitted = np.array([variable.size >= FITTED_SIZE for variable in ordered.values()], dtype=bool)
    deviation = _residual_deviation(landscape, int(fitted.sum()))
    estimates = [_estimate(local.expansion, fitted, deviation) for local in landscape.residuals]
    if not estimates:
        raise Unsupported("There are too few trials for a Jacobian.")
    return _labelled(landscape, [name for name, own in zip(ordered, fitted) if own], _surest(estimates))


def _residual_deviation(landscape: Landscape, parameters: int) -> float:
    result = landscape.sample.result
    observations = len(result.goal.form.misfit.observed)
    if not parameters:
        raise Unsupported("No variable is continuous.")
    if observations <= parameters:
        raise Unsupported(f"{observations} observations leave no degree of freedom for {parameters} parameters.")
    return float(np.sqrt(max(result.fun, 0) / (observations - parameters)))


def _estimate(expansion: Expansion, fitted: Mask, deviation: float) -> Estimate:
    """The first of the `jacobians`, which are transposed, is the likeliest."""
    jacobians = np.concatenate([expansion.slopes[None], expansion.draw_slopes(DRAWS)])[:, fitted]
    vectors, values, _ = np.linalg.svd(jacobians, full_matrices=False)
    null = _null_directions(values, deviation)
    lost = _in_null_space(jacobians, vectors[0][:, null])
    # Each of these times its transpose is the pseudo-inverse of JᵀJ, which `curve_fit` takes too.
    roots = vectors[:, :, ~null] / values[:, None, ~null]
    errors = np.linalg.norm(roots, axis=2)
    wide = deviation * np.quantile(errors, 0.1, axis=0) > UNDETERMINED
    step = roots[0].T @ jacobians[0] @ expansion.at_centre
    return Estimate(
        errors=deviation * errors[0],
        doubts=np.where(lost, np.inf, _doubts(errors)),
        correlation=np.where(np.outer(lost, lost), _cosines(vectors[0][:, null]), _cosines(roots[0])),
        undetermined=lost | wide,
        off=bool(np.linalg.norm(step) > deviation and np.linalg.norm(roots[0] @ step) > CONVERGED),
    )


def _null_directions(values: Array, deviation: float) -> Mask:
    """The singular values that are far below the largest, and zero for all that the trials show."""
    doubts = _doubts(values)
    highest = np.quantile(values, 0.9, axis=0)
    unresolved = (doubts > UNRESOLVED) | ((doubts > MOST_DOUBT) & (deviation > UNDETERMINED * highest))
    return (unresolved & (highest < WEAK * values[0, 0])) | (values[0] <= ROUNDING * values[0, 0])


def _in_null_space(jacobians: Array, null: Array) -> Mask:
    """The parameters that move along the null directions, by much or by far more than the model's error explains."""
    moves = np.linalg.norm(null, axis=1)
    error = np.linalg.norm(null.T @ jacobians, axis=(1, 2)).mean()
    effects = moves * np.linalg.norm(jacobians[0], axis=1)
    return (moves > TOGETHER) | ((effects > SIGNIFICANT * error) & (moves > WEAK))


def _cosines(rows: Array) -> Array:
    directions = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return directions @ directions.T


def _doubts(errors: Array) -> Array:
    doubts = np.sqrt(np.square(np.log(errors[1:] / errors[0])).mean(axis=0))
    return np.nan_to_num(doubts, nan=np.inf)


def _surest(estimates: list[Estimate]) -> Estimate:
    """Its doubts grow where the next surest disagrees with it."""
    best, *others = sorted(estimates, key=lambda own: np.log(own.doubts.clip(1e-9, 1)).mean())
    if not others:
        return best
    conflict = np.abs(np.log(others[0].errors / best.errors)) / 2 - others[0].doubts
    return best._replace(doubts=np.fmax(best.doubts, conflict))


def _labelled(landscape: Landscape, names: list[str], estimate: Estimate) -> Uncertainty:
    sample = landscape.sample
    every = sample.space.names
    answer = dict(zip(every, sample.trials[0].levels or ()))
    units = np.array([_unit(sample.result.variables[name], answer[name]) for name in names])
    strained = (np.isfinite(estimate.doubts) & (estimate.doubts > MOST_DOUBT)).any()
    sure = estimate.doubts <= (STRICT_DOUBT if strained else MOST_DOUBT)
    stderr = np.where(sure, estimate.errors * units, np.where(estimate.undetermined, np.inf, np.nan))
    correlation = np.where(np.outer(sure, sure), estimate.correlation.clip(-1, 1), np.nan)
    unsure = ", ".join(name for name, error in zip(names, stderr) if np.isnan(error))
    return Uncertainty(
        pd.Series(stderr, index=names).reindex(every),
        pd.DataFrame(correlation, index=names, columns=names).reindex(index=every, columns=every),
        _groups(names, estimate),
        f"The trials do not fix the Jacobian well enough for {unsure}." if unsure else None,
        [OFF_THE_BEST_FIT] if sure.all() and estimate.off else [],
    )


def _unit(variable: Real, level: float) -> float:
    """The derivative of a variable by its coordinate in the cube."""
    span = 1 / (variable.encode(variable.high)[0] - variable.encode(variable.low)[0])
    return span * (level * np.log(variable.high / variable.low) if variable.log else variable.high - variable.low)


def _groups(names: list[str], estimate: Estimate) -> list[list[str]]:
    members = np.flatnonzero(estimate.undetermined)
    count, labels = connected_components(np.abs(estimate.correlation[np.ix_(members, members)]) > TOGETHER)
    return [[names[member] for member in members[labels == group]] for group in range(count)]
