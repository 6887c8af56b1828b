"""The value's axis, on which a few outliers must not flatten the rest."""

import numpy as np
from matplotlib.axes import Axes

from samea.analysis.history import PENALTY
from samea.analysis.plots.style import text
from samea.result import Result
from samea.support.arrays import Array

# Positive values that span more than this factor get a log scale.
LOG_SPAN = 100
# If the worst tenth of the values would stretch the axis by more than this factor, it is left off the scale.
BULK = 0.9
STRETCH = 3


def fit_value_axis(axes: Axes, results: list[Result]) -> str:
    """Fit the value axis to the trials that matter, and return its title."""
    every = np.array([trial.value for result in results for trial in result.history if not trial.failed])
    values = every[np.abs(every) < PENALTY]
    name = text(results[0].goal.question.name)
    if len(set(values)) < 2:
        return name
    sign = -1 if results[0].maximize else 1
    if sign > 0 and 0 < values.min() < values.max() / LOG_SPAN:
        axes.set_autoscaley_on(False)  # Its margin overflows on a penalty.
        axes.set_yscale("log")
    to_height = axes.yaxis.get_transform()
    losses = sign * to_height.transform(values)
    answers = sign * to_height.transform([result.fun for result in results if result.fun is not None])
    worst = _worst_shown(losses, answers)
    low, high = sorted([sign * losses.min(), sign * worst])
    axes.set_ylim(*to_height.inverted().transform([low - 0.05 * (high - low), high + 0.08 * (high - low)]))
    hidden = len(every) - np.sum(losses <= worst)
    return f"{name} ({hidden} off the scale)" if hidden else name


def _worst_shown(losses: Array, answers: Array) -> float:
    low, high = losses.min(), losses.max()
    bulk = max(np.quantile(losses, BULK, method="lower"), *answers)
    return bulk if 0 < bulk - low < (high - low) / STRETCH else high
