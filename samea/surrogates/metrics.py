"""How good predictions are. Each metric takes the true values first; `SCORERS` has them for scikit-learn."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import kendalltau
from sklearn.metrics import make_scorer, r2_score, root_mean_squared_error
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from samea.support.arrays import Array
from samea.surrogates.base import standardise


def ranking_preservation(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The share of pairs that the predictions put in the true order, a tie matching only a tie.

    Equations 4 and 5 of Díaz-Manríquez et al., in O(n log n) by way of Kendall's tau.
    """
    true, predicted = (np.unique_inverse(values).inverse_indices for values in checked(y_true, y_pred, least=2))
    pairs = len(true) * (len(true) - 1) // 2
    true_ties, predicted_ties, both = ties(true), ties(predicted), ties(true * (len(true) + 1) + predicted)
    untied = pairs - true_ties - predicted_ties + both
    scale = ((pairs - true_ties) * (pairs - predicted_ties)) ** 0.5
    surplus = round(kendalltau(true, predicted).statistic * scale) if untied else 0  # concordant less discordant
    return ((untied + surplus) // 2 + both) / pairs


def r2(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The coefficient of determination (Díaz-Manríquez et al., equation 2)."""
    true, predicted = checked(y_true, y_pred, least=2)
    return float(r2_score(true / unit(true), predicted / unit(true)))


def rmse(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The root mean square error (Lim et al., equation 16)."""
    true, predicted = checked(y_true, y_pred, least=1)
    size = max(unit(true), unit(predicted))
    return size * float(root_mean_squared_error(true / size, predicted / size))


def correlation(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Pearson's r (Lim et al., equation 17), or 0 if either side is constant."""
    true, predicted = (standardise(values)[0] for values in checked(y_true, y_pred, least=2))
    return float(np.clip(true @ predicted / len(true), -1, 1))


def checked(y_true: ArrayLike, y_pred: ArrayLike, least: int) -> list[Array]:
    check_consistent_length(y_true, y_pred)
    return [
        column_or_1d(check_array(values, ensure_2d=False, dtype=np.float64, ensure_min_samples=least, input_name=name))
        for name, values in (("y_true", y_true), ("y_pred", y_pred))
    ]


def unit(values: Array) -> float:
    """A divisor that keeps squares from overflowing or vanishing."""
    return float(np.abs(values).max()) or 1.0


def ties(labels: ArrayLike) -> int:
    counts = np.unique(labels, return_counts=True)[1]
    return int((counts * (counts - 1)).sum()) // 2


METRICS = {"ranking_preservation": ranking_preservation, "r2": r2, "rmse": rmse, "correlation": correlation}
# Higher is better for every scorer, so that of the error is negative, as in scikit-learn.
SCORERS = {name: make_scorer(metric, greater_is_better=metric is not rmse) for name, metric in METRICS.items()}
