"""The modelled value along each variable, with the others held at the answer."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from samea.analysis.models.landscape import Landscape, surest
from samea.analysis.models.sample import Sample
from samea.analysis.plots import style
from samea.problem.variables import Choice, Variable
from samea.result import Result
from samea.support.arrays import Array

STEPS = 61
BAND = "two deviations"
# The line stops where its band is wider than this share of the gain, or of its own rise if that is more.
MOST_DOUBT = 0.5
# The axis reaches at most this multiple of the gain beyond the answer.
HIGHEST = 3


def slices(
    result: Result, names: Sequence[str] | None = None, figure: Figure | None = None, *, narrow: bool = False
) -> Figure:
    """The modelled value along each of the named variables through the answer, with a band of two deviations."""
    return draw_slices(Landscape(Sample(result)), names, figure, narrow=narrow)


@np.errstate(all="ignore")
def draw_slices(
    landscape: Landscape, names: Sequence[str] | None = None, figure: Figure | None = None, *, narrow: bool = False
) -> Figure:
    sample = landscape.sample
    names = style.chosen(sample.result, names)
    if not landscape.surfaces:
        raise ValueError("the trials are too few for a model to slice")
    figure, panels = style.panels(figure, names, narrow)
    drawn = np.concatenate([_slice(axes, landscape, name) for name, axes in zip(names, panels)])
    for axes in panels:
        axes.set_ylim(*sorted(sample.sign * _limits(sample, drawn)))
        axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
    figure.supylabel(style.text(sample.result.goal.question.name), fontsize="medium")
    style.legend(figure)
    return figure


def _slice(axes: Axes, landscape: Landscape, name: str) -> Array:
    """Returns the losses that it draws."""
    sample = landscape.sample
    index = sample.space.names.index(name)
    variable = sample.space.variables[index]
    answer = (sample.trials[0].levels or ())[index]
    levels = _levels(variable, answer)
    points = np.tile(sample.centre, (len(levels), 1))
    points[:, sample.space.genes[index]] = [variable.encode(level) for level in levels]
    mean, deviation = surest(landscape.surfaces, points)
    sure = 2 * deviation <= MOST_DOUBT * np.maximum(sample.gain, mean - sample.losses[0])
    values = sample.sign * mean
    low = values - 2 * deviation
    high = values + 2 * deviation
    if isinstance(variable, Choice):
        axes.vlines(levels, low, high, color=style.SKY, alpha=0.4, linewidth=8, label=BAND)
        axes.plot(levels, np.where(sure, values, np.nan), "_", color=style.BLUE, markersize=16, label="option")
    else:
        axes.fill_between(levels, low, high, color=style.SKY, alpha=0.4, linewidth=0, label=BAND)
        axes.plot(levels, np.where(sure, values, np.nan), color=style.BLUE, label="model")
        axes.update_datalim([(levels[0], 0), (levels[-1], 0)])
    style.mark_answer(axes, answer, sample.result.fun)
    style.variable_axis(axes, variable)
    return mean[sure]


def _levels(variable: Variable, answer: float) -> list[float]:
    if isinstance(variable, Choice) or variable.size <= STEPS:
        return variable.levels()
    return sorted({answer, *(variable.decode([gene]) for gene in np.linspace(0, 1, STEPS))})


def _limits(sample: Sample, drawn: Array) -> Array:
    answer = sample.sign * sample.result.fun
    reach = HIGHEST * sample.gain or 1.0
    low = max(drawn.min(initial=answer), answer - reach)
    high = min(drawn.max(initial=answer), answer + reach)
    margin = 0.08 * (high - low) or 0.1 * reach
    return np.array([low - margin, high + margin])
