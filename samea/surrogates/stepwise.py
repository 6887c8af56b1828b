"""A quadratic with only the terms that the data supports.

F: the candidate terms, centred and of length 1, shape (n, p).  chosen: the indices of those in the model.
"""

from numbers import Real

import numpy as np
from scipy.special import fdtri
from sklearn.utils.validation import check_scalar

from samea.support.arrays import Array
from samea.surrogates.algebra import RANK_TOLERANCE, regress
from samea.surrogates.polynomial import PolynomialRegression

# A term with less than this share of its squared length outside the chosen terms' span adds only rounding error.
LEAST_NOVELTY = 1e-8
# A residual variance below this is an exact fit, whose F ratios would be rounding divided by rounding.
LEAST_VARIANCE = 1e-20


class StepwiseRegression(PolynomialRegression):
    """A quadratic whose terms enter by an F test at `significance` and leave at twice that (Draper and Smith, 1981).

    It takes at most one term for every two points.
    """

    def __init__(self, cross_terms: bool = True, significance: float = 0.05) -> None:
        self.cross_terms = cross_terms
        self.significance = significance

    def _regress(self, terms: Array, t: Array) -> tuple[float, Array]:
        check_scalar(self.significance, "significance", Real, min_val=0, max_val=0.5, include_boundaries="neither")
        centred = terms - terms.mean(axis=0)
        lengths = np.linalg.norm(centred, axis=0)
        chosen = select(centred / np.where(lengths > RANK_TOLERANCE, lengths, np.inf), t, self.significance)
        intercept, weights = 0.0, np.zeros(terms.shape[1])
        if chosen:
            intercept, weights[chosen] = regress(terms[:, chosen], t)
        return intercept, weights


def select(F: Array, t: Array, significance: float) -> list[int]:
    chosen: list[int] = []
    for _ in range(2 * len(t)):
        gains, losses, residual = partial_squares(F, t, chosen)
        spare = len(t) - 1 - len(chosen)
        if chosen and not significant(losses.min(), residual, spare, 2 * significance):
            del chosen[losses.argmin()]
        elif len(chosen) < len(t) // 2 and significant(gains.max(), residual - gains.max(), spare - 1, significance):
            chosen.append(int(gains.argmax()))
        else:
            break
    return chosen


def partial_squares(F: Array, t: Array, chosen: list[int]) -> tuple[Array, Array, float]:
    """What adding each term takes off the residual sum of squares, what dropping each chosen one adds, and that sum."""
    model = F[:, chosen]
    overlaps = model.T @ F
    inverse = np.linalg.inv(overlaps[:, chosen])
    weights = inverse @ (t @ model)
    residuals = t - model @ weights
    novelty = 1 - (overlaps * (inverse @ overlaps)).sum(axis=0)
    novelty[chosen] = 0
    gains = (residuals @ F) ** 2 / np.where(novelty > LEAST_NOVELTY, novelty, np.inf)
    return gains, weights**2 / inverse.diagonal(), float(residuals @ residuals)


def significant(explained: float, residual: float, freedom: int, level: float) -> bool:
    return freedom > 0 and explained > fdtri(1, freedom, 1 - level) * max(residual / freedom, LEAST_VARIANCE)
